// Checks input again at the moment of delivery. These listeners are the page's first, so what would reach the wrong
// element is swallowed before the page sees it, and is then known not to have been delivered.

import { reaches } from "./aim.js";
import { closest, encloses, focused, targetOf } from "./dom.js";
import { nameOf } from "./names.js";
import { isDisabled, isTextField } from "./states.js";
import { notePress } from "./stillness.js";

/** @import { Typing } from "./typing.js" */

/**
 * @typedef {"hit" | "miss" | "interrupted"} Verdict
 * @typedef {{element: Element, stamp: string, token: number, kind: "pointer" | "key" | "text", isAround?: boolean, verdict?: Verdict,
 *   blocking: boolean, until: number, typing?: Typing, isTouch?: boolean}} Watch
 */

/** Input that meets a document this young, which no call has looked at, was aimed at the document before it. */
const YOUNG_MS = 1000;
/** A watch must not outlive its action for long, or it would swallow the clicks of a person at a visible browser. */
const WATCH_MS = 30_000;
const AFTER_PRESS_MS = 2000;
const POINTER_EVENTS = [
  "pointerdown",
  "mousedown",
  "touchstart",
  "touchend",
  "pointerup",
  "mouseup",
  "click",
  "dblclick",
  "auxclick",
  "contextmenu",
];
const KEY_EVENTS = ["keydown", "keypress", "beforeinput", "input", "keyup"];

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
  for (const type of POINTER_EVENTS) addEventListener(type, onPointer, { capture: true, passive: false });
  for (const type of KEY_EVENTS) addEventListener(type, onKey, true);
}

/** Every call counts as a look, and ends the watch of the call before. @returns {Verdict | undefined} */
export function standDown() {
  const verdict = watch?.verdict;
  bornAt = -Infinity;
  watch?.typing?.end();
  watch = null;
  return verdict;
}

/** How far the keys of a `Type` have got. The watch ends with the last of them. @param {boolean} isLast */
export async function typingProgress(isLast) {
  const current = watch;
  const progress = await current?.typing?.progress();
  if (current) current.until = performance.now() + WATCH_MS;
  if (isLast && !progress?.pause) standDown();
  return { verdict: current?.verdict, ...progress };
}

/** @param {Element} element @param {Watch["kind"]} kind @param {number} token @param {Typing} [typing] */
export function guard(element, kind, token, typing) {
  watch = {
    typing,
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

/** A press that this document hears has missed the frame, even one on the frame's border. @param {Element} frame @param {number} token */
export function guardAround(frame, token) {
  guard(frame, "pointer", token);
  if (watch) watch.isAround = true;
}

function ignore() {}

/** A list that reuses its rows keeps the element and changes what it is about. Clocks may tick. @param {Element} element */
function stampOf(element) {
  const row = closest(element, (outer) => outer.matches("tr,li,[role=row],[role=listitem]"));
  return `${nameOf(element)}|${(row?.textContent ?? "").slice(0, 200).replace(/\d+:\d\d(:\d\d)?/g, "")}`;
}

/**
 * Sent as an event, so that it arrives even if the page navigates or hangs.
 * @param {number} token @param {Verdict} verdict @param {boolean} [mayNavigate]
 */
function report(token, verdict, mayNavigate = false) {
  globalThis.yamReport?.(JSON.stringify({ token, verdict, mayNavigate }));
}

/** @param {Watch} current @param {boolean} isRight */
function decide(current, isRight) {
  current.blocking = !isRight;
  if (current.verdict && (isRight || current.verdict !== "hit")) return;
  current.verdict = isRight ? "hit" : current.verdict ? "interrupted" : "miss";
  report(current.token, current.verdict, mayNavigate(current));
}

/** Whether the browser itself loads a page in answer to such input. @param {Watch} current */
function mayNavigate({ element, kind }) {
  if (kind === "text") return false;
  const submits = (/** @type {Element} */ control) =>
    (control instanceof HTMLButtonElement || control instanceof HTMLInputElement) &&
    control.form !== null &&
    (kind === "key" || ["submit", "image"].includes(control.type));
  return closest(element, (outer) => outer.matches("a[href]") || submits(outer)) !== null;
}

/** @param {Event} event */
export function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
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
    const isOnIt = reaches(current.element, target) && isSame && !isDisabled(current.element);
    decide(current, !current.isAround && (isSecond || isOnIt));
    current.until = performance.now() + AFTER_PRESS_MS;
    if (!current.blocking) notePress(current.element);
    current.isTouch = event instanceof PointerEvent && event.pointerType === "touch";
  }
  // After a touch, the browser clicks whatever is under the finger by then.
  if (current.isTouch && event.type === "mousedown") current.blocking ||= !reaches(current.element, targetOf(event));
  if (current.blocking) swallow(event);
}

/** The event that announces the text which is being inserted. @type {InputEvent | null} */
let insertion = null;

/**
 * Inserts text with the browser's editing command, for a protocol that can only press keys.
 * @param {string | null} text null for a line break
 */
export function insertText(text) {
  const inputType = text === null ? "insertLineBreak" : "insertText";
  insertion = new InputEvent("beforeinput", { inputType, data: text, bubbles: true, cancelable: true, composed: true });
  if (focused()?.dispatchEvent(insertion)) document.execCommand(inputType, false, text ?? undefined);
}

/** @param {Event} event */
function onKey(event) {
  if (event.type === "input") return watch?.typing?.hear(event);
  if (event.isTrusted && !watch) interceptor?.(event);
  const isInput = event.isTrusted || event === insertion;
  if (!isInput || (window === top && isStray(event)) || !watch || watch.kind === "pointer") return;
  const current = watch;
  if (!current.blocking && current.typing?.holdsBack(event)) return swallow(event);
  const isJudged =
    ["keydown", "beforeinput"].includes(event.type) &&
    !current.blocking &&
    !(current.kind === "key" && current.verdict);
  if (isJudged) {
    const target = targetOf(event);
    decide(current, target !== null && (encloses(current.element, target) || takesOver(current, target)));
  }
  if (current.blocking) swallow(event);
  else current.typing?.hear(event);
}

/** Whether the field is one box of a code, is full, and has passed the focus on. @param {Element} field @param {Element} next */
function isFullBox(field, next) {
  if (!isTextField(field) || !isTextField(next)) return false;
  if (field.maxLength > 0) return field.value.length >= field.maxLength;
  return (
    field.value.length === 1 && field.offsetWidth === next.offsetWidth && field.offsetWidth < 2 * field.offsetHeight
  );
}

/** Typing may go on in the field's replacement, or in the next box of a code once this one is full. @param {Watch} current @param {Element} target */
function takesOver(current, target) {
  const { element, typing } = current;
  const isReplacement =
    !element.isConnected && target.localName === element.localName && nameOf(target) === current.stamp;
  const isNextBox = current.verdict === "hit" && isFullBox(element, target);
  if (!isReplacement && !isNextBox) return false;
  current.element = target;
  if (typing) {
    typing.field = target;
    typing.hasMovedOn ||= isNextBox;
  }
  return true;
}
