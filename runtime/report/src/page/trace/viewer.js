// The trace viewer: a flow's steps on a timeline, and the page as it was at each.

import { details, duration, hasFailed, markup, part } from "./details.js";
import { openTrace } from "./packed.js";
import { rebuild } from "./rebuild.js";

/** @import { Step, Trace, View } from "./types.js" */
/** @import { Files } from "./packed.js" */

const MARKS = new Map(Object.entries({ passed: "✓", failed: "✗", skipped: "–", healed: "≈" }));
const OUTLINE = { outline: "3px solid #e81e8c", outlineOffset: "2px" };

const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("trace"));
const [title, list, screen, moment, address, panel] = ["h2", "ol", ".screen", ".moment", ".address code", "aside"].map(
  (selector) => /** @type {HTMLElement} */ (dialog.querySelector(selector)),
);

/** @type {{trace: Trace, files: Files, place: number} | null} */
let shown = null;
/** @type {Animation | null} */
let outline = null;

/** An animation leaves the element's own markup as it was. @param {Node | undefined} node */
function mark(node) {
  outline?.cancel();
  const isElement = node?.nodeType === Node.ELEMENT_NODE;
  outline = isElement ? /** @type {Element} */ (node).animate([OUTLINE, OUTLINE], { fill: "forwards" }) : null;
}

function fit() {
  const frame = screen.querySelector("iframe");
  if (frame)
    frame.style.scale = String(Math.min(1, screen.clientWidth / +frame.width, screen.clientHeight / +frame.height));
}

/** A click shows an element's markup, and does nothing else. @param {Node[][]} frames @param {View} view @param {Trace} trace */
function makeInspectable(frames, view, trace) {
  frames.forEach((nodes, place) => {
    nodes[0]?.ownerDocument?.addEventListener("keydown", onKey);
    nodes[0]?.ownerDocument?.addEventListener("click", (event) => {
      event.preventDefault();
      const [target] = /** @type {Node[]} */ (event.composedPath());
      mark(target);
      panel
        .querySelector(".markup")
        ?.replaceWith(markup(trace.documents[view.frames[place].document].nodes[nodes.indexOf(target)]));
    });
  });
}

/** @param {Step} step @param {Trace} trace @param {Files} files */
function showPage({ view }, trace, files) {
  const page = view && trace.documents[view.frames[0]?.document];
  moment.textContent = !page ? "" : view.isBefore ? "Before the action" : "After the step";
  address.textContent = page ? page.url + (page.isCut ? "  (only the start of this page was kept)" : "") : "";
  if (!page?.nodes.length) return screen.replaceChildren(part("p", "faint", "No page was kept for this step."));
  const frame = Object.assign(document.createElement("iframe"), {
    title: "Copied page",
    width: page.size[0],
    height: page.size[1],
  });
  frame.setAttribute("sandbox", "allow-same-origin");
  screen.replaceChildren(frame);
  fit();
  const frames = rebuild(frame, /** @type {View} */ (view), trace, files);
  if (!view) return;
  makeInspectable(frames, view, trace);
  const element = view.element && /** @type {Element | undefined} */ (frames[view.element.frame]?.[view.element.node]);
  mark(element);
  element?.scrollIntoView({ block: "nearest", behavior: "instant" });
  /** @type {HTMLElement | null} */ (list.querySelector("[aria-current]"))?.focus();
}

/** @param {number} place */
function choose(place) {
  const step = shown?.trace.steps[place];
  if (!shown || !step) return;
  const { trace, files } = Object.assign(shown, { place });
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const button = list.querySelectorAll("button")[place];
  button.setAttribute("aria-current", "step");
  button.focus();
  const { element, frames = [] } = step.view ?? {};
  const node = element && trace.documents[frames[element.frame]?.document]?.nodes[element.node];
  panel.replaceChildren(...details(step, node, trace.notes));
  showPage(step, trace, files);
}

/** @param {Step} step @param {number} place @param {Step[]} steps @returns {HTMLElement} */
function listed(step, place, steps) {
  const [first, last] = [Date.parse(steps[0].startedAt), Date.parse(steps[steps.length - 1].endedAt)];
  const [start, end] = [Date.parse(step.startedAt), Date.parse(step.endedAt)];
  const share = (/** @type {number} */ millis) => `${(100 * millis) / Math.max(1, last - first)}%`;
  const bar = part("i", step.status);
  Object.assign(bar.style, { marginLeft: share(start - first), width: share(end - start) });
  const troubles =
    step.requests.filter(hasFailed).length + step.console.filter(({ level }) => level === "error").length;
  const button = part(
    "button",
    step.status,
    part("span", "mark", MARKS.get(step.status) ?? ""),
    part("span", "", step.text, troubles ? part("small", "", troubles === 1 ? "1 error" : `${troubles} errors`) : ""),
    part("span", "time", duration(end - start)),
    part("span", "track", bar),
  );
  button.addEventListener("click", () => choose(place));
  return part("li", "", button);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (event.key === "Escape") dialog.close();
  if (!move || !shown) return;
  event.preventDefault();
  choose(shown.place + move);
}

document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLElement) || target.dataset.trace === undefined) return;
  const [trace, files] = await openTrace(target.dataset.trace);
  shown = { trace, files, place: 0 };
  title.textContent = trace.flow;
  list.replaceChildren(...trace.steps.map(listed));
  dialog.showModal();
  choose(Number(target.dataset.step));
});
dialog.addEventListener("keydown", onKey);
new ResizeObserver(fit).observe(screen);
