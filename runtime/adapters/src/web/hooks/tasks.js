// What the page has begun and not finished, each thing with the action that set it off. Work that repeats by itself
// is background, and so is all that it starts.

/**
 * @typedef {"request" | "timer" | "message" | "worker"} Kind
 * @typedef {object} Task
 * @property {Kind} kind
 * @property {string} signature the same for each round of work that repeats
 * @property {number} origin the number of the action that set it off, `LOAD` or `BACKGROUND`
 * @property {number} startedAt
 * @property {number} rounds how many of its signature came directly before it
 * @property {number} firstRoundAt
 * @property {number} [pauseMs] the delay of a timer that fires once
 * @property {string} [method]
 * @property {string} [url]
 * @property {boolean} [isDoubtful] background work sent this request, but has never sent one like it before
 */

export const LOAD = 0;
export const BACKGROUND = -1;

/** Work repeats by itself once it has gone round this often, and has lasted for the time below. */
const ROUNDS_OF_A_LOOP = 3;
const SHORTEST_LOOP_MS = 1000;
const SHORTEST_LOOP_AFTER_LOAD_MS = 300;
/** A task that starts later than this after the last of its signature is not its next round. */
const LONGEST_PAUSE_IN_A_LOOP_MS = 1000;
/** A task's origin passes to the promise callbacks that it resolves, to this depth. */
const MICROTASKS_FOLLOWED = 40;
const MOST_REMEMBERED = 1000;

// The page may replace any built-in later, so these are taken first.
export const { apply, construct } = Reflect;
export const now = performance.now.bind(performance);
const enqueue = queueMicrotask.bind(globalThis);
const InputEventClass = globalThis.UIEvent;

/** @type {Set<Task>} */
export const openTasks = new Set();
/** The task whose events an object fires, as an `XMLHttpRequest` does. @type {WeakMap<object, Task>} */
export const taskOfTarget = new WeakMap();
/** By signature. @type {Map<string, {task: Task, at: number, action: number}>} */
const lastEnded = new Map();

export const progress = {
  /** The number of the latest action. */
  action: LOAD,
  /** Rises whenever something that is not background starts or ends. */
  changes: 0,
  changedAt: now(),
  requestsSent: 0,
};

/** The origin of the task whose callback is running, if one is. @type {number | null} */
let runningOrigin = null;
let microtasksLeft = 0;

export function noteChange() {
  progress.changes++;
  progress.changedAt = now();
}

/** What the load began is background once an action has come. @param {Task} task */
export function isBackground({ origin }) {
  return origin === BACKGROUND || (origin === LOAD && progress.action !== LOAD);
}

/** Null when the running code cannot be traced to a task or to an input event. @returns {number | null} */
function knownOrigin() {
  const { event } = globalThis;
  if (InputEventClass && event instanceof InputEventClass) return progress.action;
  return runningOrigin ?? (event?.target && taskOfTarget.get(event.target)?.origin) ?? null;
}

/**
 * @param {Kind} kind @param {string} signature
 * @param {boolean} [mayLoop] false for work that is never background just because it repeats, as an upload's parts do
 * @returns {Task}
 */
export function createTask(kind, signature, mayLoop = true) {
  const startedAt = now();
  const origin = knownOrigin();
  const task = { kind, signature, origin: origin ?? progress.action, startedAt, rounds: 0, firstRoundAt: startedAt };
  const last = lastEnded.get(signature);
  if (!last) return task;
  const followsSoon = last.action === progress.action && startedAt - last.at < LONGEST_PAUSE_IN_A_LOOP_MS;
  const isNextRound = origin === null ? followsSoon : origin === last.task.origin;
  if (!isNextRound) return task;

  task.origin = last.task.origin;
  task.rounds = last.task.rounds + 1;
  task.firstRoundAt = last.task.firstRoundAt;
  const shortestLoop = task.origin === LOAD ? SHORTEST_LOOP_AFTER_LOAD_MS : SHORTEST_LOOP_MS;
  if (mayLoop && task.rounds >= ROUNDS_OF_A_LOOP && startedAt - task.firstRoundAt >= shortestLoop) {
    task.origin = BACKGROUND;
  }
  return task;
}

/** @param {Task} task */
export function openTask(task) {
  // Work that never ends must not fill the page's memory.
  if (openTasks.size >= MOST_REMEMBERED) openTasks.delete(/** @type {Task} */ (openTasks.values().next().value));
  openTasks.add(task);
  if (!isBackground(task) || task.isDoubtful) noteChange();
}

/** For a task that was called off, and so is no round of a loop. @param {Task} task */
export function dropTask(task) {
  if (openTasks.delete(task) && (!isBackground(task) || task.isDoubtful)) noteChange();
}

/** @param {Task} task */
export function endTask(task) {
  dropTask(task);
  if (lastEnded.size >= MOST_REMEMBERED) lastEnded.clear();
  lastEnded.set(task.signature, { task, at: now(), action: progress.action });
}

/** Gives the task's origin to whatever starts before the browser's next task. @param {Task} task */
export function continueFrom(task) {
  const isCounting = microtasksLeft > 0;
  runningOrigin = task.origin;
  microtasksLeft = MICROTASKS_FOLLOWED;
  if (!isCounting) enqueue(countDown);
}

function countDown() {
  if (--microtasksLeft > 0) enqueue(countDown);
  else runningOrigin = null;
}

/**
 * Puts `call` in front of a method, if this kind of global has it. The method keeps its name and its length.
 * @param {any} owner @param {string} name @param {(method: Function, receiver: any, args: any[]) => unknown} call
 */
export function wrap(owner, name, call) {
  if (typeof owner?.[name] === "function") owner[name] = new Proxy(owner[name], { apply: call });
}

const { then } = Promise.prototype;

/**
 * Keeps the task open until the promise settles. The page gets a new promise, so that a rejection which it does not
 * handle is still reported.
 * @param {Task} task @param {Promise<any>} promise @param {(value: any) => void} [onValue]
 */
export function follow(task, promise, onValue) {
  const finish = () => {
    endTask(task);
    continueFrom(task);
  };
  const onResolved = (/** @type {unknown} */ value) => {
    onValue?.(value);
    finish();
    return value;
  };
  const onRejected = (/** @type {unknown} */ error) => {
    finish();
    throw error;
  };
  openTask(task);
  return apply(then, promise, [onResolved, onRejected]);
}
