// Checks input again at the moment of delivery. These listeners are the page's first, so what would reach the wrong
// element is swallowed before the page sees it, and is then known not to have been delivered.

import { reaches } from "./aim.js";
import { closest } from "./dom.js";
import { nameOf } from "./names.js";
import { isDisabled, isTextField, valueOf } from "./states.js";
import { notePress } from "./stillness.js";

/**
 * @typedef {"hit" | "miss" | "interrupted" | "occupied"} Verdict
 * @typedef {{element: Element, stamp: string, token: number, kind: "pointer" | "key" | "text", verdict?: Verdict,
 *   blocking: boolean, until: number, mustBeEmpty: boolean}} Watch
 */

/** Input that meets a document this young, which no call has looked at, was aimed at the document before it. */
const YOUNG_MS = 1000;
/** A watch must not outlive its action for long, or it would swallow the clicks of a person at a visible browser. */
const WATCH_MS = 30_000;
const AFTER_PRESS_MS = 2000;
const POINTER_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "dblclick",
  "auxclick",
  "contextmenu",
];
const KEY_EVENTS = ["keydown", "keypress", "beforeinput", "keyup"];

/** @type {Watch | null} */
let watch = null;
let bornAt = performance.now();

/** Hears the input that no action has announced, which is a person's. @type {((event: Event) => void) | null} */
let interceptor = null;

/** @param {typeof interceptor} listener */
export function intercept(listener) {
  interceptor = listener;
}

export function installGuard() {
  for (const type of POINTER_EVENTS) addEventListener(type, onPointer, true);
  for (const type of KEY_EVENTS) addEventListener(type, onKey, true);
}

/** Every call counts as a look, and ends the watch of the call before. @returns {Verdict | undefined} */
export function standDown() {
  const verdict = watch?.verdict;
  bornAt = -Infinity;
  watch = null;
  return verdict;
}

/** @param {Element} element @param {Watch["kind"]} kind @param {number} token */
export function guard(element, kind, token, mustBeEmpty = false) {
  watch = {
    mustBeEmpty,
    element,
    kind,
    token,
    stamp: kind === "pointer" ? stampOf(element) : nameOf(element),
    blocking: false,
    until: performance.now() + WATCH_MS,
  };
  // `document.open()` removes every listener.
  installGuard();
  // A popup keeps the window of its first, blank document, but Chromium skips the capture phase until the new
  // document has had a capturing listener of its own.
  document.addEventListener("pointerdown", ignore, true);
}

function ignore() {}

/** A list that reuses its rows keeps the element and changes what it is about. Clocks may tick. @param {Element} element */
function stampOf(element) {
  const row = closest(element, (outer) => outer.matches("tr,li,[role=row],[role=listitem]"));
  return `${nameOf(element)}|${(row?.textContent ?? "").slice(0, 200).replace(/\d+:\d\d(:\d\d)?/g, "")}`;
}

/** Sent as an event, so that it arrives even if the page navigates or hangs. @param {number} token @param {Verdict} verdict */
function report(token, verdict) {
  globalThis.yamReport?.(JSON.stringify({ token, verdict }));
}

/** @param {Watch} current @param {boolean} isRight */
function decide(current, isRight) {
  current.blocking = !isRight;
  if (current.verdict && (isRight || current.verdict !== "hit")) return;
  current.verdict = isRight ? "hit" : current.verdict ? "interrupted" : "miss";
  report(current.token, current.verdict);
}

/** @param {Event} event */
export function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {Event} event @returns {Element | null} */
function targetOf(event) {
  const first = event.composedPath().find((target) => target instanceof Element);
  // Slotted text is reported as its host, though it is drawn inside the host's shadow tree.
  return event instanceof MouseEvent && first?.shadowRoot
    ? (first.shadowRoot.elementsFromPoint(event.x, event.y).find((inner) => inner.getRootNode() === first.shadowRoot) ??
        first)
    : (first ?? null);
}

/** @param {Event} event */
function isStray(event) {
  if (performance.now() - bornAt > YOUNG_MS) return false;
  if (["pointerdown", "keydown"].includes(event.type)) report(0, "miss");
  swallow(event);
  return true;
}

/** @param {Event} event */
function onPointer(event) {
  if (event.isTrusted && !watch) interceptor?.(event);
  if (!event.isTrusted || isStray(event) || watch?.kind !== "pointer" || event.timeStamp > watch.until) return;
  const current = watch;
  if (event.type === "pointerdown" && current.verdict !== "miss") {
    const target = targetOf(event);
    // The first press of a double click may well replace or rename its element.
    const isSecond =
      current.verdict === "hit" && !current.element.isConnected && target !== null && stampOf(target) === current.stamp;
    const isSame = current.verdict === "hit" || stampOf(current.element) === current.stamp;
    decide(current, isSecond || (reaches(current.element, target) && isSame && !isDisabled(current.element)));
    current.until = performance.now() + AFTER_PRESS_MS;
    if (!current.blocking) notePress(current.element);
  }
  if (current.blocking) swallow(event);
}

/** @param {Event} event */
function onKey(event) {
  if (event.isTrusted && !watch) interceptor?.(event);
  if (!event.isTrusted || (window === top && isStray(event)) || !watch || watch.kind === "pointer") return;
  const current = watch;
  const isJudged =
    ["keydown", "beforeinput"].includes(event.type) &&
    !current.blocking &&
    !(current.kind === "key" && current.verdict);
  if (isJudged && current.verdict === "hit" && current.mustBeEmpty && !isErasing(event)) {
    // The Backspace has had its turn. A masked field gives up one character at a time, so the text has to wait.
    current.mustBeEmpty = false;
    current.blocking = Boolean(valueOf(current.element));
    if (current.blocking) report(current.token, (current.verdict = "occupied"));
  }
  if (isJudged && !current.blocking) {
    const target = targetOf(event);
    decide(
      current,
      target !== null && (closest(target, (outer) => outer === current.element) !== null || takesOver(current, target)),
    );
  }
  if (current.blocking) swallow(event);
}

/** Typing may go on in the field's replacement, or in the next box of a code once this one is full. @param {Watch} current @param {Element} target */
function takesOver(current, target) {
  const { element } = current;
  const isReplacement =
    !element.isConnected && target.localName === element.localName && nameOf(target) === current.stamp;
  const isNextBox =
    current.verdict === "hit" &&
    isTextField(element) &&
    isTextField(target) &&
    element.maxLength > 0 &&
    element.value.length >= element.maxLength;
  if (isReplacement || isNextBox) current.element = target;
  return isReplacement || isNextBox;
}

/** @param {Event} event */
function isErasing(event) {
  return event instanceof InputEvent
    ? event.inputType.startsWith("delete")
    : event instanceof KeyboardEvent && event.key === "Backspace";
}
