// Waiting on the page's own events.

import { roots } from "./dom.js";

/** How long a parsed document's images and late scripts are waited for. */
const LOAD_GRACE_MS = 2000;
/** Style, layout and timers announce nothing, so no wait lasts longer than this. */
const POLL_MS = 50;
const OBSERVED = { subtree: true, childList: true, attributes: true, characterData: true };

/** Resolves once the page has set itself up. @returns {Promise<void> | undefined} */
export function loaded() {
  if (document.readyState === "complete") return;
  const timing = /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0]);
  const graceLeft = () => LOAD_GRACE_MS - (performance.now() - (timing?.domContentLoadedEventEnd || performance.now()));
  if (graceLeft() <= 0) return;
  return new Promise((resolve) => {
    // The page's own load handlers run in the task that changes the state, and so before this later one.
    document.addEventListener(
      "readystatechange",
      () => document.readyState === "complete" && scheduler.postTask(resolve),
    );
    document.addEventListener("DOMContentLoaded", () => setTimeout(resolve, LOAD_GRACE_MS));
    if (timing?.domContentLoadedEventEnd) setTimeout(resolve, graceLeft());
  });
}

/** Says whether the page changed within the time. @param {number} [limit] @returns {Promise<boolean>} */
export function mutation(limit = POLL_MS) {
  return new Promise((resolve) => {
    const finish = (/** @type {boolean} */ changed) => {
      observer.disconnect();
      clearTimeout(timer);
      resolve(changed);
    };
    const observer = new MutationObserver(() => finish(true));
    const timer = setTimeout(() => finish(false), limit);
    for (const root of roots()) observer.observe(root, OBSERVED);
  });
}

/** Waits for a change, and then lets the page finish it. A look in between would only slow it down. */
export async function change() {
  const hasChanged = await mutation();
  if (!hasChanged) return false;
  await new Promise((resolve) => {
    setTimeout(resolve, POLL_MS);
    void scheduler.postTask(() => resolve(undefined), { priority: "background" });
  });
  return true;
}

/** Waits until nothing has changed for `span`, or `limit` is up. @param {number} span @param {number} limit */
export async function quiet(span, limit) {
  const end = performance.now() + limit;
  while ((await mutation(span)) && performance.now() < end) await new Promise((resolve) => setTimeout(resolve, 10));
}
