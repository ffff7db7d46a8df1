// Looks up a node and opens the import dialog in the editor of Node-RED, a large single-page application.

import { nodeRed } from "../support/applications.mjs";
import { both } from "../support/projects.mjs";

const NODES = "inject debug switch change template delay trigger csv".split(" ");

/** @param {string} node @returns {import("../support/projects.mjs").Step[]} */
function lookUp(node) {
  const shows = (/** @type {string} */ text) => `expect(page.getByText("${text}").first()).toBeVisible()`;
  return [
    ['I should see "Flow 1"', shows("Flow 1")],
    [`Type "${node}" into the "filter nodes" field`, `page.getByPlaceholder("filter nodes").fill("${node}")`],
    ["Click the menu button", 'page.locator("#red-ui-header-button-sidemenu").click()'],
    ["Click the Import link", 'page.locator("#menu-item-import").click()'],
    ['I should see "Paste flow json"', shows("Paste flow json")],
  ];
}

export async function nodeRedEditor() {
  return both("node-red", await nodeRed(), NODES.map(lookUp));
}
