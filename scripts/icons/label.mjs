// Adds each icon's class and kin to the lines that `draw.mjs` wrote, so that a change to the table needs no redrawing.

import { readFileSync, writeFileSync } from "node:fs";
import { CLASSES, labelOf } from "./classes.mjs";

const [input, output] = process.argv.slice(2);
const icons = [];
for (const line of readFileSync(input, "utf8").split("\n").filter(Boolean)) {
  const [use, set, name, shape] = line.split("\t");
  const { label, kin } = labelOf(set, name);
  if (label !== "?") icons.push({ use, set, name, shape, label, kin });
}
writeFileSync(output, JSON.stringify({ classes: CLASSES, icons }));
