// Draws the icon sets in Chromium and writes each icon's shape to the file named on the command line, as
// tab-separated use, set, name and shape. `label.mjs` adds the classes.

/* global document, getComputedStyle */

import { readFileSync, writeFileSync } from "node:fs";
import { launch, shapesScript } from "./browser.mjs";
import { labelOf } from "./classes.mjs";

const TUNING = ["tdesign", "flowbite", "jam", "majesticons", "mingcute", "eva"];
const LEFT_OUT = ["prime", "gravity-ui"];
/** So that the largest sets do not decide alone what "other" looks like. */
const MOST_OTHERS = 1600;
/** How many distorted copies of each icon with a class are fitted too. */
const COPIES = 2;
const BATCH = 400;

/** @typedef {{body: string, left?: number, top?: number, width?: number, height?: number}} Icon */

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url), "utf8"));

let seed = 1;
/** From `low` to `high`, the same on every run. @param {number} low @param {number} high */
function random(low, high) {
  seed = (seed * 48271) % 2147483647;
  return low + ((high - low) * seed) / 2147483647;
}

/** @param {Icon} icon @param {boolean} isDistorted */
function markupOf({ body, left = 0, top = 0, width = 16, height = 16 }, isDistorted) {
  let style = "";
  if (isDistorted) {
    style = `transform:rotate(${random(-3, 3)}deg) scale(${random(0.82, 1.18)},1)`;
    const weight = random(0.55, 1.5);
    if (body.includes("stroke-width"))
      body = body.replace(/stroke-width="([\d.]+)"/g, (_, old) => `stroke-width="${old * weight}"`);
    else body = `<g stroke="black" stroke-width="${height * random(0, 0.035)}">${body}</g>`;
  }
  return `<svg width="24" height="24" viewBox="${left} ${top} ${width} ${height}" style="${style}">${body}</svg>`;
}

/** The icons of a set to draw. Sets that are measured are drawn whole. @param {string} set @param {string} use */
function drawingsOf(set, use) {
  const { icons, left, top, width, height } = readJson(`node_modules/@iconify-json/${set}/icons.json`);
  const names = Object.keys(icons).filter((name) => set !== "fluent" || /-(16|20|24)-/.test(name));
  const drawings = [];
  for (const name of names) {
    const icon = { left, top, width, height, ...icons[name] };
    const hasClass = labelOf(set, name).label !== "other";
    if (use === "fit" && !hasClass && random(0, names.length) > MOST_OTHERS) continue;
    drawings.push({ name, markup: markupOf(icon, false) });
    if (use !== "fit" || !hasClass) continue;
    for (let copy = 0; copy < COPIES; copy++) drawings.push({ name, markup: markupOf(icon, true) });
  }
  return drawings;
}

/** Runs in the page. @param {string[]} markups @returns {(string | undefined)[]} */
function shapesInPage(markups) {
  document.body.innerHTML = markups.join("");
  const { shapeOf } = /** @type {any} */ (globalThis).shapes;
  return [...document.body.children].map((svg) => shapeOf(svg, getComputedStyle(svg)));
}

const browser = await launch();
const page = await browser.newPage();
await page.evaluate(await shapesScript());
// Painting the page would only cost time.
await page.evaluate(() => (document.body.style.opacity = "0"));
const lines = [];
for (const dependency of Object.keys(readJson("package.json").devDependencies)) {
  const set = dependency.replace("@iconify-json/", "");
  let use = "fit";
  if (TUNING.includes(set)) use = "tune";
  if (LEFT_OUT.includes(set)) use = "test";
  const drawings = drawingsOf(set, use);
  for (let start = 0; start < drawings.length; start += BATCH) {
    const batch = drawings.slice(start, start + BATCH);
    const markups = batch.map(({ markup }) => markup);
    const shapes = await page.evaluate(shapesInPage, markups);
    lines.push(...batch.map(({ name }, index) => [use, set, name, shapes[index] ?? ""].join("\t")));
  }
  console.log(`${set}: ${drawings.length} drawings`);
}
await browser.close();
writeFileSync(process.argv[2], lines.join("\n") + "\n");
