// Numbers that stand for elements outside the page. Each document has a range of its own, so a handle from an
// earlier document never names an element of a later one.

import { stale } from "./outcome.js";

const HANDLES_PER_DOCUMENT = 2 ** 28;

/** @type {WeakMap<Element, number>} */
const handles = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elements = new Map();
let lastHandle = 0;
let sweepAt = 1024;

/** @param {number} serial */
export function startHandles(serial) {
  lastHandle ||= serial * HANDLES_PER_DOCUMENT;
}

/** @param {Element} element @returns {number} */
export function handleOf(element) {
  const known = handles.get(element);
  if (known) return known;
  if (elements.size >= sweepAt) {
    for (const [handle, reference] of elements) if (!reference.deref()) elements.delete(handle);
    sweepAt = Math.max(1024, elements.size * 8);
  }
  handles.set(element, ++lastHandle);
  elements.set(lastHandle, new WeakRef(element));
  return lastHandle;
}

/** @param {number} handle @returns {Element} */
export function elementOf(handle) {
  const element = elements.get(handle)?.deref();
  if (!element?.isConnected) throw stale();
  return element;
}
