// What the driver can ask of a document. It runs in an isolated world, which the page can neither see nor change.

import { readyAxe, violations } from "./accessibility.js";
import {
  aim,
  dropPoint,
  ensureUsable,
  pointToReveal,
  scrollTo,
  scrollToIfOutOfView,
  shownArea,
  through,
} from "./aim.js";
import { shownBoxes } from "./boxes.js";
import { scrollersOfUndrawnColumns } from "./columns.js";
import { copy, sheetAt } from "./copy.js";
import { adoptClosedRoot, encloses, focused, textNodes } from "./dom.js";
import { isDragTaken, watchDrag } from "./drops.js";
import { isCodeEditor, paste } from "./editors.js";
import { choose, fileInput, focus, readyForTyping, selectContent, submit } from "./fields.js";
import { frameName, onlyFrameNamed } from "./frames.js";
import { guard, guardAround, insertText, installGuard, standDown, typingProgress } from "./guard.js";
import { elementOf, handleOf, startHandles } from "./handles.js";
import { listsOfUndrawnRows, mainScroller } from "./lists.js";
import { locate } from "./locate.js";
import { Refusal, notYet } from "./outcome.js";
import { attend } from "./person.js";
import { read } from "./read.js";
import { CONTROL_ROLES, looksClickable, roleOf } from "./roles.js";
import { splitRows } from "./rows.js";
import { scrollInside } from "./scrolling.js";
import { secretBoxes } from "./secrets.js";
import { selectText } from "./selection.js";
import { possibleHosts, watchClosedRoots } from "./shadows.js";
import { standIn } from "./standins.js";
import { isTextField, valueOf } from "./states.js";
import { survey } from "./stillness.js";
import { holdStill, letGo } from "./stills.js";
import { startSweep, sweepOn } from "./sweep.js";
import { collapse, spellings } from "./text.js";
import { watchTitles } from "./titles.js";
import { tree } from "./tree.js";
import { Typing } from "./typing.js";
import { watchInput } from "./unfinished.js";
import { watchViews } from "./views.js";
import { isVisible, setFrameHidden, sightOfText } from "./visibility.js";
import { change, loaded, quiet } from "./watch.js";

/** From this size on, a look that runs out of time is put down to the page's size. */
const LARGE_PAGE = 20_000;
const WHOLE_PAGE_LOOKS = ["locate", "tree", "drawnTree", "pageText"];

/** @param {Element} element */
function corner(element) {
  const { x, y } = standIn(element).getBoundingClientRect();
  return { x, y };
}

/** No handle stands for the whole page. @param {number | null} handle */
const rootOf = (handle) => (handle === null ? null : elementOf(handle));

