// An answer that a server pushes over a socket or a stream has no end that could be seen. So on a page that listens to
// one, the last action's work counts as going on for as long as the page shows that it is.

import { now, progress } from "./tasks.js";

/** A stream's answer is still being written while the page changes this often. */
const LONGEST_PAUSE_IN_AN_ANSWER_MS = 300;
const MARKED_AS_BUSY = "[aria-busy=true], progress:indeterminate";
/** Some pages keep one at rest, for when it is needed. */
const SPINNERS = "[role=progressbar]:not([aria-valuenow])";
const MAY_SAY_SO = "[aria-label], img[alt], [role=status]";
/** As in "Running…". */
const AN_ACTIVITY = /^\p{L}+ing(\.\.\.|…)$/u;

const Observer = globalThis.MutationObserver;
const select = globalThis.Document?.prototype.querySelectorAll;

let isListening = false;
/** The signs that were there before the last action, and how many requests had been sent by then. */
let before = { signs: new WeakSet(), requestsSent: Infinity };
/** For a stream that the last action has opened. @type {{observer: MutationObserver, changedAt: number} | null} */
let answer = null;

/** @returns {Element[]} */
function signsOfWork() {
  const saysSo = (/** @type {Element} */ element) =>
    AN_ACTIVITY.test((element.ariaLabel ?? element.getAttribute("alt") ?? element.textContent).trim()) &&
    !element.matches("input, textarea, button, a, select");
  const isMoving = (/** @type {Element} */ element) =>
    element.getAnimations({ subtree: true }).some((it) => it.playState === "running");
  const signs = [
    ...select.call(document, MARKED_AS_BUSY),
    ...[...select.call(document, SPINNERS)].filter(isMoving),
    ...[...select.call(document, MAY_SAY_SO)].filter(saysSo),
  ];
  return signs.filter((sign) => sign.checkVisibility({ visibilityProperty: true }));
}

export function noteSocket() {
  isListening = true;
}

/** @param {number} origin the number of the action that has opened it */
export function noteStream(origin) {
  isListening = true;
  if (origin !== progress.action || !origin || answer || !globalThis.document) return;
  const own = { observer: new Observer(() => (own.changedAt = now())), changedAt: now() };
  own.observer.observe(document, { subtree: true, childList: true, characterData: true });
  answer = own;
}

export function forgetLastAnswer() {
  answer?.observer.disconnect();
  answer = null;
  const signs = isListening && globalThis.document ? signsOfWork() : [];
  before = { signs: new WeakSet(signs), requestsSent: progress.requestsSent };
}

/** @returns {boolean} */
export function showsWorkUnderWay() {
  if (!isListening || progress.requestsSent <= before.requestsSent) return false;
  if (answer && now() - answer.changedAt < LONGEST_PAUSE_IN_AN_ANSWER_MS) return true;
  return signsOfWork().some((sign) => !before.signs.has(sign));
}
