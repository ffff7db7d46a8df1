// Playwright Test with two more fixtures: `yam` performs a sentence or a story on the test's page, and `bind` finds an
// element by its binding.

import { test as base } from "@playwright/test";
import { Link } from "./link.js";

/** @import { Answer, Failure } from "./link.js" */
/** @import { Yam, YamFixtures } from "./playwright.types.js" */

export { expect } from "@playwright/test";

/** Yam's own advice names its commands, which know nothing of this test. @param {Failure} failure @returns {Error} */
function errorOf({ message, findings = [], next }) {
  const advice = next?.includes("yam record")
    ? "run this test with YAM_MODE=record, after rewording the phrase if that fails too"
    : next?.replace(/`yam (heal|run --heal)[^`]*`/, "this test with YAM_MODE=heal");
  const lines = [...findings, ...(advice ? [{ about: "next", found: advice }] : [])];
  return new Error([message, ...lines.map(({ about, found }) => `  ${about}: ${found}`)].join("\n"));
}

/** @param {Link} link @param {string} title @param {Parameters<Link["ask"]>[0]} order @returns {Promise<Answer["captured"]>} */
function step(link, title, order) {
  const perform = async () => {
    /** @type {{answer: Answer}} */
    const { answer } = await link.ask(order);
    base.info().annotations.push(...answer.annotations);
    // The protocol's calls leave no picture of the page in a trace, and this one does.
    await link.page.snapshot();
    if (answer.failure) throw errorOf(answer.failure);
    return answer.captured;
  };
  return base.step(title, perform, { box: true });
}

/** @type {import("@playwright/test").Fixtures<YamFixtures & {_yamLink: Link}, {}, import("@playwright/test").PlaywrightTestArgs & import("@playwright/test").PlaywrightTestOptions, import("@playwright/test").PlaywrightWorkerOptions>} */
const fixtures = {
  _yamLink: [
    async ({ page, baseURL, browserName }, use, info) => {
      if (browserName !== "chromium") throw new Error(`Yam's fixtures drive only Chromium, and this is ${browserName}`);
      const link = new Link(page, info, baseURL);
      try {
        const first = await link.ready;
        if (first.failure) throw errorOf(first.failure);
        await link.page.endTurn();
        await use(link);
        // Clean-ups run now, and a mock that nothing has used fails.
        const { failure } = await link.ask({ yam: "end" });
        if (failure && info.status === "passed") throw errorOf(failure);
      } finally {
        await link.close();
      }
    },
    { box: true },
  ],
  yam: async ({ _yamLink: link }, use) => {
    /** @type {Yam["story"]} */
    const story = (name, inputs = {}) => step(link, name, { yam: "story", name, inputs });
    /** @type {Yam["story"]} */
    const say = (sentence, values = {}) => step(link, sentence, { yam: "sentence", sentence, values });
    await use(Object.assign(say, { story }));
  },
  bind: async ({ _yamLink: link, page }, use) => {
    let marks = 0;
    await use(async (id, phrase) => {
      const mark = ++marks;
      await step(link, `Find ${phrase ?? id}`, { yam: "bind", id, phrase, mark });
      return page.locator(`[data-yam~="${mark}"]`);
    });
  },
};

export const test = base.extend(fixtures);