/** These wait until the document has loaded, and end the guard of the last action. */
const LOOKS = {
  locate,
  /** @param {number} handle @param {{x: number, y: number}} point @param {number} token */
  async through(handle, point, token) {
    const outer = await through(elementOf(handle), point);
    if (token) guardAround(elementOf(handle), token);
    return outer;
  },
  page: () => ({ url: location.href, title: document.title }),
  pageText: () => (document.body ? spellings(document.body, true) : []),
  reveal: (/** @type {number} */ handle) => scrollToIfOutOfView(elementOf(handle)),
  /** Scrolls to text that may only fade in once it is in view. @param {string} wanted */
  revealText(wanted) {
    for (const [text, holder] of textNodes(document.documentElement)) {
      if (collapse(text.data).includes(wanted) && sightOfText(text, holder) === "transparent") {
        return scrollToIfOutOfView(holder);
      }
    }
  },
  /** @param {number | null} root @param {boolean} withColumns */
  partlyDrawn: (root, withColumns) => {
    const element = rootOf(root);
    const lists = listsOfUndrawnRows(element).map(({ box }) => box);
    return [...lists, ...(withColumns ? scrollersOfUndrawnColumns(element) : [])].map(handleOf);
  },
  /** @param {boolean} onlyPartlyDrawn @param {number | null} root */
  startSweep: (onlyPartlyDrawn, root) => startSweep(onlyPartlyDrawn, rootOf(root)),
  sweepOn,
  frameName: (/** @type {number} */ handle) => frameName(elementOf(handle)),
  /** @param {string} name */
  frameNamed(name) {
    const frame = onlyFrameNamed(name);
    return frame && handleOf(frame);
  },
  /** @param {number} handle */
  invitesClick(handle) {
    const element = elementOf(handle);
    return CONTROL_ROLES.has(roleOf(element)) || looksClickable(element);
  },
  violations: (/** @type {number | null} */ root) => violations(rootOf(root)),
  arrived: () => survey(),
  changed: change,
  quiet,
  /** @param {number | null} root @param {Parameters<typeof tree>[1]} choice */
  tree: (root, choice) => tree(rootOf(root), choice),
  /** @param {Parameters<typeof tree>[1]} choice @param {number | null} mostAlike */
  drawnTree: (choice, mostAlike) => tree(null, choice, { isDrawn: true, mostAlike: mostAlike ?? Infinity }),
  /** @param {number} handle @param {Parameters<typeof read>[1]} probe */
  read: (handle, probe) => read(elementOf(handle), probe),
  /** @param {number[]} handles @param {Parameters<typeof read>[1]} probe */
  readAll: (handles, probe) => {
    const partsOf = splitRows();
    return handles.map((handle) => read(elementOf(handle), probe, partsOf));
  },
  shownBoxes: (/** @type {number[]} */ handles) => shownBoxes(handles.map(elementOf)),
  /** @param {number} handle @param {Parameters<typeof aim>[1]} needs @param {number} token */
  async aim(handle, needs, token) {
    const element = elementOf(handle);
    const revealing = pointToReveal(element);
    if (revealing) return { point: revealing, isTransparent: true };
    const point = await aim(element, needs);
    const holder = focused();
    if (token) guard(element, "pointer", token);
    // Leaving a field can show or hide a message, and so move the element between press and release.
    return { point, corner: holder && isTextField(holder) && !encloses(element, holder) ? corner(element) : null };
  },
  /** @param {number} handle @param {number} token */
  focus(handle, token) {
    focus(elementOf(handle));
    guard(elementOf(handle), "key", token);
  },
  /** @param {number} handle @param {string} text @param {number} token */
  startTyping(handle, text, token) {
    const field = readyForTyping(elementOf(handle), text);
    if (!field) return null;
    survey();
    const isEditor = isCodeEditor(field);
    const holds = isEditor ? (valueOf(field) ?? "") : selectContent(field);
    guard(field, "text", token, new Typing(field, text, !isEditor && holds !== ""));
    return { field: handleOf(field), holds, isEditor };
  },
  /** @param {number} handle @param {Parameters<typeof choose>[1]} choice @param {boolean} selected */
  choose: (handle, choice, selected) => choose(elementOf(handle), choice, selected),
  submit: (/** @type {number} */ handle) => submit(elementOf(handle)),
  /** @param {number} handle @param {number} count */
  fileInput(handle, count) {
    const input = fileInput(elementOf(handle), count);
    return input && handleOf(input);
  },
  /** @param {number} handle */
  scrollIntoView(handle) {
    ensureUsable(elementOf(handle), false);
    scrollTo(elementOf(handle), "center");
  },
  /** @param {number} handle @param {boolean} toBottom */
  scrollInside(handle, toBottom) {
    ensureUsable(elementOf(handle), false);
    scrollInside(elementOf(handle), toBottom);
  },
  /** @param {number} handle @param {string[]} ends */
  selectText(handle, ends) {
    ensureUsable(elementOf(handle), false);
    scrollToIfOutOfView(elementOf(handle));
    selectText(elementOf(handle), ends);
  },
  requireFocus() {
    if (!focused() || (focused() === document.body && !document.body.isContentEditable)) throw notYet("missing");
  },
  /** @param {boolean} toBottom */
  scrollPage(toBottom) {
    const scroller = mainScroller();
    scroller?.scrollTo({ top: toBottom ? scroller.scrollHeight : 0, behavior: "instant" });
  },
};

