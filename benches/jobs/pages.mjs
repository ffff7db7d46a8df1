// Jobs on pages that are made for them: a form, and a long table.

import { join } from "node:path";
import { BROWSER, GREETER, IS_FIREFOX, serve } from "../support/browser.mjs";
import { ROOT } from "../support/measure.mjs";
import { both, flowsOf, yam } from "../support/projects.mjs";

/** @import { Step } from "../support/projects.mjs" */

const numbers = (/** @type {number} */ count) => [...Array(count).keys()];
const FORM =
  GREETER +
  numbers(19)
    .map((n) => `<p><label>Detail ${n} <input name="detail${n}"></label></p>`)
    .join("");

/** @param {number} rounds @returns {Step[]} */
function greet(rounds) {
  return numbers(rounds).flatMap((n) => [
    [`Type "Guest ${n}" into the Name field`, `page.getByLabel("Name").fill("Guest ${n}")`],
    ["Click the Greet button", 'page.getByRole("button", { name: "Greet" }).click()'],
    [`The status should say "Hello, Guest ${n}"`, `expect(page.getByRole("status")).toHaveText("Hello, Guest ${n}")`],
  ]);
}

/** @param {number} tests @param {number} rounds */
export async function greetings(tests, rounds) {
  const url = await serve(FORM);
  const argv = ["node", join(ROOT, "benches/support/floor.mjs"), BROWSER, url, String(tests), String(rounds)];
  const steps = numbers(tests).map(() => greet(rounds));
  const commands = await both(`greet-${tests}-${rounds}`, url, steps, ["--story", "Test 0"]);
  return IS_FIREFOX ? commands : { ...commands, floor: { argv, cwd: ROOT } };
}

export async function longFlow() {
  return yam("long", await serve(FORM), flowsOf([greet(1), greet(3333)]), ["--story", "Test 0"]);
}

/** Ten clicks, each in a row that is named by its text. @param {number} elements */
export async function table(elements) {
  const rows = numbers(elements / 5).map(
    (n) => `<tr><td>Order ${n}</td><td>${n % 97} kg</td><td><button>Ship</button>`,
  );
  const page = `<!doctype html><title>Orders</title><p role="status">Nothing yet</p>
    <table onclick="document.querySelector('p').textContent = event.target.closest('tr').cells[0].textContent">${rows.join("")}</table>`;
  /** @type {Step[]} */
  const steps = numbers(10).flatMap((turn) => {
    const order = `Order ${Math.floor((rows.length * (turn + 0.5)) / 10) + 1}`;
    const row = `page.getByRole("row").filter({ has: page.getByText("${order}", { exact: true }) })`;
    return [
      [
        `Click the Ship button in the row containing "${order}"`,
        `${row}.getByRole("button", { name: "Ship" }).click()`,
      ],
      [`The status should say "${order}"`, `expect(page.getByRole("status")).toHaveText("${order}")`],
    ];
  });
  return both(`table-${elements}`, await serve(page), [steps]);
}
