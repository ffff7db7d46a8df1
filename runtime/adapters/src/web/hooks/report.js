// Tells the driver what is still going on, once the page has drawn what has ended.

import { workers } from "./messages.js";
import { showsWorkUnderWay } from "./pushes.js";
import { LOAD, apply, isBackground, now, openTasks, progress } from "./tasks.js";

/**
 * @typedef {{kind: string, cause: "load" | "lastAction" | "earlier", ageMs: number, method?: string, url?: string}} Open
 */

/** A frame that is out of view is not drawn, and a page that is always busy is never idle. */
const LONGEST_TURN_MS = 100;
const LONGEST_AWAITED_ANIMATION_MS = 1000;
/** A longer animation is awaited until it is this far in, so that what it fades in can be seen. */
const START_OF_AN_ANIMATION_MS = 150;
/** Animations that go on later than this after the last change are the page's own life. */
const LATEST_ANIMATION_MS = 1500;
/** A longer pause after a press is for decoration, such as a ripple, and not before new content. */
const LONGEST_PAUSE_AFTER_A_PRESS_MS = 400;
const LONGEST_DEBOUNCE_MS = 1000;
/** A worker or a socket need not answer at all. */
const SLOWEST_MESSAGE_MS = 1000;
const SHOWS_OR_HIDES =
  /opacity|visibility|display|transform|translate|scale|clip|height|width|left|right|top|bottom|rows/i;

const PromiseClass = Promise;
const { keys } = Object;
const setTimer = setTimeout.bind(globalThis);
const requestFrame = globalThis.document && requestAnimationFrame.bind(globalThis);
const postTask = globalThis.scheduler?.postTask.bind(scheduler);
const getAnimations = globalThis.Document?.prototype.getAnimations;
/** No timer ever fires in a frame whose sandbox forbids scripts, and nothing there needs time to draw. */
export const runsScripts = !globalThis.matchMedia?.("(scripting: none)").matches;

/** How many changes there had been when the page was last given time to draw. */
let drawnChanges = -1;

/** Lets the page draw a frame, and run the work that it has queued. @returns {Promise<void>} */
function letPageDraw() {
  return new PromiseClass((resolve) => {
    const whenIdle = () => setTimer(() => (postTask ? postTask(resolve, { priority: "background" }) : resolve()));
    setTimer(resolve, LONGEST_TURN_MS);
    if (requestFrame) requestFrame(whenIdle);
    else whenIdle();
  });
}

/** Whether it is about to bring content into sight or take it away. @param {Animation} animation */
function isRevealing({ effect, playState, currentTime }) {
  if (playState !== "running" || !(effect instanceof KeyframeEffect) || typeof currentTime !== "number") return false;
  const { endTime, delay = 0 } = effect.getComputedTiming();
  const endsSoon = Number(endTime) - currentTime < LONGEST_AWAITED_ANIMATION_MS;
  const isStarting = Number(endTime) < Infinity && currentTime < delay + START_OF_AN_ANIMATION_MS;
  if (!endsSoon && !(isStarting && delay < LONGEST_AWAITED_ANIMATION_MS)) return false;
  if (effect.pseudoElement || !effect.target?.textContent?.trim()) return false;
  return effect.getKeyframes().some((keyframe) => keys(keyframe).some((property) => SHOWS_OR_HIDES.test(property)));
}

/** @returns {Open[]} */
function listOpen() {
  /** @type {Open[]} */
  const open = [];
  const latest = progress.action === LOAD ? "load" : "lastAction";
  for (const task of openTasks) {
    if (isBackground(task) && !task.isDoubtful) continue;
    const cause = task.origin === progress.action ? latest : "earlier";
    open.push({ kind: task.kind, cause, ageMs: now() - task.startedAt, method: task.method, url: task.url });
  }
  if (!globalThis.document) return open;
  if (showsWorkUnderWay()) open.push({ kind: "work", cause: latest, ageMs: 0 });
  if (document.readyState === "loading") open.push({ kind: "frame", cause: "load", ageMs: now(), url: location.href });
  if (now() - progress.changedAt < LATEST_ANIMATION_MS && apply(getAnimations, document, []).some(isRevealing)) {
    open.push({ kind: "timer", cause: latest, ageMs: 0 });
  }
  return open;
}

/** @param {boolean} mustDraw something has ended that this script cannot see, such as a frame's load */
export async function report(mustDraw) {
  if (mustDraw || drawnChanges !== progress.changes) {
    drawnChanges = progress.changes;
    if (runsScripts) await letPageDraw();
  }
  return {
    tasks: listOpen(),
    isSettling: drawnChanges !== progress.changes,
    requestsSent: progress.requestsSent,
    usesWorkers: workers.lastUsedBy === progress.action,
  };
}

/** Whether the last action still waits for an answer, or for a pause no longer than this. @param {number} longestPauseMs */
function isUnfinished(longestPauseMs) {
  if (progress.action === LOAD) return false;
  for (const { origin, kind, pauseMs = Infinity, startedAt } of openTasks) {
    if (origin !== progress.action) continue;
    if (kind === "request") return true;
    if (kind === "timer" ? pauseMs <= longestPauseMs : now() - startedAt < SLOWEST_MESSAGE_MS) return true;
  }
  return false;
}

/** The page script asks this each time that it finds an element, which costs the driver no trip of its own. */
export function answerAboutUnfinishedWork() {
  const questions = {
    "is-typing-unfinished": LONGEST_DEBOUNCE_MS,
    "is-action-unfinished": LONGEST_PAUSE_AFTER_A_PRESS_MS,
    "is-action-unanswered": 0,
  };
  for (const [name, longestPauseMs] of Object.entries(questions)) {
    addEventListener(`yam:${name}`, (question) => isUnfinished(longestPauseMs) && question.preventDefault(), true);
  }
}
