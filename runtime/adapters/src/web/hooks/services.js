// Follows what the page asks of the browser's own services, which answer later: storage, cryptography, files and the like.

import { apply, continueFrom, createTask, endTask, follow, openTask, taskOfTarget, wrap } from "./tasks.js";

/** By the name of their class. */
const METHODS_THAT_GIVE_A_PROMISE = {
  Blob: "arrayBuffer bytes text",
  Cache: "add addAll delete keys match matchAll put",
  CacheStorage: "delete has keys match open",
  Clipboard: "read readText write writeText",
  CookieStore: "delete get getAll set",
  SubtleCrypto:
    "decrypt deriveBits deriveKey digest encrypt exportKey generateKey importKey sign unwrapKey verify wrapKey",
};
const FILE_READS = "readAsArrayBuffer readAsBinaryString readAsDataURL readAsText";

const listenTo = EventTarget.prototype.addEventListener;
/** @param {string} name */
const prototypeOf = (name) => /** @type {any} */ (globalThis)[name]?.prototype;

/** A service always answers, so it is awaited as a request is. @param {string} name */
const callTo = (name) => ({ ...createTask("request", name), url: `a call to the browser's ${name}` });

/** Keeps a task open until the target fires one of the events. @param {EventTarget} target @param {string} name @param {string[]} endings */
function followUntil(target, name, endings) {
  const task = callTo(name);
  taskOfTarget.set(target, task);
  openTask(task);
  const finish = () => {
    endTask(task);
    continueFrom(task);
  };
  for (const type of endings) apply(listenTo, target, [type, finish, { once: true }]);
  return target;
}

export function watchServices() {
  for (const [name, methods] of Object.entries(METHODS_THAT_GIVE_A_PROMISE)) {
    for (const method of methods.split(" ")) {
      wrap(prototypeOf(name), method, (ask, service, args) => follow(callTo(name), apply(ask, service, args)));
    }
  }
  for (const method of FILE_READS.split(" ")) {
    wrap(prototypeOf("FileReader"), method, (read, reader, args) => {
      apply(read, reader, args);
      followUntil(reader, "FileReader", ["loadend"]);
    });
  }
  wrap(prototypeOf("IDBFactory"), "open", (open, factory, args) =>
    followUntil(apply(open, factory, args), "IDBFactory", ["success", "error", "blocked"]),
  );
  wrap(prototypeOf("IDBDatabase"), "transaction", (begin, database, args) =>
    followUntil(apply(begin, database, args), "IDBDatabase", ["complete", "abort"]),
  );
}
