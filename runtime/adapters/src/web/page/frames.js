// Finds a frame again when the page has thrown it away and made another in its place.

import { queryAll } from "./dom.js";
import { nameOf } from "./names.js";
import { isVisible } from "./visibility.js";

/** What a frame is known by, or nothing. @param {Element} frame */
export const frameName = (frame) => nameOf(frame) || frame.getAttribute("name") || frame.id;

/** @param {string} name @returns {Element | undefined} */
export function onlyFrameNamed(name) {
  const frames = queryAll("iframe, frame").filter((frame) => frameName(frame) === name && isVisible(frame));
  return name && frames.length === 1 ? frames[0] : undefined;
}
