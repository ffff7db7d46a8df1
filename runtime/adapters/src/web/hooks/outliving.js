// What outlives its page cannot be wiped for the next flow, and the browser tells of it too late or not at all.

import { apply, wrap } from "./tasks.js";

const dispatch = EventTarget.prototype.dispatchEvent;
const EventClass = Event;

/** @param {any} owner @param {string} method @param {string} news @param {(args: any[]) => unknown} [applies] */
function announce(owner, method, news, applies = () => true) {
  wrap(owner, method, (begin, receiver, args) => {
    if (applies(args)) apply(dispatch, globalThis, [new EventClass(`yam:${news}`)]);
    return apply(begin, receiver, args);
  });
}

export function announceWhatOutlives() {
  announce(globalThis.ServiceWorkerContainer?.prototype, "register", "outlives-its-page");
  announce(globalThis, "fetchLater", "outlives-its-page");
  announce(globalThis, "fetch", "keeps-a-fetch-alive", (args) => args.some((given) => given?.keepalive));
}
