// Follows the page's timers and animation frames.

import { clock, noteCleared, noteFiring, noteScheduled } from "./clock.js";
import { noteUnfollowedTimer } from "./dormancy.js";
import { noteTimerFired, noteTimerSet } from "./masks.js";
import { apply, continueFrom, createTask, dropTask, endTask, now, openTask, progress, wrap } from "./tasks.js";

/** @import { Task } from "./tasks.js" */

/** Longer timers are clocks and time-outs, rather than a pause before drawing something. */
const LONGEST_AWAITED_MS = 999;
const FRAME_MS = 16;
const SOURCE_COMPARED = 120;
/** A timer that is set this soon after one was cleared replaces it, as a debounce does. */
const SAME_MOMENT_MS = 1;

const sourceOf = Function.prototype.toString;
let clearedAt = -Infinity;

/** @param {Function} callback @param {number} delay */
function signatureOf(callback, delay) {
  return `${delay} ${apply(sourceOf, callback, []).slice(0, SOURCE_COMPARED)}`;
}

/**
 * @param {string} setter the name of a function that takes a callback and gives an id
 * @param {Map<unknown, Task>} tasks by id, for the functions that call them off
 * @param {{repeats?: boolean, delay?: number}} kind
 */
function watchSetter(setter, tasks, { repeats = false, delay: fixedDelay }) {
  const isTimer = fixedDelay === undefined;
  wrap(globalThis, setter, (set, receiver, args) => {
    const callback = args[0];
    if (typeof callback !== "function") {
      noteUnfollowedTimer();
      return apply(set, receiver, args);
    }
    const delay = fixedDelay ?? (Number(args[1]) || 0);
    const signature = signatureOf(callback, delay);
    const begin = () => {
      const next = createTask("timer", signature);
      if (setter === "setTimeout") next.pauseMs = delay;
      if (delay <= LONGEST_AWAITED_MS) openTask(next);
      return next;
    };
    let task = begin();
    noteTimerSet(task, delay, now() - clearedAt < SAME_MOMENT_MS);
    /** @this {unknown} @param {unknown[]} given */
    args[0] = function (...given) {
      if (isTimer) noteFiring(id);
      else if (typeof given[0] === "number") given[0] += clock.skipped;
      noteTimerFired(task);
      endTask(task);
      continueFrom(clock.isAdvancing ? { ...task, origin: progress.action } : task);
      if (repeats) tasks.set(id, (task = begin()));
      else tasks.delete(id);
      return apply(callback, this, given);
    };
    const id = apply(set, receiver, args);
    tasks.set(id, task);
    if (isTimer) noteScheduled(id, () => apply(args[0], globalThis, args.slice(2)), delay, repeats);
    return id;
  });
}

/** @param {string} clearer @param {Map<unknown, Task>} tasks @param {(id: unknown) => void} [onClear] */
function watchClearer(clearer, tasks, onClear) {
  wrap(globalThis, clearer, (clear, receiver, args) => {
    onClear?.(args[0]);
    const task = tasks.get(args[0]);
    if (task) dropTask(task);
    tasks.delete(args[0]);
    clearedAt = now();
    return apply(clear, receiver, args);
  });
}

export function watchTimers() {
  // Time-outs and intervals share their ids, and either function clears both.
  const timers = new Map();
  watchSetter("setTimeout", timers, {});
  watchSetter("setInterval", timers, { repeats: true });
  watchClearer("clearTimeout", timers, noteCleared);
  watchClearer("clearInterval", timers, noteCleared);

  const frames = new Map();
  watchSetter("requestAnimationFrame", frames, { delay: FRAME_MS });
  watchClearer("cancelAnimationFrame", frames);

  const idleCallbacks = new Map();
  watchSetter("requestIdleCallback", idleCallbacks, { delay: FRAME_MS });
  watchClearer("cancelIdleCallback", idleCallbacks);
}
