// Whether anything in the page could still change it by itself. The driver knows of requests, sockets and workers.

import { isAnyTimerDueWithin } from "./clock.js";
import { apply, construct, now, openTasks, progress, wrap } from "./tasks.js";

/** Work that no hook sees, such as compiling a module, has this long to show itself. */
const SHORTEST_REST_MS = 400;
/** Each brings news at a time that cannot be foreseen. */
const LISTENERS = ["RTCPeerConnection", "WebTransport"];

let mayBeWoken = false;

export function watchWakers() {
  for (const name of LISTENERS) {
    const scope = /** @type {any} */ (globalThis);
    if (!scope[name]) continue;
    scope[name] = new Proxy(scope[name], {
      construct(target, args, subclass) {
        mayBeWoken = true;
        return construct(target, args, subclass);
      },
    });
  }
  /** @param {any} owner @param {string} name @param {(args: any[]) => unknown} isUnfollowed */
  const watch = (owner, name, isUnfollowed) =>
    wrap(owner, name, (method, receiver, args) => {
      mayBeWoken ||= Boolean(isUnfollowed(args));
      return apply(method, receiver, args);
    });
  watch(globalThis.Scheduler?.prototype, "postTask", (args) => args[1]?.delay);
  watch(AbortSignal, "timeout", () => true);
}

/** A timer that is given text in place of a function is not followed. */
export function noteUnfollowedTimer() {
  mayBeWoken = true;
}

/** @param {number} spanMs */
export function isDormantFor(spanMs) {
  const isPlaying = (/** @type {HTMLMediaElement} */ media) => !media.paused;
  return (
    !mayBeWoken &&
    openTasks.size === 0 &&
    now() - progress.changedAt >= SHORTEST_REST_MS &&
    !isAnyTimerDueWithin(spanMs) &&
    document.readyState === "complete" &&
    !document.querySelector("meta[http-equiv=refresh i]") &&
    !document.getAnimations().some(({ playState }) => playState === "running") &&
    ![...document.querySelectorAll("video"), ...document.querySelectorAll("audio")].some(isPlaying)
  );
}
