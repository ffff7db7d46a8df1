// Bundles the scripts that Yam puts into pages. The bundles are committed, so that building Yam needs no Node.
// With `--check` it writes nothing, and fails if one is out of date.

import { readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { buildSync } from "esbuild";

const WEB = join(import.meta.dirname, "../runtime/adapters/src/web");
const COMMON = /** @type {const} */ ({
  absWorkingDir: WEB,
  outdir: "bundles",
  bundle: true,
  format: "iife",
  minify: true,
  banner: { js: '"use strict"; // Made by `node scripts/bundle.mjs`.' },
  write: false,
});

const preloaded = buildSync({ ...COMMON, entryPoints: { page: "page/main.js", hooks: "hooks/main.js" } });
// Each of these becomes the body of a function, which finds the module's exports in `library`.
const libraries = buildSync({ ...COMMON, entryPoints: ["indexed_db.js", "site_tool.js"], globalName: "library" });
const firefox = buildSync({
  ...COMMON,
  absWorkingDir: join(WEB, "../firefox"),
  entryPoints: ["preload/sandbox.js", "preload/page_world.js"],
  globalName: "library",
});
const REPORT = join(import.meta.dirname, "../runtime/report/src/page");
const viewer = buildSync({ ...COMMON, absWorkingDir: REPORT, entryPoints: { trace: "trace/viewer.js" } });

for (const { path, text } of [preloaded, libraries, firefox, viewer].flatMap((built) => built.outputFiles)) {
  if (!process.argv.includes("--check")) {
    writeFileSync(path, text);
  } else if (readFileSync(path, "utf8") !== text) {
    console.error(`${relative(".", path)} is out of date; run \`node scripts/bundle.mjs\``);
    process.exitCode = 1;
  }
}
