// Binds phrases on two pages of 5,000 elements: a table, and a grid of `div`s whose buttons are only icons.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BROWSER } from "./support/browser.mjs";
import { ROUNDS, YAM, machine, percentile, run, scratch } from "./support/measure.mjs";

/** @param {number} count @param {(n: number) => string} row */
const rows = (count, row) => Array.from({ length: count }, (_, n) => row(n)).join("");
const CROSS = '<svg width=16 height=16><path d="M2 2L14 14M14 2L2 14" stroke="#000" stroke-width=2 /></svg>';
const PAGES = {
  table: `<table><tr><th>Guest<th>Email<th>Actions${rows(1000, (n) => `<tr><td>Guest ${n}<td>guest${n}@example.test<td><a href=#>Remove</a>`)}</table>`,
  grid: `<style>.row{display:flex}.row>div{width:250px}</style><div>${rows(714, (n) => `<div class=row><div>Guest ${n}</div><div>guest${n}@example.test</div><div><button>${CROSS}</button></div></div>`)}</div>`,
};
const PHRASES = {
  table: ["the Save button", 'the Remove link in the row containing "Guest 777"', "the Email cell in the last row"],
  grid: ["the City field", 'the close icon for "Guest 500"'],
};

console.log(machine());
for (const name of /** @type {const} */ (["table", "grid"])) {
  // The first step waits for the page, and is not counted.
  const steps = ["the Guests heading", ...PHRASES[name]].map((phrase) => `Wait for ${phrase} to be visible\n`);
  const cwd = scratch("bind", {
    "yam.config.yaml": "app: {serve: site}\nrun: {screenshots: never}\n",
    "flows/a.flow": `scenario: Bind\n${steps.join("")}`,
    "site/index.html": `<!doctype html><h1>Guests</h1><p><span>City</span> <input> <button>Save</button></p>${PAGES[name]}`,
  });
  /** @type {number[][]} */
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    await run({ argv: [YAM, "record", "--all", "--rebind"], cwd, env: { YAM_BROWSER: BROWSER } });
    /** @type {{steps: {durationMs: number}[]}} */
    const report = JSON.parse(readFileSync(join(cwd, "record-report.json"), "utf8"));
    rounds.push(report.steps.slice(1).map(({ durationMs }) => durationMs));
  }
  PHRASES[name].forEach((phrase, place) => {
    console.log(`${name}: ${phrase}`.padEnd(60), `${percentile(rounds.map((times) => times[place]))} ms`);
  });
}
