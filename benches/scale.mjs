// Runs 100 and 1,000 small flows, and then times their reports alone.

import { BROWSER, GREETER, serve } from "./support/browser.mjs";
import { YAM, interleaved, machine, run, scratch } from "./support/measure.mjs";

const baseUrl = await serve(GREETER);
const env = { YAM_BROWSER: BROWSER };
const flow = (/** @type {number} */ n) => `scenario: Greet ${n}
  Type "Guest ${n}" into the Name field
  Click the Greet button
  The greeting should say "Hello, Guest ${n}"
`;

/** @param {number} count */
async function project(count) {
  const flows = Object.fromEntries(Array.from({ length: count }, (_, n) => [`flows/f${n}.flow`, flow(n)]));
  const cwd = scratch(`scale-${count}`, { ...flows, "yam.config.yaml": `app: {baseUrl: "${baseUrl}"}` });
  await run({ argv: [YAM, "record", "--flow", "f0"], cwd, env });
  return { count, cwd, runs: /** @type {{seconds: number, peak: number}[]} */ ([]) };
}

const [small, large] = [await project(100), await project(1000)];
// The small one runs as long in all, on both sides of the large one, so that a drift in the machine's speed hits both.
for (const { cwd, runs } of [...Array(5).fill(small), large, ...Array(5).fill(small)])
  runs.push(await run({ argv: [YAM, "run"], cwd, env }));

/** @type {Record<string, object>} */
const figures = {};
for (const { count, cwd, runs } of [small, large]) {
  const seconds = runs.reduce((sum, one) => sum + one.seconds, 0) / runs.length;
  const { report } = await interleaved({ report: { argv: [YAM, "report"], cwd } });
  figures[`${count} flows`] = {
    msPerFlow: Math.round((1000 * seconds) / count),
    peakMB: Math.round(Math.max(...runs.map((one) => one.peak))),
    reportMs: Math.round(1000 * report.seconds),
    reportPercent: Number(((100 * report.seconds) / seconds).toFixed(2)),
  };
}
console.log(`${machine()} for the report; the mean of ten runs of 100 flows, around one of 1,000`);
console.table(figures);
