// Heals one step on a page of 5,000 elements, where each of 1,000 rows has a control just like the one that is sought.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BROWSER } from "./support/browser.mjs";
import { ROUNDS, YAM, machine, percentile, run, scratch } from "./support/measure.mjs";

/** @param {string} control */
const page = (control) =>
  `<!doctype html><table>${Array.from({ length: 1000 }, (_, n) => `<tr><td>Guest ${n}<td>guest${n}@example.test<td>${control}`).join("")}</table>`;

const cwd = scratch("heal", {
  "yam.config.yaml": "app: {serve: site}\nrun: {stepTimeoutMs: 1500, screenshots: never}\n",
  "flows/a.flow": 'scenario: Remove\nClick the Remove link in the row containing "Guest 777"\n',
  "site/index.html": page("<a href=#>Remove</a>"),
});
const env = { YAM_BROWSER: BROWSER };
await run({ argv: [YAM, "record", "--all"], cwd, env });
writeFileSync(join(cwd, "site/index.html"), page("<button>Delete</button>"));

/** @type {Record<string, number>[]} */
const rounds = [];
for (let round = 0; round < ROUNDS; round++) {
  await run({ argv: ["sh", "-c", '"$0" run --heal --run-id r; [ $? = 6 ]', YAM], cwd, env });
  const audit = readFileSync(join(cwd, "runs/r/audit.jsonl"), "utf8").trim().split("\n");
  const { durationMs: step } = JSON.parse(readFileSync(join(cwd, "runs/r/results.jsonl"), "utf8"));
  const { durationMs: relocalizing } = audit.map((line) => JSON.parse(line)).find(({ kind }) => kind === "heal").detail;
  rounds.push({ relocalizing, step });
}
const median = (/** @type {string} */ key) => percentile(rounds.map((one) => one[key]));
console.log(machine());
console.log(`reading the page and choosing the element   ${median("relocalizing")} ms`);
console.log(`the whole step                              ${median("step")} ms`);