/** These answer at once, in the middle of an action or of a page that never loads. */
const GLANCES = {
  secretBoxes,
  copy,
  sheetAt,
  holdStill,
  letGo,
  readyAxe,
  /** @param {Parameters<typeof attend>[0]} prompt */
  attend(prompt) {
    standDown();
    attend(prompt);
  },
  verdict: () => ({ verdict: standDown() }),
  typingProgress,
  /** @param {number} handle @param {string} text */
  paste: (handle, text) => paste(elementOf(handle), text),
  value: (/** @type {number} */ handle) => valueOf(elementOf(handle)),
  isVisible: (/** @type {number} */ handle) => isVisible(elementOf(handle)),
  watchDrag,
  isDragTaken,
  corner: (/** @type {number} */ handle) => corner(elementOf(handle)),
  dropPoint: (/** @type {number} */ handle) => dropPoint(elementOf(handle)),
  selectContent: (/** @type {number} */ handle) => selectContent(elementOf(handle)),
  nextTask: () => new Promise((resolve) => setTimeout(resolve)),
  nextFrame: () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 10))),
  viewport: () => ({ x: scrollX, y: scrollY, shown: shownArea() }),
  pageSize: () => [document.documentElement.scrollWidth, document.documentElement.scrollHeight],
  storage: () =>
    [localStorage, sessionStorage].map((storage) =>
      Object.keys(storage).map((name) => ({ name, value: storage.getItem(name) })),
    ),
  /** @param {{name: string, value: string}[][]} stores */
  restore: (...stores) =>
    [localStorage, sessionStorage].forEach((storage, index) =>
      stores[index].forEach(({ name, value }) => storage.setItem(name, value)),
    ),
};

/** Half an emoji comes out as a lone escape, which is not valid UTF-8 on the other side. @param {unknown} outcome */
const written = (outcome) =>
  JSON.stringify(outcome).replace(/\\(?:\\|(ud[89a-f]..))/g, (escape, lone) => (lone ? "\ufffd" : escape));
/** @param {unknown} answer */
const answered = (answer) => written({ ok: answer ?? null });
/** @param {unknown} error */
const refused = (error) =>
  written(error instanceof Refusal ? error.fault : { failed: ["unknown", `the page could not be read: ${error}`] });

function reportIfLarge() {
  const elements = document.all.length;
  if (elements >= LARGE_PAGE) globalThis.yamReport?.(JSON.stringify({ elements }));
}

/**
 * Answers without a promise where it can, which is quicker.
 * @param {number} serial the document's own number @param {string} method @param {unknown[] | null} args
 * @param {boolean} isInHiddenFrame
 * @returns {string | Promise<string>}
 */
function call(serial, method, args, isInHiddenFrame) {
  startHandles(serial);
  const isGlance = method in GLANCES;
  const methods = /** @type {Record<string, (...args: unknown[]) => unknown>} */ (
    /** @type {unknown} */ (isGlance ? GLANCES : LOOKS)
  );
  const run = () => {
    if (!isGlance) standDown();
    setFrameHidden(isInHiddenFrame);
    if (WHOLE_PAGE_LOOKS.includes(method)) reportIfLarge();
    return methods[method](...(args ?? []));
  };
  try {
    const answer = (isGlance ? undefined : loaded())?.then(run) ?? run();
    return answer instanceof Promise ? answer.then(answered, refused) : answered(answer);
  } catch (error) {
    return refused(error);
  }
}

if (!globalThis.yam) {
  globalThis.yam = { call, elementOf, handleOf, possibleHosts, adoptClosedRoot, insertText, standDown };
  watchTitles();
  installGuard();
  watchClosedRoots();
  watchViews();
  watchInput();
  for (const news of ["outlives-its-page", "keeps-a-fetch-alive"]) {
    addEventListener(`yam:${news}`, () => globalThis.yamReport?.(JSON.stringify(news)), true);
  }
}
