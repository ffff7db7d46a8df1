// Playwright Test with two more fixtures: `yam` performs a sentence or a story on the test's page, and `bind` finds an
// element by its binding.

import { test as base } from "@playwright/test";
import { boundLocator } from "./bound_locator.js";
import { Link } from "./link.js";

/** @import { Answer, Failure } from "./link.js" */
/** @import { Values, Yam, YamFixtures } from "./playwright.types.js" */

export { expect } from "@playwright/test";

/** @param {Failure} failure @returns {Error} */
function errorOf({ message, findings = [], next }) {
  const lines = [...findings, ...(next ? [{ about: "next", found: next }] : [])];
  return new Error([message, ...lines.map(({ about, found }) => `  ${about}: ${found}`)].join("\n"));
}

/** JSON would drop some values, and the sentence would then use an earlier call's. @param {Values} values @returns {Values} */
function checked(values) {
  for (const [name, value] of Object.entries(values)) {
    if (typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) continue;
    throw new Error(`the value \`${name}\` is ${value}; pass a string, a number or a boolean`);
  }
  return values;
}

/** @param {Link} link @param {string} title @param {Parameters<Link["ask"]>[0]} order @returns {Promise<Answer["captured"]>} */
function step(link, title, order) {
  const perform = async () => {
    /** @type {{answer: Answer}} */
    const { answer } = await link.ask(order);
    const { annotations } = base.info();
    const isNew = (/** @type {{description?: string}} */ note) =>
      annotations.every((old) => old.description !== note.description);
    annotations.push(...answer.annotations.filter(isNew));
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
        await Promise.all([link.page.endTurn(), link.page.watchPasswords()]);
        await use(link);
        // Clean-ups run now, and a mock that nothing has used fails.
        const { failure } = await link.end(info.status === "passed");
        if (failure && info.status === "passed") throw errorOf(failure);
      } finally {
        await link.close();
      }
    },
    { box: true },
  ],
  yam: async ({ _yamLink: link }, use) => {
    /** @type {Yam["story"]} */
    const story = async (name, inputs = {}) => step(link, name, { yam: "story", name, inputs: checked(inputs) });
    /** @type {Yam["story"]} */
    const say = async (sentence, values = {}) =>
      step(link, sentence, { yam: "sentence", sentence, values: checked(values) });
    await use(Object.assign(say, { story }));
  },
  bind: async ({ _yamLink: link }, use) => {
    let marks = 0;
    await use(async (id, phrase) => {
      const find = async (/** @type {boolean} */ mayBeAbsent) => {
        const mark = ++marks;
        await step(link, `Find ${phrase ?? id}`, { yam: "bind", id, phrase, mark, mayBeAbsent });
        return link.page.locate(`[data-yam~="${mark}"]`);
      };
      return boundLocator(await find(false), find);
    });
  },
};

export const test = base.extend(fixtures);
