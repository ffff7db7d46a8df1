// The job of agent.mjs from a shell, through `yam surface` and through agent-browser's own binary, with one command a page.
// Then what a command costs on an open session, and how many browsers eight sessions need.

import { execFile } from "node:child_process";
import { chmodSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { TURNS, doTheJob } from "./jobs/admin-turns.mjs";
import { django, installed } from "./support/applications.mjs";
import { BROWSER } from "./support/browser.mjs";
import { YAM, machine, medianTable, percentile, scratch } from "./support/measure.mjs";

const site = await django();
const rival = installed(`agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
chmodSync(rival, 0o755);
const cwd = scratch("shell", { "yam.config.yaml": "" });
const home = mkdtempSync(join(tmpdir(), "shell-"));
const env = {
  ...process.env,
  TMPDIR: home,
  XDG_RUNTIME_DIR: home,
  YAM_BROWSER: BROWSER,
  AGENT_BROWSER_EXECUTABLE_PATH: BROWSER,
  AGENT_BROWSER_ARGS: "--no-sandbox",
  AGENT_BROWSER_NO_VERSION_CHECK: "1",
};

let bytes = 0;
/** @param {string} program @param {string[]} words */
async function command(program, words) {
  const { stdout } = await promisify(execFile)(program, words, { cwd, env });
  bytes += Buffer.byteLength(stdout);
  return stdout;
}
const surface = (/** @type {string[]} */ ...words) => command(YAM, ["surface", ...words]);
const batch = (/** @type {string[]} */ ...commands) => command(rival, ["batch", "--bail", ...commands, "snapshot"]);

/** @typedef {import("./jobs/admin-turns.mjs").Driver} Driver */
/** @returns {Driver} */
function yam() {
  let opened = 0;
  return {
    go: (url) => (opened++ ? surface("act", "navigate", url) : surface("connect", url)),
    act(moves) {
      const words = moves.flatMap(({ action, ref, value }) => ["then", action, ref, ...(value ? [value] : [])]);
      return surface("act", ...words.slice(1), "--intent", "Go on");
    },
  };
}

/** @type {Driver} */
const agentBrowser = {
  go: (url, shows) => batch(`open ${url}`, `wait --text "${shows.source}"`),
  act(moves, shows) {
    const commands = moves.map(({ action, ref, value }) => (value ? `fill @${ref} ${value}` : `${action} @${ref}`));
    return batch(...commands, `wait --text "${shows.source}"`);
  },
};

/** @param {() => Promise<unknown>} work */
async function milliseconds(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** @param {Driver} driver @param {() => Promise<string>} readTitle @param {() => Promise<string>} end */
async function measure(driver, readTitle, end) {
  bytes = 0;
  const job = { jobMs: await milliseconds(() => doTheJob(site, driver)), jobKB: bytes / 1000 };
  const times = [];
  while (times.length < 50) times.push(await milliseconds(readTitle));
  await end();
  return { ...job, readTitleMs: percentile(times) };
}

console.log(`${machine()}; ${TURNS.length} pages`);
await medianTable({
  "yam surface": () =>
    measure(
      yam(),
      () => surface("read", "title"),
      () => surface("stop"),
    ),
  "agent-browser": () =>
    measure(
      agentBrowser,
      () => command(rival, ["get", "title"]),
      () => command(rival, ["close"]),
    ),
});

const opening = [];
while (opening.length < 8) opening.push(await milliseconds(() => surface("connect", `${site}/admin/`)));
const processes = await command("ps", ["-ww", "-eo", "args"]);
const browsers = new Set(processes.match(RegExp(`--user-data-dir=${home}\\S*`, "g")));
console.log(
  `Eight sessions: ${browsers.size} browser; a further session opens in ${Math.round(percentile(opening))} ms`,
);
await surface("stop");
process.exit();
