// `yam run` against Playwright Test on the same steps and the same browser, one worker each, whole-command time.
// Playwright fills fields its fastest way, with `fill()`. Yam and the floor send real keys.
// Usage: replay.mjs [part of a job's name]

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BROWSER, GREETER, PASSWORD, django, serve } from "./support/browser.mjs";
import { ROOT, YAM, interleaved, machine, percentile, run, scratch } from "./support/measure.mjs";

const env = { YAM_BROWSER: BROWSER, YAM_INPUT_PASSWORD: PASSWORD, YAM_INPUT_USER: "zoe" };
const greeter = await serve(GREETER);

/** @param {number} count @param {(index: number) => string} line */
const repeat = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

/** @param {string} name @param {string} url @param {Record<string, string>} flows @param {string[]} recorded */
async function yam(name, url, flows, recorded) {
  const cwd = scratch(`${name}-yam`, { "yam.config.yaml": `app: {baseUrl: "${url}"}\nrun: {workers: 1}\n`, ...flows });
  await run({ argv: [YAM, "record", ...recorded], cwd, env });
  return { argv: [YAM, "run"], cwd, env };
}

/** @param {string} name @param {string} url @param {string} tests */
function playwright(name, url, tests) {
  const use = { baseURL: url, launchOptions: { executablePath: BROWSER } };
  const config = { workers: 1, reporter: "list", outputDir: "results", use };
  const cwd = scratch(`${name}-playwright`, {
    "playwright.config.mjs": `export default ${JSON.stringify(config)};`,
    "job.spec.mjs": `import { test, expect } from "@playwright/test";\n${tests}`,
  });
  return { argv: [join(ROOT, "node_modules/.bin/playwright"), "test"], cwd };
}

/** @param {number} tests @param {number} rounds */
function greetingFlows(tests, rounds) {
  const steps = repeat(
    rounds,
    (n) => `Type "Guest ${n}" into the Name field\nClick the Greet button\nThe status should say "Hello, Guest ${n}"`,
  );
  const flows = Array.from({ length: tests }, (_, n) => [
    `flows/${n}.flow`,
    `scenario: Test ${n}\nGo to "/"\n${steps}\n`,
  ]);
  return { ...Object.fromEntries(flows), "flows/record.flow": `story: Record\n${steps.split("\n", 3).join("\n")}\n` };
}

/** @param {number} tests @param {number} rounds */
async function greetings(tests, rounds) {
  const steps = repeat(
    rounds,
    (n) => `await page.getByLabel("Name").fill("Guest ${n}");
    await page.getByRole("button", { name: "Greet" }).click();
    await expect(page.getByRole("status")).toHaveText("Hello, Guest ${n}");`,
  );
  const name = `greet-${tests}-${rounds}`;
  return {
    yam: await yam(name, greeter, greetingFlows(tests, rounds), ["--story", "Record"]),
    playwright: playwright(
      name,
      greeter,
      repeat(tests, (n) => `test("${n}", async ({ page }) => { await page.goto("/");\n${steps} });`),
    ),
    floor: {
      argv: ["node", join(ROOT, "benches/support/floor.mjs"), BROWSER, greeter, String(tests), String(rounds)],
      cwd: ROOT,
    },
  };
}

async function djangoAdmin() {
  const url = await django();
  const flows = { "flows/users.flow": readFileSync(join(ROOT, "fixtures/django/flows/users.flow"), "utf8") };
  const tests = `test("the life of a user", async ({ page }) => {
    const press = (name) => page.getByRole("button", { name, exact: true }).click();
    const fill = (label, text) => page.getByLabel(label, { exact: true }).fill(text);
    const [row, message] = [page.getByRole("row").filter({ hasText: "zoe" }), page.locator(".messagelist .success")];
    await page.goto("/admin/");
    await fill("Username:", "admin");
    await fill("Password:", "${PASSWORD}");
    await press("Log in");
    await expect(page.locator("body")).toContainText("Site administration");
    await page.getByRole("row", { name: "Users" }).getByRole("link", { name: "Add" }).click();
    await fill("Username:", "zoe");
    await fill("Password:", "${PASSWORD}");
    await fill("Password confirmation:", "${PASSWORD}");
    await press("Save");
    await expect(message).toContainText("was added successfully");
    await page.goto("/admin/auth/user/");
    await row.getByRole("link", { name: "zoe" }).click();
    await fill("First name:", "Edited zoe");
    await page.getByLabel("Staff status").check();
    await press("Save");
    await expect(row).toContainText("Edited zoe");
    await page.goto("/admin/auth/user/");
    await row.getByRole("checkbox").check();
    await page.getByRole("combobox", { name: "Action" }).selectOption({ label: "Delete selected users" });
    await press("Go");
    await expect(page.locator("body")).toContainText("Are you sure");
    await press("Yes, I’m sure");
    await expect(message).toHaveText("Successfully deleted 1 user.");
    await expect(row).toHaveCount(0);
  });`;
  return { yam: await yam("django", url, flows, ["--all"]), playwright: playwright("django", url, tests) };
}

/** @type {Record<string, () => Promise<Record<string, import("./support/measure.mjs").Command>>>} */
const JOBS = {
  "100 rounds on one page": () => greetings(1, 100),
  "20 tests, fresh contexts": () => greetings(20, 1),
  "one test, cold": () => greetings(1, 1),
  "the Django admin job": djangoAdmin,
};

const isWanted = (/** @type {string} */ name) => name.includes(process.argv[2] ?? "");
console.log(`${machine()}; ${BROWSER}`);
for (const [name, prepare] of Object.entries(JOBS).filter(([name]) => isWanted(name))) {
  const { yam, playwright, floor } = await interleaved(await prepare());
  const times = `Playwright ${playwright.seconds.toFixed(2)} s, floor ${floor ? `${floor.seconds.toFixed(2)} s` : "-"}, Yam ${yam.seconds.toFixed(2)} s`;
  console.log(
    `${name.padEnd(26)} ${times}: ${(playwright.seconds / yam.seconds).toFixed(1)}x, in ${yam.peak.toFixed(0)} MB`,
  );
}
if (isWanted("memory")) {
  const { peak, samples, seconds } = await run(
    await yam("long", greeter, greetingFlows(1, 3334), ["--story", "Record"]),
  );
  const [early, late] = [0.1, 0.9].map((at) =>
    percentile(samples.slice(samples.length * (at - 0.05), samples.length * (at + 0.05))).toFixed(1),
  );
  console.log(
    `memory over 10,000 steps   ${early} MB a tenth of the way, ${late} MB at nine tenths, ${peak.toFixed(1)} MB at most; ${seconds.toFixed(1)} s`,
  );
}
