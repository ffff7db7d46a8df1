// The Locator that `bind` gives. A page may reuse an element for another row or draw it anew, so Yam finds the element
// again for each call, as Playwright does for its own locators.

/** @import { Locator } from "@playwright/test" */
/** @typedef {(mayBeAbsent: boolean) => Promise<Locator>} Find */

/** The calls that have an answer for an element that is not there. `expect` goes through the first. */
const QUESTIONS = new Set([
  "_expect",
  "all",
  "allInnerTexts",
  "allTextContents",
  "count",
  "isHidden",
  "isVisible",
  "waitFor",
]);

/** @type {WeakMap<object, Find>} */
const finders = new WeakMap();

/** @param {Locator} first the element as it was first found @param {Find} find @returns {Locator} */
export function boundLocator(first, find) {
  /** @param {string} name @param {any[]} args @returns {Promise<unknown>} */
  const call = async (name, args) => {
    const isQuestion = QUESTIONS.has(name);
    const given = await Promise.all(args.map((arg) => finders.get(arg)?.(isQuestion) ?? arg));
    const ask = async () => /** @type {any} */ (await find(isQuestion))[name](...given);
    const answer = await ask();
    // A wait also ends when its element is replaced, so the one in its place is asked too.
    return name === "waitFor" || (name === "_expect" && !answer.timedOut) ? ask() : answer;
  };

  const locator = new Proxy(first, {
    get(target, name) {
      const member = Reflect.get(target, name);
      if (typeof member !== "function" || typeof name !== "string" || name === "constructor") return member;
      if (member.constructor.name === "AsyncFunction") return (/** @type {any[]} */ ...args) => call(name, args);
      return (/** @type {any[]} */ ...args) => {
        const made = member.apply(target, args);
        if (!(made instanceof target.constructor)) return made;
        const findMade = async (/** @type {boolean} */ mayBeAbsent) => member.apply(await find(mayBeAbsent), args);
        return boundLocator(/** @type {Locator} */ (made), findMade);
      };
    },
  });
  finders.set(locator, find);
  return locator;
}
