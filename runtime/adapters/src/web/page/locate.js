// Evaluates a binding's candidates. Every text in one is compared as text; only `css` and `xpath` are selectors.

import { childrenOf, closest, descendants, elementAt, labelsOf, parentOf, queryAll, roots } from "./dom.js";
import { handleOf } from "./handles.js";
import { shapeIn } from "./looks.js";
import { isBehind, openModal } from "./modals.js";
import { labelOf, mayBeNamed, nameOf } from "./names.js";
import { CONTROL_ROLES, looksClickable, roleOf, selectorFor } from "./roles.js";
import { isPassword } from "./states.js";
import { closeness, collapse, recase, runsOf, spellings, textOf } from "./text.js";
import { unfinishedAction } from "./unfinished.js";
import { mayBeLeaving } from "./views.js";
import { isVisible, mayBeRevealed } from "./visibility.js";

/**
 * @typedef {{role?: string, css?: string, title?: string, containing?: string, column?: string, cell?: number[],
 *   headed?: boolean, nth?: number}} Container
 * @typedef {{by: string, role?: string, name?: string, value?: string, attribute?: string, exact?: boolean, nth?: number,
 *   within?: Container[]}} Candidate
 */

const MATCHES_DESCRIBED = 6;
const FEW_ELEMENTS = 200;
const PLAIN_TEXT_HOLDER = ":is(p, label, span, div, a, button, td, li, h1, h2, h3):not(select *, canvas *, video *)";

/** @param {Candidate[]} candidates */
export function locate(candidates) {
  /** @type {Map<string, Set<Element> | null>} */
  const containers = new Map();
  /** @type {Map<Element, object>} */
  const briefs = new Map();
  const matches = candidates.map((candidate) => {
    const key = JSON.stringify(candidate.within ?? []);
    if (!containers.has(key)) containers.set(key, (candidate.within ?? []).reduce(narrow, null));
    const all = matching(candidate, containers.get(key) ?? null);
    const shown = all.filter(mayBeRevealed);
    const found = counted(inFront(shown), candidate.nth);
    const described = found.slice(0, MATCHES_DESCRIBED).map((element) => {
      if (!briefs.has(element)) briefs.set(element, brief(element));
      return briefs.get(element);
    });
    return {
      count: found.length,
      found: described,
      hidden: all.length - shown.length,
      isMalformed: !all.length && isMalformed(candidate),
    };
  });
  const elements = candidates.length ? [...briefs.keys()] : null;
  return { url: location.href, matches, mayBeLeaving: mayBeLeaving(elements), unfinished: unfinishedAction(elements) };
}

/** @param {Element} element */
function brief(element) {
  const role = roleOf(element);
  const name = labelOf(element, role);
  const isDialog = (/** @type {Element} */ outer) => outer.matches("dialog, [role$=dialog]");
  return {
    handle: handleOf(element),
    tag: element.localName,
    role: role || "generic",
    name,
    password: isPassword(element),
    visible: isVisible(element),
    underDialog: !closest(element, isDialog) && isBehind(element, openModal()),
    shape: name ? undefined : shapeIn(element),
  };
}

/** What is transparent, or behind a dialog, counts only when nothing else matches. @param {Element[]} elements */
function inFront(elements) {
  if (elements.length < 2) return elements;
  const modal = openModal();
  const visible = elements.filter(isVisible);
  const front = visible.filter((element) => !isBehind(element, modal));
  return [front, visible].find((some) => some.length > 0) ?? elements;
}

/** A table's heading row is not its first row. @param {Element[]} elements @param {number | undefined} nth */
function counted(elements, nth) {
  if (nth === undefined) return elements;
  const isHeadingRow = (/** @type {Element} */ row) =>
    roleOf(row) === "row" && [...row.children].some((cell) => roleOf(cell) === "columnheader");
  const chosen = elements.filter((element) => !isHeadingRow(element)).at(nth);
  return chosen ? [chosen] : [];
}

/** @param {Element[]} elements @param {Set<Element> | null} containers */
function inside(elements, containers) {
  return containers
    ? elements.filter((element) => closest(parentOf(element), (outer) => containers.has(outer)))
    : elements;
}

/** @param {Element[]} elements */
function innermost(elements) {
  const outer = new Set();
  for (const element of elements) closest(parentOf(element), (above) => outer.has(above) || !outer.add(above));
  return elements.filter((element) => !outer.has(element));
}

/** Looks only in the container, where there is just one. @param {string} selector @param {Set<Element> | null} containers */
function queryIn(selector, containers) {
  const [only] = containers?.size === 1 && roots().length === 1 ? containers : [];
  return only ? [...only.querySelectorAll(selector)] : inside(queryAll(selector), containers);
}

/** @param {string} selector @param {Set<Element> | null} containers @returns {Element[]} */
function tryQuery(selector, containers) {
  try {
    return queryIn(selector, containers);
  } catch {
    return [];
  }
}

/** @param {Candidate} candidate */
const isMalformed = ({ by, value }) => by === "css" && !CSS.supports(`selector(:not(${value}))`);

