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

/** @type {Record<string, object>} */
const figures = {};
for (const count of [100, 1000]) {
  const flows = Object.fromEntries(Array.from({ length: count }, (_, n) => [`flows/f${n}.flow`, flow(n)]));
  const cwd = scratch(`scale-${count}`, { ...flows, "yam.config.yaml": `app: {baseUrl: "${baseUrl}"}` });
  await run({ argv: [YAM, "record", "--flow", "f0"], cwd, env });
  const whole = await run({ argv: [YAM, "run"], cwd, env });
  const { report } = await interleaved({ report: { argv: [YAM, "report"], cwd } });
  figures[`${count} flows`] = {
    msPerFlow: Math.round((1000 * whole.seconds) / count),
    peakMB: Math.round(whole.peak),
    reportMs: Math.round(1000 * report.seconds),
    reportPercent: Number(((100 * report.seconds) / whole.seconds).toFixed(2)),
  };
}
console.log(`${machine()} for the report; one run each`);
console.table(figures);
