// An action may go on after its input, as when a click fetches the next record. An element that was there before it
// may be about to go, or to stand for another record.

import { askHooks, closest } from "./dom.js";
import { takesText } from "./states.js";

/** By then the action has had its effect, or Yam has stopped waiting for it. */
const LONGEST_WATCH_MS = 5000;
/** A page that takes one of these away is offering the element on purpose. */
const WITHHOLDING_ATTRIBUTES = ["hidden", "disabled"];

/** What has been added or offered since the last input. @type {WeakSet<Node>} */
let offered = new WeakSet();
let wasTyping = false;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

/** @param {MutationRecord[]} records */
function noteOffers(records) {
  for (const { target, addedNodes, attributeName } of records) {
    addedNodes.forEach((node) => offered.add(node));
    if (attributeName && target instanceof Element && !target.hasAttribute(attributeName)) offered.add(target);
  }
}
const observer = new MutationObserver(noteOffers);

/** @param {Event} event */
function beginInput(event) {
  if (!event.isTrusted) return;
  wasTyping = event.type === "beforeinput";
  offered = new WeakSet();
  observer.observe(document, { subtree: true, childList: true, attributeFilter: WITHHOLDING_ATTRIBUTES });
  clearTimeout(timer);
  timer = setTimeout(() => observer.disconnect(), LONGEST_WATCH_MS);
}

export function watchInput() {
  for (const type of ["pointerdown", "keydown", "beforeinput"]) addEventListener(type, beginInput, true);
}

/** @param {Element} element */
const isField = (element) => takesText(element) || element.matches("select, input:is([type=checkbox], [type=radio])");

/**
 * What the last action was, if it is still under way and may yet change some of the elements.
 * @param {Element[] | null} elements null stands for the whole page
 * @returns {"typing" | "other" | null}
 */
export function unfinishedAction(elements) {
  if (elements?.every((element) => closest(element, (outer) => offered.has(outer)))) {
    // A form is often drawn before its values have been fetched, and they would replace what has been entered.
    if (!elements.some(isField) || !askHooks("is-action-unanswered")) return null;
  } else if (!askHooks(wasTyping ? "is-typing-unfinished" : "is-action-unfinished")) return null;
  return wasTyping ? "typing" : "other";
}