/** @param {string} role @param {Set<Element> | null} containers */
function withRole(role, containers) {
  return queryIn(selectorFor(role), containers).filter((element) => (roleOf(element) || "generic") === role);
}

/** A quick test that rules out most elements before their rendered text is worked out. @param {string} text */
function mayHold(text) {
  const words = text.toLowerCase().split(" ");
  const hasHiddenParts = roots().length > 1;
  return (/** @type {Element} */ element) => {
    if (hasHiddenParts) return true;
    const written = (element.textContent ?? "").toLowerCase();
    const missing = words.filter((word) => !written.includes(word));
    if (!missing.length || !element.querySelector("input,textarea")) return !missing.length;
    const fields = /** @type {HTMLInputElement[]} */ ([...element.querySelectorAll("input,textarea")]);
    return missing.every((word) => fields.some((field) => field.value.toLowerCase().includes(word)));
  };
}

/** @param {Set<Element> | null} outer @param {Container} container @returns {Set<Element>} */
function narrow(outer, container) {
  const { role, css, title, containing, column, nth } = container;
  let found = role ? withRole(role, outer) : tryQuery(css ?? "*", outer);
  if (containing !== undefined) {
    const held = found
      .filter(mayHold(containing))
      .filter(isVisible)
      .map((element) => ({
        element,
        rank: namingParts(element, container).reduce((most, part) => Math.max(most, closeness(part, containing)), 0),
      }));
    const best = held.reduce((most, { rank }) => Math.max(most, rank), 1);
    found = innermost(held.filter(({ rank }) => rank === best).map(({ element }) => element));
  }
  if (column !== undefined && containing === undefined)
    found = found.filter((cell) => cell.parentElement && cellUnder(column, cell.parentElement) === cell);
  if (title !== undefined) found = found.filter((element) => hasTitle(element, title));
  // A bare `div` with that title could also be the wrapper of the whole page.
  if (title !== undefined && !role) found = innermost(found);
  return new Set(nth === undefined ? found : counted(inFront(found.filter(mayBeRevealed)), nth));
}

/** Where a row or card has its own text, and does not just mention it. @param {Element} record @param {Container} container */
function namingParts(record, { column, cell, headed }) {
  const own = cell?.[1] === record.children.length ? record.children[cell[0] - 1] : cellUnder(column, record);
  const headings = headed ? [...descendants(record)].filter((part) => roleOf(part) === "heading") : [];
  return headings.length ? headings : [own ?? record];
}

/** The row's cell under a heading, if its table has one. @param {string | undefined} heading @param {Element} row */
function cellUnder(heading, row) {
  if (heading === undefined) return undefined;
  const table = closest(row, (outer) => ["table", "grid", "treegrid"].includes(roleOf(outer)));
  const HEADINGS = "th,[role=columnheader]";
  const isHeading = (/** @type {Element | null | undefined} */ cell) => cell && roleOf(cell) === "columnheader";
  let first = table?.querySelector(HEADINGS);
  if (first && !isHeading(first)) first = [...(table?.querySelectorAll(HEADINGS) ?? [])].find(isHeading);
  const headings = [...(first?.parentElement?.children ?? [])];
  if (headings.length !== row.children.length) return undefined;
  return row.children[headings.findIndex((cell) => spellings(cell).includes(heading))];
}

/** Its name, the text that it starts with, or the heading that it follows. @param {Element} element @param {string} title */
function hasTitle(element, title) {
  const before = element.previousElementSibling;
  const followsHeading =
    before?.matches("h1,h2,h3,h4,h5,h6,[role=heading],legend,caption,summary,dt") && spellings(before).includes(title);
  const first = runsOf(element).next().value;
  return (
    followsHeading ||
    nameOf(element) === title ||
    (first && [first[0], recase(first[0], getComputedStyle(first[1]).textTransform)].includes(title))
  );
}

/** @param {Candidate} candidate @param {Set<Element> | null} containers @returns {Element[]} */
function matching({ by, role, name, value = "", attribute, exact = true }, containers) {
  const wanted = collapse(name ?? value);
  const says = (/** @type {string} */ text) =>
    exact ? text === wanted : text.toLowerCase().includes(wanted.toLowerCase());
  const isNamed = (/** @type {Element} */ element) => {
    if (exact && !mayBeNamed(element, wanted.toLowerCase())) return false;
    const own = nameOf(element);
    return says(own) || (own.toLowerCase() === wanted.toLowerCase() && spellings(element).includes(wanted));
  };
  /** @param {string} key @param {(text: string) => boolean} test */
  const withAttribute = (key, test) =>
    inside(queryAll(`[${CSS.escape(key)}]`), containers).filter((element) => test(element.getAttribute(key) ?? ""));
  switch (by) {
    case "testid":
    case "id":
    case "name":
      return inside(
        queryAll(`[${CSS.escape(by === "testid" ? (attribute ?? "data-testid") : by)}="${CSS.escape(value)}"]`),
        containers,
      );
    case "role":
      return withRole(role ?? "", containers).filter((element) => name === undefined || isNamed(element));
    case "label": {
      const labelled = inside(queryAll("input,select,textarea,[aria-label],[aria-labelledby]"), containers);
      return labelled.filter(
        (element) =>
          (!element.matches("input,select,textarea") ||
            element.matches("[aria-label],[aria-labelledby]") ||
            labelsOf(element).length) &&
          isNamed(element),
      );
    }
    case "placeholder":
    case "title":
    case "altText":
      return withAttribute(by === "altText" ? "alt" : by, (text) => says(collapse(text)));
    case "text":
      return inside(withText(wanted, says, exact, containers), containers);
    case "css":
      return value === ":scope" ? [...(containers ?? [])] : tryQuery(value.replace(/^:scope /, ""), containers);
    case "xpath":
      return inside(atXpath(value), containers);
    case "controlPath":
      return atPath(value);
    case "coords": {
      const [x, y] = value.split(",").map(Number);
      const element = Number.isFinite(x + y) ? elementAt(x, y) : null;
      return element ? [element] : [];
    }
    default:
      return [];
  }
}

