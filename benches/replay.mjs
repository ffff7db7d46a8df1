// `yam run` against Playwright Test on the same steps and the same browser, one worker each, whole-command time.
// Playwright fills fields its fastest way, with `fill()`. Yam and the floor send real keys.
// Usage: [YAM_BROWSER=firefox-esr] replay.mjs [part of a job's name]

import { djangoAdmin } from "./jobs/django.mjs";
import { giteaSuite } from "./jobs/gitea.mjs";
import { nodeRedEditor } from "./jobs/node-red.mjs";
import { greetings, longFlow, table } from "./jobs/pages.mjs";
import { swagger } from "./jobs/swagger.mjs";
import { BROWSER } from "./support/browser.mjs";
import { interleaved, machine, percentile, run } from "./support/measure.mjs";

/** @type {Record<string, () => Promise<Record<string, import("./support/measure.mjs").Command>>>} */
const JOBS = {
  "Swagger UI, 12 tests": swagger,
  "Node-RED, 8 tests": nodeRedEditor,
  "Gitea, 12 tests": giteaSuite,
  "Django admin": djangoAdmin,
  "20 small tests": () => greetings(20, 1),
  "100 rounds on a form": () => greetings(1, 100),
  "a table of 5,000": () => table(5_000),
  "a table of 50,000": () => table(50_000),
  "one test, cold": () => greetings(1, 1),
};

const isWanted = (/** @type {string} */ name) => new RegExp(process.argv[2] ?? "", "i").test(name);
console.log(`${machine()}; ${BROWSER}`);
for (const [name, prepare] of Object.entries(JOBS).filter(([name]) => isWanted(name))) {
  const { yam, playwright, floor } = await interleaved(await prepare());
  const times = `Playwright ${playwright.seconds.toFixed(2)} s, floor ${floor ? `${floor.seconds.toFixed(2)} s` : "-"}, Yam ${yam.seconds.toFixed(2)} s`;
  console.log(
    `${name.padEnd(26)} ${times}: ${(playwright.seconds / yam.seconds).toFixed(1)}x, in ${yam.peak.toFixed(0)} MB`,
  );
}
if (isWanted("memory")) {
  const { peak, samples, seconds } = await run(await longFlow());
  const [early, late] = [0.1, 0.9].map((at) =>
    percentile(samples.slice(samples.length * (at - 0.05), samples.length * (at + 0.05))).toFixed(1),
  );
  console.log(
    `memory over 10,000 steps   ${early} MB a tenth of the way, ${late} MB at nine tenths, ${peak.toFixed(1)} MB at most; ${seconds.toFixed(1)} s`,
  );
}
