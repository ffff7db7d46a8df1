// BiDi sends a call to whichever document a frame has by then. Each world gets a number, so that a call can tell.

const KEY = Symbol.for("yam.document");

/** @returns {number | null} null if the world has one already */
export function numberThisWorld() {
  if (Object.hasOwn(globalThis, KEY)) return null;
  const value = Math.floor(Math.random() * 2 ** 48);
  Object.defineProperty(globalThis, KEY, { value });
  return value;
}
