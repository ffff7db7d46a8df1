// BiDi sends a call to whichever document a frame has by then. Each world gets a number, so that a call can tell.

const KEY = Symbol.for("yam.document");

/** Runs `start` only once in a world. A popup keeps the world of its first, blank document. @param {() => void} start @returns {number} */
export function numberThisWorld(start) {
  if (!Object.hasOwn(globalThis, KEY)) {
    Object.defineProperty(globalThis, KEY, { value: Math.floor(Math.random() * 2 ** 48) });
    start();
  }
  return /** @type {any} */ (globalThis)[KEY];
}
