// Tells the driver what a person does. A click is held back from the page, so that its element can be named first.

import { closest, elementAt, focused, targetOf } from "./dom.js";
import { intercept, swallow } from "./guard.js";
import { handleOf } from "./handles.js";
import { buttonAt, followPointer, hideOverlay, showNotice } from "./overlay.js";
import { CONTROL_ROLES, looksClickable, roleOf } from "./roles.js";
import { isEditingHost, isTextField, takesText, valueOf } from "./states.js";
import { standIn } from "./standins.js";

/**
 * @typedef {{mode: "pick", phrase: string, step: string, mayBeMissing: boolean}
 *   | {mode: "capture", steps: number, last: string} | {mode: "signIn" | "end"}} Prompt
 */

const [NOT_HERE, STOP, ADD_CHECK, CANCEL, FINISH] = ["It is not here", "Stop", "Add a check", "Cancel", "Finish"];

/** @type {Prompt} */
let asked = { mode: "end" };
let isAddingCheck = false;
/** The field with typing that has not been told yet, and the last one that was entered. @type {(Element | null)[]} */
let [edited, entered] = [null, null];
/** The element whose press was held back. @type {Element | null} */
let pressed = null;

/** @param {string} gesture @param {Element | null} [element] @param {object} [details] */
function tell(gesture, element, details) {
  globalThis.yamReport?.(JSON.stringify({ gesture, element: element ? handleOf(element) : undefined, ...details }));
}

/** @param {string} what */
const tellUnsaid = (what) => asked.mode === "capture" && tell("unsaid", null, { what });
const isPointing = () => asked.mode === "pick" || isAddingCheck;

/** @param {Prompt} prompt */
export function attend(prompt) {
  asked = prompt;
  if (prompt.mode === "end") return end("done");
  intercept(onInput);
  for (const [type, listener] of Object.entries(LISTENERS)) addEventListener(type, listener, true);
  if (document.body) redraw();
  else document.addEventListener("DOMContentLoaded", redraw);
}

function redraw() {
  if (asked.mode === "pick") {
    const buttons = asked.mayBeMissing ? [NOT_HERE, STOP] : [STOP];
    showNotice({ lead: "Click ", words: asked.phrase, aside: `for the step: ${asked.step}`, buttons });
  } else if (isAddingCheck) {
    const aside = "Its text, value or state becomes the check";
    showNotice({ lead: "Click ", words: "what should be checked", aside, buttons: [CANCEL] });
  } else if (asked.mode === "capture") {
    showNotice({ lead: "Recording ", words: `step ${asked.steps}`, aside: asked.last, buttons: [ADD_CHECK, FINISH] });
    enter(focused());
  } else if (asked.mode === "signIn") {
    showNotice({
      lead: "",
      words: "Sign in",
      aside: "Then click Finish, and Yam keeps the session",
      buttons: [FINISH],
    });
  }
}

/** @param {string} gesture @param {Element} [element] */
function end(gesture, element) {
  commit();
  [asked, isAddingCheck] = [{ mode: "end" }, false];
  intercept(null);
  hideOverlay();
  tell(gesture, element);
}

/** @param {Element | null} element */
function enter(element) {
  if (asked.mode !== "capture" || !element || element === entered) return;
  if (takesText(element) || element instanceof HTMLSelectElement) tell("entered", (entered = element));
}

function commit() {
  if (edited) tell("typed", edited, { text: (valueOf(edited) ?? "").toWellFormed() });
  edited = null;
}

/** The control that a click there works, if any. @param {Element | null} target */
function controlAt(target) {
  const isControl = (/** @type {Element} */ element) => CONTROL_ROLES.has(roleOf(element)) || isEditingHost(element);
  const nearest = closest(target, (outer) => isControl(outer) || (outer instanceof HTMLLabelElement && outer.control));
  if (nearest instanceof HTMLOptionElement) return nearest.closest("select");
  return nearest instanceof HTMLLabelElement ? nearest.control : (nearest ?? closest(target, looksClickable));
}

