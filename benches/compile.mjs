// A cold `yam compile` against @cucumber/gherkin on the same steps, and how it grows with the project.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { ROOT, YAM, interleaved, machine, scratch } from "./support/measure.mjs";
import { flowProject, generate } from "./support/steps.mjs";

/** @param {number} files */
function yam(files) {
  const cwd = scratch(`compile-${files}`, flowProject(files));
  return { argv: [YAM, "compile"], cwd, before: () => rmSync(join(cwd, ".yam"), { recursive: true, force: true }) };
}

const features = generate(1000, (file, stories) => [
  `features/f${file}.feature`,
  `Feature: File ${file}\n` +
    stories.map((steps, story) => `  Scenario: Story ${file}-${story}\n    * ${steps.join("\n    * ")}\n`).join("\n"),
]);
const gherkin = { argv: ["node", join(ROOT, "benches/support/gherkin.mjs")], cwd: scratch("gherkin", features) };
const results = await interleaved({
  "yam, 10,000 steps": yam(100),
  "yam, 100,000 steps": yam(1000),
  "gherkin, 100,000 steps": gherkin,
});
Object.assign(results, await interleaved({ "yam, 1,000,000 steps": yam(10_000) }, 3));

console.log(machine());
for (const [name, { seconds, peak }] of Object.entries(results))
  console.log(`${name.padEnd(24)} ${seconds.toFixed(3)} s  ${peak.toFixed(0)} MB`);
