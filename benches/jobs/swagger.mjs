// Tries twelve operations in Swagger UI, a React application, each in a test of its own.

import { swaggerUi } from "../support/applications.mjs";
import { both } from "../support/projects.mjs";

const ANIMALS = "ant bee cat dog eel fox gnu hen ibis jay koi lynx".split(" ");

/** @param {string} animal @returns {import("../support/projects.mjs").Step[]} */
function tryOut(animal) {
  const press = (/** @type {string} */ name) => `page.getByRole("button", { name: "${name}" }).click()`;
  return [
    [`Click the "Find one ${animal}" text`, `page.getByText("Find one ${animal}").click()`],
    ['Click the "Try it out" button', press("Try it out")],
    ['Type "42" into the id field', 'page.getByPlaceholder("id").fill("42")'],
    ["Click the Execute button", press("Execute")],
    [`I should see "${animal} number 42"`, `expect(page.locator("body")).toContainText("${animal} number 42")`],
  ];
}

export async function swagger() {
  return both("swagger", await swaggerUi(ANIMALS), ANIMALS.map(tryOut));
}
