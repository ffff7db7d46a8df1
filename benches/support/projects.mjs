// One job as a project for Yam and as one for Playwright Test.

import { join } from "node:path";
import { installed } from "./applications.mjs";
import { BROWSER, IS_FIREFOX, PASSWORD } from "./browser.mjs";
import { ROOT, YAM, run, scratch } from "./measure.mjs";

/** A sentence, and the same step for Playwright. @typedef {[string, string]} Step */

export const ENV = {
  YAM_BROWSER: BROWSER,
  YAM_INPUT_PASSWORD: PASSWORD,
  YAM_INPUT_USER: "zoe",
  GITEA_PASSWORD: PASSWORD,
};

/** @param {string} name @param {string} url @param {Record<string, string>} files @param {string[]} [recorded] */
export async function yam(name, url, files, recorded = ["--all"]) {
  const cwd = scratch(`${name}-yam`, { "yam.config.yaml": `app: {baseUrl: "${url}"}\nrun: {workers: 1}\n`, ...files });
  await run({ argv: [YAM, "record", ...recorded], cwd, env: ENV });
  return { argv: [YAM, "run"], cwd, env: ENV };
}

/** @param {string} name @param {string} url @param {string} tests */
export function playwright(name, url, tests) {
  const home = IS_FIREFOX ? installed("@playwright/test") : join(ROOT, "node_modules/@playwright/test");
  const browser = IS_FIREFOX ? { browserName: "firefox", channel: "moz-firefox" } : {};
  const use = { ...browser, baseURL: url, launchOptions: { executablePath: BROWSER } };
  const config = { workers: 1, reporter: "list", outputDir: "results", use };
  const cwd = scratch(`${name}-playwright`, {
    "playwright.config.mjs": `export default ${JSON.stringify(config)};`,
    "job.spec.mjs": `import { test, expect } from "${home}/index.mjs";\n${tests}`,
  });
  return { argv: [join(home, "cli.js"), "test"], cwd };
}

/** A flow file for each test, which starts at the root. @param {Step[][]} tests */
export function flowsOf(tests) {
  const flow = (/** @type {Step[]} */ steps) => steps.map(([sentence]) => sentence).join("\n");
  return Object.fromEntries(
    tests.map((steps, n) => [`flows/${n}.flow`, `scenario: Test ${n}\nGo to "/"\n${flow(steps)}\n`]),
  );
}

/** @param {string} name @param {string} url @param {Step[][]} tests @param {string[]} [recorded] */
export async function both(name, url, tests, recorded) {
  const code = (/** @type {Step[]} */ steps) => steps.map(([, line]) => `await ${line};`).join("\n");
  const specs = tests.map((steps, n) => `test("${n}", async ({ page }) => { await page.goto("/");\n${code(steps)} });`);
  return { yam: await yam(name, url, flowsOf(tests), recorded), playwright: playwright(name, url, specs.join("\n")) };
}
