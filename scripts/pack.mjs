// Packs the two npm packages: the launcher with the fixtures, and the program for this platform.
// Usage: pack.mjs PROGRAM FOLDER

import { execFileSync, execSync } from "node:child_process";
import { copyFileSync, cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { buildSync } from "esbuild";
import { PLATFORM_PACKAGE, PROGRAM } from "../npm/binary.js";

const ROOT = join(import.meta.dirname, "..");
const [program, destination] = process.argv.slice(2).map((path) => resolve(path));
const version = execFileSync(program, ["--version"], { encoding: "utf8" }).trim().split(" ")[1];

/** @param {object} manifest @param {(folder: string) => void} fill @returns {void} */
function pack(manifest, fill) {
  const folder = mkdtempSync(join(tmpdir(), "yam-npm-"));
  try {
    writeFileSync(
      join(folder, "package.json"),
      JSON.stringify({ version, private: true, license: "Apache-2.0", ...manifest }, null, 2),
    );
    copyFileSync(join(ROOT, "LICENSE"), join(folder, "LICENSE"));
    fill(folder);
    const env = { ...process.env, npm_config_pack_destination: destination };
    console.log(
      join(destination, execSync("npm pack --loglevel=error", { cwd: folder, env, encoding: "utf8" }).trim()),
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const launcher = {
  name: "yam",
  description: "Plain sentences that replay in a browser with no model",
  bin: { yam: "yam.js", "yam-mcp": "yam-mcp.js" },
  exports: { "./playwright": { types: "./playwright.d.ts", default: "./playwright.js" } },
  engines: { node: ">=20" },
  // The platform's package is no dependency, since npm would look for that name on its registry, where anyone may have it.
  peerDependencies: { "@playwright/test": ">=1.50" },
  peerDependenciesMeta: { "@playwright/test": { optional: true } },
};

mkdirSync(destination, { recursive: true });
pack(launcher, (folder) => {
  buildSync({
    absWorkingDir: ROOT,
    entryPoints: ["npm/yam.js", "npm/yam-mcp.js", "npm/playwright.js"],
    outdir: folder,
    bundle: true,
    // Playwright loads a test as CommonJS unless its project says otherwise, and a module can import CommonJS too.
    format: "cjs",
    platform: "node",
    packages: "external",
    define: { "import.meta.filename": "__filename" },
  });
  copyFileSync(join(ROOT, "npm/playwright.types.d.ts"), join(folder, "playwright.d.ts"));
  copyFileSync(join(ROOT, "README.md"), join(folder, "README.md"));
  cpSync(join(ROOT, "docs"), join(folder, "docs"), { recursive: true });
});
const description = `The program of Yam for ${process.platform} on ${process.arch}`;
pack({ name: PLATFORM_PACKAGE, description, os: [process.platform], cpu: [process.arch] }, (folder) =>
  copyFileSync(program, join(folder, PROGRAM)),
);
