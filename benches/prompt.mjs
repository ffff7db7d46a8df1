// The edit loop: what a sentence costs at the prompt, how soon a watched flow starts, and what a trace costs.
// Usage: prompt.mjs [no-trace]

import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { giteaSuite } from "./jobs/gitea.mjs";
import { GREETER, listen } from "./support/browser.mjs";
import { YAM, interleaved, machine, percentile } from "./support/measure.mjs";
import { ENV, yam } from "./support/projects.mjs";

const TIMES = 40;
const server = createServer((_, response) => response.setHeader("content-type", "text/html").end(GREETER));
const flow = (/** @type {number} */ n) => `scenario: Greet\nGo to "/?${n}"\nClick the Greet button\n`;
const { cwd } = await yam("prompt", await listen(server), { "flows/a.flow": flow(0) });

/** @param {string[]} words @returns {[import("node:child_process").ChildProcessWithoutNullStreams, (text: string) => Promise<void>]} */
function start(...words) {
  const child = spawn(YAM, words, { cwd, env: { ...process.env, ...ENV } });
  let said = "";
  child.stderr.on("data", (text) => (said += text));
  const until = async (/** @type {string} */ text) => {
    while (!said.includes(text)) await once(child.stderr, "data");
    said = "";
  };
  return [child, until];
}

/** @param {(n: number) => Promise<unknown>} work @param {(n: number) => Promise<unknown>} [rest] what follows it, untimed */
async function median(work, rest) {
  const times = [];
  for (let n = 1; n <= TIMES; n++) {
    const started = performance.now();
    await work(n);
    times.push(performance.now() - started);
    await rest?.(n);
  }
  return `${percentile(times).toFixed(1)} ms`;
}

console.log(machine());
const [repl, answered] = start("repl", "--headless");
const say = (/** @type {string} */ sentence) => (repl.stdin.write(`${sentence}\n`), answered("✓"));
await say('Go to "/"');
console.log("a sentence that needs no page:", await median((n) => say(`Remember "${n}" as value${n}`)));
console.log("a click, with its action:", await median(() => say("Click the Greet button")));
repl.stdin.end(".undo\n".repeat(2 * TIMES + 1));
await once(repl, "exit");

const [watch, watched] = start("run", "--watch");
await watched("Watching");
const save = (/** @type {number} */ n) => (writeFileSync(join(cwd, "flows/a.flow"), flow(n)), once(server, "request"));
console.log(
  "from a save to the flow's first request:",
  await median(save, () => watched("Watching").then(() => setTimeout(300))),
);
watch.kill();

if (process.argv[2] !== "no-trace") {
  const jobs = await giteaSuite();
  const times = await interleaved({ ...jobs, traced: { ...jobs.yam, argv: [...jobs.yam.argv, "--trace"] } });
  for (const [name, { seconds, peak }] of Object.entries(times))
    console.log(`Gitea, ${name}: ${seconds.toFixed(1)} s${name === "playwright" ? "" : `, in ${peak.toFixed(0)} MB`}`);
}
process.exit();
