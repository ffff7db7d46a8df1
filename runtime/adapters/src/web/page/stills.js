// Brings a document to rest for a picture that is compared with another, and lets it go again.

import { queryAll } from "./dom.js";
import { notYet } from "./outcome.js";
import { isVisible } from "./visibility.js";

/** @type {(() => void)[]} */
let undos = [];

/** @param {Element} element */
function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom >= 0 && top <= innerHeight;
}

function hideCaret() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("* { caret-color: transparent !important }");
  document.adoptedStyleSheets.push(sheet);
  undos.push(() => (document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet)));
}

/** One that ends is shown at its end, and one that never does at its start. @param {Animation} animation */
function still(animation) {
  if (animation.playState !== "running" || !(animation.timeline instanceof DocumentTimeline)) return;
  if (Number(animation.effect?.getComputedTiming().endTime) < Infinity && animation.playbackRate !== 0) {
    return animation.finish();
  }
  animation.pause();
  animation.currentTime = 0;
  undos.push(() => animation.play());
}

export function holdStill() {
  letGo();
  if (document.fonts.status !== "loaded") throw notYet("still loading its fonts");
  const isLoading = (/** @type {Element} */ image) =>
    image instanceof HTMLImageElement && !image.complete && isInView(image) && (isVisible(image) || !image.width);
  if (queryAll("img").some(isLoading)) throw notYet("still loading an image");
  hideCaret();
  const roots = new Set([document, ...queryAll(":host > *").map((element) => element.getRootNode())]);
  for (const root of roots)
    if (root instanceof Document || root instanceof ShadowRoot) root.getAnimations().forEach(still);
}

export function letGo() {
  undos.forEach((undo) => undo());
  undos = [];
}
