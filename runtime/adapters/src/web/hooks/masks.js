// A mask may rewrite its field from a timer that a key's handler set, and then it loses the keys that came meanwhile.
// The first timer of each kind is therefore let run before the next key, to see whether it touches a field.

import { apply, openTasks } from "./tasks.js";

/** @import { Task } from "./tasks.js" */

/** A slower mask would lose a person's keys too. */
const SLOWEST_MASK_MS = 250;
/** A slower timer that only reads the field is a search, and not a mask that found nothing to change. */
const SLOWEST_READING_MASK_MS = 50;
const KEY_EVENTS = new Set(["keydown", "keypress", "beforeinput", "input", "keyup"]);

/** The timers that the keys of this action have set, each with its delay. @type {Map<Task, number>} */
const keyTimers = new Map();
/** The signatures of those that have run. @type {Set<string>} */
const tried = new Set();
/** The delay of the timer that has run since the last key, if one has. @type {number | null} */
let firedAfter = null;
let isMasked = false;

export function forgetMasks() {
  keyTimers.clear();
  tried.clear();
  firedAfter = null;
  isMasked = false;
}

/** @param {Task} task @param {number} delay @param {boolean} isDebounce each key calls it off, so it is never stale */
export function noteTimerSet(task, delay, isDebounce) {
  if (delay > SLOWEST_MASK_MS || isDebounce) return;
  const { event } = globalThis;
  if (event && KEY_EVENTS.has(event.type)) keyTimers.set(task, delay);
}

/** @param {Task} task */
export function noteTimerFired(task) {
  const delay = keyTimers.get(task);
  if (delay === undefined) return;
  keyTimers.delete(task);
  tried.add(task.signature);
  firedAfter = delay;
}

function mustNextKeyWait() {
  for (const task of keyTimers.keys()) {
    if (!openTasks.has(task)) keyTimers.delete(task);
    else if (isMasked || !tried.has(task.signature)) return true;
  }
  return false;
}

/** @param {object} prototype */
function watchValue(prototype) {
  const { get, set } = Object.getOwnPropertyDescriptor(prototype, "value") ?? {};
  if (!get || !set) return;
  Object.defineProperty(prototype, "value", {
    get() {
      if (firedAfter !== null && firedAfter <= SLOWEST_READING_MASK_MS) isMasked = true;
      return apply(get, this, []);
    },
    set(value) {
      if (firedAfter !== null) isMasked = true;
      apply(set, this, [value]);
    },
  });
}

export function watchMasks() {
  watchValue(HTMLInputElement.prototype);
  watchValue(HTMLTextAreaElement.prototype);
  addEventListener("keydown", () => (firedAfter = null), true);
  // The boxes of a code may pass the focus on from a timer.
  addEventListener("focusin", () => (isMasked ||= firedAfter !== null), true);
  // The page script asks with an event, and a cancelled one means yes.
  addEventListener("yam:must-key-wait", (question) => mustNextKeyWait() && question.preventDefault());
  addEventListener("yam:is-masked", (question) => isMasked && question.preventDefault());
}
