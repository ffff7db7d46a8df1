// Starts the hooks, and tells the driver of the sockets and workers that BiDi does not report.

import { numberThisWorld } from "./start.js";

/** @typedef {(news: unknown) => void} Tell */

// The page may replace any built-in later, so these are taken first.
const { apply, construct } = Reflect;
const { stringify } = JSON;
const listen = EventTarget.prototype.addEventListener;

/** @param {string} name @param {(made: any) => void} onMade */
function watchConstructor(name, onMade) {
  const scope = /** @type {any} */ (globalThis);
  if (!scope[name]) return;
  scope[name] = new Proxy(scope[name], {
    construct(target, args, subclass) {
      const made = construct(target, args, subclass);
      onMade(made);
      return made;
    },
  });
}

/** @param {Tell} tell */
function watchSockets(tell) {
  const world = Math.random();
  let count = 0;
  WebSocket.prototype.send = new Proxy(WebSocket.prototype.send, {
    apply(send, socket, args) {
      apply(send, socket, args);
      tell("socketMessageSent");
    },
  });
  watchConstructor("WebSocket", (socket) => {
    const id = `socket ${world} ${++count}`;
    tell({ socketOpened: id });
    apply(listen, socket, ["close", () => tell({ socketClosed: id })]);
  });
}

/** @param {Tell} tell */
function watchWorkers(tell) {
  const tellOfHidden = () => ["workerStarted", "hiddenWorkerStarted"].forEach((news) => tell(news));
  watchConstructor("Worker", () => tell("workerStarted"));
  watchConstructor("SharedWorker", tellOfHidden);
  const container = globalThis.ServiceWorkerContainer?.prototype;
  if (!container) return;
  container.register = new Proxy(container.register, {
    apply(register, receiver, args) {
      tellOfHidden();
      return apply(register, receiver, args);
    },
  });
}

/** @param {(json: string) => void} send @param {unknown} _report @param {() => void} startHooks */
export function start(send, _report, startHooks) {
  /** @type {Tell} */
  const tell = (news) => send(stringify(news));
  const number = numberThisWorld(() => {
    startHooks();
    watchSockets(tell);
    watchWorkers(tell);
  });
  tell({ hooksStarted: number });
}
