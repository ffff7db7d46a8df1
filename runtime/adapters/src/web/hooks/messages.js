// Follows what the page asks of workers and sockets, until they answer.

import { noteSocket } from "./pushes.js";
import { apply, construct, createTask, dropTask, endTask, isBackground, openTask, progress, wrap } from "./tasks.js";

/** @import { Kind, Task } from "./tasks.js" */

const listen = EventTarget.prototype.addEventListener;
/** The last message that each worker or socket has not answered. @type {WeakMap<object, Task>} */
const unanswered = new WeakMap();

/** @param {Event} event */
function onAnswer({ target }) {
  const task = target && unanswered.get(target);
  if (!task) return;
  unanswered.delete(target);
  endTask(task);
}

/** @param {EventTarget} peer @param {Kind} kind */
function expectAnswer(peer, kind) {
  const task = createTask(kind, kind);
  if (isBackground(task)) return;
  const earlier = unanswered.get(peer);
  if (earlier) dropTask(earlier);
  unanswered.set(peer, task);
  openTask(task);
  progress.requestsSent++;
  if (kind === "worker") workers.lastUsedBy = progress.action;
  for (const type of ["message", "error", "close"]) apply(listen, peer, [type, onAnswer]);
}

/** A worker may answer once and go on working, so the driver asks the workers themselves after such an action. */
export const workers = { lastUsedBy: -1 };

/** @param {"Worker" | "SharedWorker"} name @param {(worker: any) => void} onCreated */
function watchConstructor(name, onCreated) {
  const Original = globalThis[name];
  if (!Original) return;
  /** @type {any} */ (globalThis)[name] = new Proxy(Original, {
    construct(target, args, subclass) {
      const worker = construct(target, args, subclass);
      onCreated(worker);
      return worker;
    },
  });
}

export function watchMessages() {
  /** Other ports are left alone, since frameworks schedule their own work through them. */
  const sharedWorkerPorts = new WeakSet();
  watchConstructor("Worker", (worker) => expectAnswer(worker, "worker"));
  watchConstructor("SharedWorker", (worker) => sharedWorkerPorts.add(worker.port));
  wrap(globalThis.Worker?.prototype, "postMessage", (post, worker, args) => {
    apply(post, worker, args);
    expectAnswer(worker, "worker");
  });
  wrap(MessagePort.prototype, "postMessage", (post, port, args) => {
    apply(post, port, args);
    if (sharedWorkerPorts.has(port)) expectAnswer(port, "message");
  });
  wrap(WebSocket.prototype, "send", (send, socket, args) => {
    apply(send, socket, args);
    noteSocket();
    expectAnswer(socket, "message");
  });
}
