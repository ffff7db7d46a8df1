// Starts the page script, and tells the driver of what BiDi reports late or not at all.

import { numberThisWorld } from "./start.js";

/** @typedef {(news: unknown) => void} Tell */

/** @param {Tell} tell */
function watchNavigations(tell) {
  let hasAskedToLeave = false;
  globalThis.navigation?.addEventListener("navigate", ({ navigationType, destination }) => {
    hasAskedToLeave = navigationType !== "traverse" && !destination.sameDocument;
  });
  // The page may yet cancel or take over a navigation that it has asked for, but not once this has fired.
  addEventListener("beforeunload", () => hasAskedToLeave && tell("leaving"));
  globalThis.navigation?.addEventListener("currententrychange", () => {
    hasAskedToLeave = false;
    tell({ movedTo: location.href });
  });
  // This keeps the page out of the back-forward cache, from which it would return without Yam's scripts.
  addEventListener("unload", () => {});
}

/** @param {Tell} tell */
function watchDrags(tell) {
  addEventListener("dragstart", (event) => setTimeout(() => event.defaultPrevented || tell("dragStarted")), true);
}

/** @param {(json: string) => void} send @param {(json: string) => void} report @param {() => void} startPageScript */
export function start(send, report, startPageScript) {
  /** @type {Tell} */
  const tell = (news) => send(JSON.stringify(news));
  const number = numberThisWorld(() => {
    globalThis.yamReport = report;
    startPageScript();
    watchNavigations(tell);
    watchDrags(tell);
  });
  tell({ pageScriptStarted: number });
}
