// What the driver can ask of a document. It runs in an isolated world, which the page can neither see nor change.

import { aim, dropPoint, ensureUsable, scrollTo, through } from "./aim.js";
import { encloses, focused } from "./dom.js";
import { choose, fileInput, focus, readyForTyping, selectContent, submit } from "./fields.js";
import { guard, installGuard, standDown } from "./guard.js";
import { elementOf, handleOf, isLive, startHandles } from "./handles.js";
import { locate } from "./locate.js";
import { Refusal } from "./outcome.js";
import { attend } from "./person.js";
import { read } from "./read.js";
import { secretBoxes } from "./secrets.js";
import { isTextField, valueOf } from "./states.js";
import { survey } from "./stillness.js";
import { spellings } from "./text.js";
import { tree } from "./tree.js";
import { watchViews } from "./views.js";
import { standIn } from "./visibility.js";
import { idle, loaded, mutation, quiet, timersEnded } from "./watch.js";

/** @param {Element} element */
function corner(element) {
  const { x, y } = standIn(element).getBoundingClientRect();
  return { x, y };
}

/** The part of the page that scrolls: the document, or else its largest scroller. @returns {Element | null} */
function mainScroller() {
  const overflows = (/** @type {Element} */ element) => element.scrollHeight > element.clientHeight + 1;
  if (!document.scrollingElement || overflows(document.scrollingElement)) return document.scrollingElement;
  const scrollers = [...document.querySelectorAll("*")].filter(
    (element) => overflows(element) && /auto|scroll/.test(getComputedStyle(element).overflowY),
  );
  return scrollers.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0] ?? null;
}

/** These wait until the document has loaded, and end the guard of the last action. */
const LOOKS = {
  locate,
  /** @param {number} handle @param {{x: number, y: number}} point @param {number} token */
  async through(handle, point, token) {
    const outer = await through(elementOf(handle), point);
    // A press that this document hears has missed the frame.
    if (token) guard(elementOf(handle), "pointer", token);
    return outer;
  },
  page: () => ({ url: location.href, title: document.title }),
  pageText: () => (document.body ? spellings(document.body) : []),
  arrived: () => survey(),
  changed: () => mutation(),
  quiet,
  idle,
  timersEnded,
  /** @param {number | null} root @param {Parameters<typeof tree>[1]} choice @param {number} [mostAlike] */
  tree: (root, choice, mostAlike) => tree(root === null ? null : elementOf(root), choice, mostAlike),
  /** @param {number} handle @param {Parameters<typeof read>[1]} probe */
  read: (handle, probe) => read(elementOf(handle), probe),
  /** @param {number} handle @param {Parameters<typeof aim>[1]} needs @param {number} token */
  async aim(handle, needs, token) {
    const element = elementOf(handle);
    const point = await aim(element, needs);
    const holder = focused();
    if (token) guard(element, "pointer", token);
    // Leaving a field can show or hide a message, and so move the element between press and release.
    return { point, corner: holder && isTextField(holder) && !encloses(element, holder) ? corner(element) : null };
  },
  /** @param {number} handle @param {number} token */
  focus(handle, token) {
    focus(elementOf(handle));
    guard(elementOf(handle), "key", token);
  },
  /** @param {number} handle @param {string} text @param {number} token @param {boolean} mustBeEmpty */
  startTyping(handle, text, token, mustBeEmpty) {
    const field = readyForTyping(elementOf(handle), text);
    if (!field) return null;
    survey();
    const holds = selectContent(field);
    guard(field, "text", token, mustBeEmpty && holds !== "");
    return { field: handleOf(field), holds };
  },
  /** @param {number} handle @param {Parameters<typeof choose>[1]} choice @param {boolean} selected */
  choose: (handle, choice, selected) => choose(elementOf(handle), choice, selected),
  submit: (/** @type {number} */ handle) => submit(elementOf(handle)),
  /** @param {number} handle @param {number} count */
  fileInput(handle, count) {
    const input = fileInput(elementOf(handle), count);
    return input && handleOf(input);
  },
  /** @param {number} handle */
  scrollIntoView(handle) {
    ensureUsable(elementOf(handle), false);
    scrollTo(elementOf(handle), "center");
  },
  /** @param {boolean} toBottom */
  scrollPage(toBottom) {
    const scroller = mainScroller();
    scroller?.scrollTo({ top: toBottom ? scroller.scrollHeight : 0, behavior: "instant" });
  },
};

/** These answer at once, in the middle of an action or of a page that never loads. */
const GLANCES = {
  secretBoxes,
  /** @param {Parameters<typeof attend>[0]} prompt */
  attend(prompt) {
    standDown();
    attend(prompt);
  },
  /** @param {number | null} handle */
  async verdict(handle) {
    // A mask may put off its work until the keys have stopped.
    if (handle !== null) await new Promise((resolve) => setTimeout(resolve));
    const field = handle !== null && isLive(handle) ? elementOf(handle) : null;
    const isFull = field !== null && isTextField(field) && field.value.length === field.maxLength;
    return { verdict: standDown(), holds: field && valueOf(field), isFull };
  },
  corner: (/** @type {number} */ handle) => corner(elementOf(handle)),
  dropPoint: (/** @type {number} */ handle) => dropPoint(elementOf(handle)),
  selectContent: (/** @type {number} */ handle) => selectContent(elementOf(handle)),
  nextTask: () => new Promise((resolve) => setTimeout(resolve)),
  nextFrame: () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 10))),
  viewport: () => ({ x: scrollX, y: scrollY, width: innerWidth }),
  storage: () =>
    [localStorage, sessionStorage].map((storage) =>
      Object.keys(storage).map((name) => ({ name, value: storage.getItem(name) })),
    ),
  /** @param {{name: string, value: string}[][]} stores */
  restore: (...stores) =>
    [localStorage, sessionStorage].forEach((storage, index) =>
      stores[index].forEach(({ name, value }) => storage.setItem(name, value)),
    ),
};

/** Half an emoji comes out as a lone escape, which is not valid UTF-8 on the other side. @param {unknown} outcome */
const written = (outcome) =>
  JSON.stringify(outcome).replace(/\\(?:\\|(ud[89a-f]..))/g, (escape, lone) => (lone ? "\ufffd" : escape));
/** @param {unknown} answer */
const answered = (answer) => written({ ok: answer ?? null });
/** @param {unknown} error */
const refused = (error) =>
  written(error instanceof Refusal ? error.fault : { failed: ["unknown", `the page could not be read: ${error}`] });

/**
 * Answers without a promise where it can, which is quicker.
 * @param {number} serial the document's own number @param {string} method @param {unknown[] | null} args
 * @returns {string | Promise<string>}
 */
function call(serial, method, args) {
  startHandles(serial);
  const isGlance = method in GLANCES;
  const methods = /** @type {Record<string, (...args: unknown[]) => unknown>} */ (
    /** @type {unknown} */ (isGlance ? GLANCES : LOOKS)
  );
  const run = () => {
    if (!isGlance) standDown();
    return methods[method](...(args ?? []));
  };
  try {
    const answer = (isGlance ? undefined : loaded())?.then(run) ?? run();
    return answer instanceof Promise ? answer.then(answered, refused) : answered(answer);
  } catch (error) {
    return refused(error);
  }
}

if (!globalThis.yam) {
  globalThis.yam = { call, elementOf };
  installGuard();
  watchViews();
}