/**
 * The elements that say this, each as the control or landmark that a person would see.
 * @param {string} wanted @param {(text: string) => boolean} says @param {boolean} isExact @param {Set<Element> | null} containers
 */
function withText(wanted, says, isExact, containers) {
  const isWorthReading = mayHold(wanted);
  /** @type {Element[]} */
  const holders = [];
  const pending =
    roots().length > 1 ? queryAll("*") : [...(containers?.size === 1 ? containers : document.querySelectorAll("body"))];
  for (const element of pending) {
    if (["script", "style", "textarea", "select", "html", "head"].includes(element.localName)) continue;
    // Reading a large element's text again at each level would take longer than going through its children.
    const isLarge = roots().length === 1 && element.getElementsByTagName("*")[FEW_ELEMENTS] !== undefined;
    if (!isLarge && !isWorthReading(element)) continue;
    if (roots().length === 1) for (const child of element.children) pending.push(child);
    const isShort = !isLarge && !isLongerThan(element.textContent ?? "", wanted.length * 4 + 400);
    const texts =
      !isShort || (isExact && showsOtherText(element, wanted))
        ? []
        : element.checkVisibility({ visibilityProperty: true }) || mayBeRevealed(element)
          ? spellings(element)
          : [collapse(element.textContent ?? "")];
    if (texts.some(says) && !element.matches("slot, input:not([type=button],[type=submit],[type=reset])"))
      holders.push(element);
  }
  const found = new Set(innermost(holders).map(outermostPart));
  return found.size < 2 ? [...found] : queryAll("*").filter((element) => found.has(element));
}

/** A quick test that spares most wrappers from being read. @param {Element} element @param {string} wanted */
function showsOtherText(element, wanted) {
  if (roots().length > 1) return false;
  const allowed = wanted.toLowerCase();
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    if (allowed.includes(collapse(texts.currentNode.nodeValue ?? "").toLowerCase())) continue;
    const holder = texts.currentNode.parentElement;
    const isPlain = holder?.matches(PLAIN_TEXT_HOLDER) && getComputedStyle(holder).contentVisibility !== "hidden";
    if (isPlain && holder?.checkVisibility({ visibilityProperty: true })) return true;
  }
  return false;
}

/** White space does not count. @param {string} text @param {number} limit */
function isLongerThan(text, limit) {
  if (text.length <= limit) return false;
  let length = 0;
  for (const [word] of text.matchAll(/\S+/g)) if ((length += word.length) > limit) return true;
  return false;
}

/** Of an element and the wrappers that say the same, the one that is most of a thing in itself. @param {Element} element */
function outermostPart(element) {
  const rank = (/** @type {Element} */ part) =>
    CONTROL_ROLES.has(roleOf(part)) ? 3 : looksClickable(part) ? 2 : roleOf(part) ? 1 : 0;
  const text = textOf(element);
  let best = element;
  for (
    let outer = parentOf(element);
    outer && outer !== document.body && (outer.textContent ?? "").length < 4000 && text && textOf(outer) === text;
    outer = parentOf(outer)
  ) {
    // Words for screen readers name the control around them, but a hidden message does not make its box say them.
    if (rank(outer) > rank(best) && (rank(outer) >= 2 || isVisible(element))) best = outer;
  }
  return best;
}

/** @param {string} path @returns {Element[]} */
function atXpath(path) {
  try {
    const found = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index)).filter(
      (node) => node instanceof Element,
    );
  } catch {
    return [];
  }
}

/** A path such as `/div[2]/button[1]` from the body, through shadow roots and slots. @param {string} path */
function atPath(path) {
  /** @type {Element | undefined} */
  let found = document.body ?? undefined;
  for (const [, tag, place] of path.matchAll(/\/([^/[]+)\[(\d+)\]/g)) {
    /** @type {Element[]} */
    const children = found ? [...childrenOf(found)].filter((child) => child instanceof Element) : [];
    found = children.filter((child) => child.localName === tag)[Number(place) - 1];
  }
  return found && path.startsWith("/") ? [found] : [];
}
