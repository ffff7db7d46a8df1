// The page's clock, which a flow can set and advance. Until one does, only the timers are kept track of.

import { apply, construct, now, wrap } from "./tasks.js";

/**
 * @typedef {object} Timer
 * @property {() => void} fire
 * @property {number} dueAt
 * @property {number | null} period null for one that fires once
 * @property {any} nativeId differs from the id that the page has once the timer has been set anew
 */

/** After this many, the clock jumps to its goal, and each timer that is still due fires once. */
const MOST_FIRINGS = 10_000;

const RealDate = Date;
const realNow = Date.now;
const { setTimeout: setTimer, setInterval: setRepeating, clearTimeout: clearTimer } = globalThis;
const postTask = globalThis.scheduler?.postTask.bind(scheduler);

/** By the id that the page has. @type {Map<unknown, Timer>} */
const timers = new Map();
let isInstalled = false;
/** How far `Date` is ahead, besides what has been skipped. */
let setAhead = 0;

export const clock = {
  /** How much time has been skipped in this document. */
  skipped: 0,
  isAdvancing: false,
};

const elapsed = () => now() + clock.skipped;
const dateNow = () => Math.floor(realNow() + setAhead + clock.skipped);

/** @param {number} id @param {() => void} fire @param {number} delay @param {boolean} repeats */
export function noteScheduled(id, fire, delay, repeats) {
  timers.set(id, { fire, dueAt: elapsed() + delay, period: repeats ? Math.max(delay, 1) : null, nativeId: id });
}

/** @param {unknown} id */
export function noteFiring(id) {
  const timer = timers.get(id);
  if (timer?.period) timer.dueAt = (clock.isAdvancing ? timer.dueAt : elapsed()) + timer.period;
  else timers.delete(id);
}

/** @param {unknown} id */
export function noteCleared(id) {
  const timer = timers.get(id);
  if (timer && timer.nativeId !== id) clearTimer(timer.nativeId);
  timers.delete(id);
}

/** @param {number} spanMs */
export function isAnyTimerDueWithin(spanMs) {
  for (const { dueAt } of timers.values()) if (dueAt - elapsed() <= spanMs) return true;
  return false;
}

/** Puts `change` behind a getter. @param {any} owner @param {string} name @param {(value: any, receiver: any) => unknown} change */
function wrapGetter(owner, name, change) {
  const { get } = Object.getOwnPropertyDescriptor(owner, name) ?? {};
  if (!get) return;
  Object.defineProperty(owner, name, {
    get() {
      return change(apply(get, this, []), this);
    },
  });
}

function installDate() {
  globalThis.Date = new Proxy(RealDate, {
    apply: () => new RealDate(dateNow()).toString(),
    construct: (target, args, derived) => construct(target, args.length ? args : [dateNow()], derived),
  });
  RealDate.prototype.constructor = Date;
  wrap(RealDate, "now", dateNow);

  const formats = Intl.DateTimeFormat.prototype;
  wrap(formats, "formatToParts", (method, receiver, [date = dateNow()]) => apply(method, receiver, [date]));
  wrapGetter(
    formats,
    "format",
    (format) =>
      (date = dateNow()) =>
        format(date),
  );

  const { Temporal } = /** @type {any} */ (globalThis);
  const instant = () => Temporal.Instant.fromEpochMilliseconds(dateNow());
  const zoned = (/** @type {unknown} */ zone) => instant().toZonedDateTimeISO(zone ?? Temporal.Now.timeZoneId());
  wrap(Temporal?.Now, "instant", instant);
  wrap(Temporal?.Now, "zonedDateTimeISO", (_method, _receiver, [zone]) => zoned(zone));
  for (const part of ["DateTime", "Date", "Time"]) {
    wrap(Temporal?.Now, `plain${part}ISO`, (_method, _receiver, [zone]) => zoned(zone)[`toPlain${part}`]());
  }
}

function install() {
  if (isInstalled) return;
  isInstalled = true;
  installDate();
  // Pages compare these with each other, so they skip together.
  wrap(Performance.prototype, "now", elapsed);
  wrapGetter(Event.prototype, "timeStamp", (stamp) => stamp + clock.skipped);
}

/** @param {number} offset how far the page's clock is to be ahead of the real one */
export function setClock(offset) {
  install();
  setAhead = offset - clock.skipped;
}

/** @param {number} limit @returns {Timer | undefined} */
function firstDueBy(limit) {
  let first;
  for (const timer of timers.values())
    if (timer.dueAt <= limit && !(first && first.dueAt <= timer.dueAt)) first = timer;
  return first;
}

/** Has the browser fire the timer when it is now due. @param {Timer} timer */
function setAnew(timer) {
  clearTimer(timer.nativeId);
  const fireFirst = () => {
    if (timer.period) timer.nativeId = setRepeating(timer.fire, timer.period);
    timer.fire();
  };
  timer.nativeId = setTimer(fireFirst, timer.dueAt - elapsed());
}

/** Moves the clock on, stopping at each timer on the way. @param {number} by @returns {Promise<void>} */
export async function advanceClock(by) {
  install();
  const goal = elapsed() + by;
  const skippedAtGoal = clock.skipped + by;
  clock.isAdvancing = true;
  for (let firings = 0, timer; (timer = firstDueBy(goal)); firings++) {
    if (firings >= MOST_FIRINGS) timer.dueAt = goal;
    clock.skipped = Math.min(skippedAtGoal, clock.skipped + Math.max(0, timer.dueAt - elapsed()));
    clearTimer(timer.nativeId);
    try {
      timer.fire();
    } catch (error) {
      reportError(error);
    }
    // The page may set its next timer only once it has drawn what this one did.
    await postTask?.(() => {});
  }
  clock.isAdvancing = false;
  clock.skipped = skippedAtGoal;
  timers.forEach(setAnew);
}
