// Whether an element is at rest. That takes the same box two frames apart, and the first look is taken early where
// it can be, so that most clicks wait for no frame at all.

import { encloses } from "./dom.js";

/** An animation may spend its first frame where it started. */
const FRAMES_OF_EVIDENCE = 2;
/** A frame that is out of view is not drawn, and would otherwise never answer. */
const SLOWEST_FRAME_MS = 250;
const CONTROLS_SURVEYED = 300;
const ONLY_PAINTS =
  /^(offset|easing|composite|computedOffset|opacity|fill|stroke|filter|backdropFilter|visibility)$|[cC]olor|Shadow|^background|^outline|Radius/;

/** @type {WeakMap<Element, {box: string, frame: number, era: number}>} */
const sightings = new WeakMap();
let frame = 0;
let lastFrameWanted = 0;
/** Rises with each press, which may set anything moving. */
let era = 0;
/** @type {Promise<void> | null} */
let ticking = null;

/** Counts frames for as long as some evidence needs them. */
function tick() {
  ticking ??= new Promise((resolve) => {
    const finish = () => {
      cancelAnimationFrame(request);
      clearTimeout(timer);
      ticking = null;
      if (++frame < lastFrameWanted) void tick();
      resolve();
    };
    // The page's own callbacks for this frame may come after this one, so the count moves in a later task.
    const request = requestAnimationFrame(() => void scheduler.postTask(finish, { priority: "user-blocking" }));
    const timer = setTimeout(finish, SLOWEST_FRAME_MS);
  });
  return ticking;
}

/** Notes where the element is, and gives the frame since which it has been there. @param {Element} element */
function sight(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const box = `${x} ${y} ${width} ${height}`;
  const earlier = sightings.get(element);
  if (earlier?.box === box && earlier.era >= era) return earlier;
  const sighting = { box, frame, era };
  sightings.set(element, sighting);
  lastFrameWanted = frame + FRAMES_OF_EVIDENCE;
  void tick();
  return sighting;
}

let surveyedEra = -1;

/** Takes the first look at the controls that later steps may press. */
export function survey() {
  if (surveyedEra === era) return;
  surveyedEra = era;
  const controls = document.querySelectorAll("button,a,input,select,summary,[role]");
  for (let index = 0; index < Math.min(controls.length, CONTROLS_SURVEYED); index++) sight(controls[index]);
}

/** What was seen before a press no longer counts, except of the element that was pressed. @param {Element} element */
export function notePress(element) {
  const own = sightings.get(element);
  era++;
  if (own) own.era = Infinity;
}

/** @param {Element} element */
function isAnimated(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return [...new Set([document, root])]
    .flatMap((scope) => scope.getAnimations())
    .some(({ playState, effect, timeline }) => {
      if (
        playState !== "running" ||
        timeline !== document.timeline ||
        !(effect instanceof KeyframeEffect) ||
        !effect.target ||
        effect.pseudoElement
      )
        return false;
      const moves = effect
        .getKeyframes()
        .some((keyframe) => Object.keys(keyframe).some((property) => !ONLY_PAINTS.test(property)));
      return moves && effect.getTiming().iterations !== Infinity && encloses(effect.target, element);
    });
}

/** Without waiting. @param {Element} element */
export function isKnownAtRest(element) {
  return frame - sight(element).frame >= FRAMES_OF_EVIDENCE && !isAnimated(element);
}

/** Waits for the evidence that is missing. @param {Element} element @returns {Promise<boolean>} */
export async function comesToRest(element) {
  const first = sight(element);
  while (frame - first.frame < FRAMES_OF_EVIDENCE) await tick();
  return sight(element) === first && !isAnimated(element);
}