/** A disabled control hears no events, so it is found by its place. @param {MouseEvent} event */
function pointedAt({ x, y }) {
  const target = elementAt(x, y);
  return controlAt(target) ?? target?.closest("svg") ?? target;
}

/** @param {string} label */
function press(label) {
  if (label === ADD_CHECK || label === CANCEL) {
    commit();
    isAddingCheck = label === ADD_CHECK;
    redraw();
  } else end(label === NOT_HERE ? "absent" : "done");
}

/** @param {Element} element */
function point(element) {
  if (asked.mode === "pick") return end("pointed", element);
  isAddingCheck = false;
  tell("pointed", element);
}

/** What the person does to the bar, or to point, lasts until the click that ends it. @param {MouseEvent} event */
function onOwnPointer(event) {
  const label = event.type === "click" && event.detail === 0 ? undefined : buttonAt(event);
  if (!label && !isPointing()) return false;
  swallow(event);
  const element = pointedAt(event);
  const isLast = event.type === (element?.matches(":disabled") ? "pointerup" : "click");
  if (isLast && label) press(label);
  else if (isLast && element) point(element);
  if (isLast && !label) followPointer(event, null);
  return true;
}

/** @param {MouseEvent} event */
function onPagePointer(event) {
  const control = controlAt(targetOf(event));
  if (!control || takesText(control) || control instanceof HTMLSelectElement) return;
  if (control.matches("input[type=file]")) return event.type === "click" && tellUnsaid("choosing a file");
  if (event.button !== 0) return event.type === "pointerdown" && tellUnsaid("a click with another button");
  swallow(event);
  if (event.type === "pointerdown") pressed = control;
  // Enter or Space on a control clicks it with no press.
  if (event.type !== "click" || (event.detail > 0 && pressed !== control)) return;
  commit();
  followPointer(event, null);
  tell("clicked", control);
}

/** @param {KeyboardEvent} event */
function onPersonKey(event) {
  const field = targetOf(event);
  if (isPointing() && event.key === "Escape") {
    swallow(event);
    if (event.type === "keydown") press(isAddingCheck ? CANCEL : STOP);
  } else if (asked.mode === "pick") {
    if (!/^(Arrow|Page)/.test(event.key)) swallow(event);
  } else if (event.key === "Enter" && !event.isComposing && field instanceof HTMLInputElement && isTextField(field)) {
    swallow(event);
    if (event.type !== "keydown" || event.repeat) return;
    enter(field);
    commit();
    tell("confirmed", field);
  } else if (event.type === "keydown" && event.key === "Escape") tellUnsaid("the Escape key");
}

/** @param {Event} event */
function onInput(event) {
  if (asked.mode === "signIn") return void (event instanceof MouseEvent && onOwnPointer(event));
  if (event instanceof KeyboardEvent) onPersonKey(event);
  else if (event instanceof MouseEvent && !onOwnPointer(event)) onPagePointer(event);
}

/** @type {Record<string, (event: Event) => void>} */
const LISTENERS = {
  pointermove(event) {
    const pointed = event instanceof MouseEvent && isPointing() ? pointedAt(event) : null;
    if (event instanceof MouseEvent) followPointer(event, pointed && standIn(pointed));
  },
  focusin: (event) => enter(targetOf(event)),
  focusout: commit,
  pagehide: commit,
  dragstart: () => tellUnsaid("a drag"),
  blur: (event) =>
    event.target === window &&
    setTimeout(() => focused()?.localName === "iframe" && tellUnsaid("what was done in a frame")),
  input(event) {
    const field = targetOf(event);
    if (asked.mode !== "capture" || !event.isTrusted || !field) return;
    if (field !== edited) commit();
    enter(field);
    if (takesText(field)) edited = field;
    else if (field instanceof HTMLSelectElement)
      tell("chose", field, { labels: [...field.selectedOptions].map((option) => option.label.toWellFormed()) });
  },
};
