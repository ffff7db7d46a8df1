// Lists everything that is rendered, for matching by phrase and by fingerprint on the Rust side.

import * as State from "./bits.js";
import { childrenOf, encloses, focused, styleOf } from "./dom.js";
import { handleOf } from "./handles.js";
import { hintsOf } from "./hints.js";
import { listenersBelow } from "./listeners.js";
import { addLooks, addTextLooks, rounded } from "./looks.js";
import { marksOf } from "./marks.js";
import { isSetAside, openModal } from "./modals.js";
import { goesByName, nameOf } from "./names.js";
import { impossible } from "./outcome.js";
import { CONTROL_ROLES, looksClickable, roleOf, setOf } from "./roles.js";
import { splitRows } from "./rows.js";
import { LARGEST } from "./shapes.js";
import { displayOf, isOftenRestyled, standIn } from "./standins.js";
import {
  checkedState,
  expandedState,
  isDisabled,
  isInvalid,
  isPassword,
  isReadonly,
  isSelected,
  takesText,
  valueOf,
} from "./states.js";
import { fieldText, isInline, shorten } from "./text.js";
import { measuringOnce, rectOf, rectOfText, sightOf, sightOfText } from "./visibility.js";

/**
 * @typedef {{handle?: number, parent?: number, tag?: string, role?: string, name?: string, text?: string, value?: string,
 *   attrs?: string[][], states: number, rect?: number[], nth?: number, omitted?: number, ink?: number[], size?: number,
 *   hue?: number, shape?: string, hints?: string[][], row?: number}} TreeNode
 * @typedef {{testIds: string[], ignored: string[]}} AttributeChoice
 */

const MAX_NODES = 200_000;
const MAX_TEXT = 2000;
const KEPT_ATTRIBUTES =
  "id name type role class aria-label aria-labelledby placeholder alt title href for data-testid data-test-id data-test data-qa";
const OPAQUE_TAGS = setOf("iframe textarea video canvas noscript option");
/** The parts of a drawing that a person can read or use. The others may be the thousands of points of a chart. */
const TELLING_SVG_PARTS =
  "text, foreignObject, a, [role], [tabindex], [onclick], [aria-label], [data-testid], :not(svg):has(> title)";
/** A drawing with no more parts than this has them all listed. */
const SIMPLE_DRAWING = 40;
const ICON_TAGS = setOf("svg img i");

/**
 * @param {Element | null} root
 * @param {AttributeChoice} choice
 * @param {{mostAlike?: number, isDrawn?: boolean}} options how many siblings of one tag are listed, and whether looks are
 */
export function tree(root, { testIds, ignored }, { mostAlike = Infinity, isDrawn = false } = {}) {
  /** @type {TreeNode[]} */
  const nodes = [];
  const kept = new Set([...KEPT_ATTRIBUTES.split(" "), ...testIds].filter((name) => !ignored.includes(name)));
  const [modal, active] = [openModal(), focused()];
  const start = root ?? document.body ?? document.documentElement;
  const listening = isDrawn && start ? listenersBelow(start) : new Set();
  const partsOf = splitRows();

  /** @param {Element} element @param {{parent?: number, nth: number, states: number}} place */
  function visit(element, { parent, nth, states }) {
    const style = styleOf(element);
    if (style.display === "none" && !isOftenRestyled(element)) return;
    const sight = sightOf(element);
    if (sight === "hidden" && parent !== undefined && element.matches("input[type=file]"))
      nodes[parent].states |= State.TAKES_FILES;
    if (sight === "hidden" && (isOftenRestyled(element) || element instanceof HTMLOptionElement)) return;
    if (nodes.length > MAX_NODES)
      throw impossible(`the page has more than ${MAX_NODES} elements, which is more than Yam looks through`);
    const rect = style.display === "contents" ? rectOfText(element) : rectOf(boxFor(element));
    const isRendered = style.visibility === "visible";
    if (element === modal) states &= ~State.BEHIND;
    if (isSetAside(element)) states |= State.BEHIND;
    const inherited = states & State.BEHIND;
    states |= statesOf(sight);
    if (!isInline(style) || element.localName === "br") states |= State.BLOCK;
    if (style.textTransform !== "none") states |= State.RECASED;

    const role = roleOf(element);
    /** @type {TreeNode} */
    const node = { handle: handleOf(element), parent, tag: element.localName, states, nth, rect: rounded(rect) };
    const index = nodes.push(node) - 1;
    describe(element, node, role, style);
    if (listening.has(element)) node.states |= State.LISTENS;
    if (isDrawn && sight !== "hidden") {
      addLooks(element, node, style);
      const hints = hintsOf(element, style);
      if (hints.length) node.hints = hints;
    }
    if (role.endsWith("dialog") && element.ariaModal === "false") node.states |= State.NOT_MODAL;
    const [firstPart] = role === "row" ? partsOf(element) : [];
    if (firstPart) node.row = handleOf(firstPart);
    if (element === active) node.states |= State.FOCUSED;
    if (element.hasAttributes()) {
      const names = element.getAttributeNames().filter((name) => kept.has(name));
      const attrs = names.map((name) => [name, shorten(element.getAttribute(name) ?? "", 300)]);
      if (
        CONTROL_ROLES.has(role) ||
        node.states & (State.CLICKABLE | State.LISTENS) ||
        ICON_TAGS.has(element.localName)
      )
        attrs.push(...marksOf(element, ignored));
      if (attrs.length) node.attrs = attrs;
    }
    if (OPAQUE_TAGS.has(element.localName) || node.states & State.EDITABLE || style.contentVisibility === "hidden")
      return;

    const children = listedChildren(element, isDrawn, listening);
    if (!children.some((child) => child instanceof Element)) {
      const runs = children.filter((child) => child instanceof Text);
      const text = runs.map((run) => run.data).join("");
      if (!isRendered || !text.trim()) return;
      node.text = tidied(text);
      if (isDrawn) addTextLooks(runs.length === 1 ? runs[0] : element, node, style);
      if (!runs.some((run) => sightOfText(run, element) === "visible")) node.states |= State.TEXT_HIDDEN;
      return;
    }
    /** @type {Map<string, number>} */
    const seen = new Map();
    let gap = 0;
    for (const child of children) {
      const before = nodes.length;
      if (
        child instanceof Element &&
        (seen.get(child.localName) ?? 0) >= mostAlike &&
        nodes.length - index > mostAlike
      ) {
        node.omitted = (node.omitted ?? 0) + 1;
      } else if (child instanceof Element) {
        seen.set(child.localName, (seen.get(child.localName) ?? 0) + 1);
        visit(child, { parent: index, nth: seen.get(child.localName) ?? 1, states: inherited | gap });
      } else if (child instanceof Text && isRendered && child.data.trim()) {
        const own = statesOf(sightOfText(child, element));
        const run = {
          parent: index,
          text: tidied(child.data),
          states: own | inherited | gap | (states & State.RECASED),
        };
        if (isDrawn) addTextLooks(child, run, style);
        nodes.push(run);
      } else if (child instanceof Text) {
        gap = State.SPACED;
      }
      if (nodes.length > before) gap = 0;
    }
  }

  if (start) measuringOnce(() => visit(start, { nth: 1, states: modal && !encloses(modal, start) ? State.BEHIND : 0 }));
  return { url: location.href, nodes, view: [innerWidth, innerHeight] };
}

/** @param {import("./visibility.js").Sight} sight */
function statesOf(sight) {
  if (sight === "visible") return State.SHOWN;
  return State.HIDDEN | State.BEHIND | (sight === "transparent" ? State.SHOWN : 0);
}

/** The element whose box says where this one is. @param {Element} element */
function boxFor(element) {
  if (!isOftenRestyled(element) && !(element instanceof HTMLOptionElement)) return displayOf(element);
  const { width, height, right } = element.getBoundingClientRect();
  return width > 2 && height > 2 && right > -scrollX ? element : standIn(element);
}

/** Larger than an icon, and with few enough parts for a person to tell apart. @param {SVGElement} part */
function isInSimpleDrawing(part) {
  const drawing = part.ownerSVGElement ?? part;
  const { width, height } = rectOf(drawing);
  return Math.min(width, height) > LARGEST && drawing.getElementsByTagName("*").length <= SIMPLE_DRAWING;
}

/** @param {Element} element @param {boolean} isDrawn @param {Set<EventTarget>} listening @returns {Node[]} */
function listedChildren(element, isDrawn, listening) {
  const children = [...childrenOf(element)];
  if (!(element instanceof SVGElement) || element instanceof SVGForeignObjectElement) return children;
  if (element instanceof SVGTextContentElement) return children.filter((child) => child.nodeName !== "title");
  const parts = children.filter((child) => child instanceof SVGGraphicsElement);
  if (isDrawn && isInSimpleDrawing(element)) return parts;
  const listens = (/** @type {Element} */ part) =>
    listening.has(part) ||
    (listening.size > 0 && [...part.querySelectorAll("*")].some((inner) => listening.has(inner)));
  const isTelling = (/** @type {Element} */ part) =>
    part.matches(TELLING_SVG_PARTS) || part.querySelector(TELLING_SVG_PARTS) !== null || looksClickable(part);
  return parts.filter((part) => isTelling(part) || listens(part));
}

/** Nothing for a bar that does not say how far it is. @param {Element} bar */
function progressOf(bar) {
  const isNative = bar instanceof HTMLMeterElement || (bar instanceof HTMLProgressElement && bar.position >= 0);
  return valueOf(bar) ?? (isNative ? `${bar.value} of ${bar.max}` : undefined);
}

/** @param {string} text */
const tidied = (text) => text.replace(/[\u200b\u00ad]/g, "").replace(/\s+/g, " ");

/** @param {Element} element @param {TreeNode} node @param {string} role @param {CSSStyleDeclaration} style */
function describe(element, node, role, style) {
  const isEditable = takesText(element);
  const isControl = CONTROL_ROLES.has(role) || isEditable;
  if (role) node.role = role;
  if (goesByName(element, role)) node.name = shorten(nameOf(element), MAX_TEXT) || undefined;
  if (!isControl && looksClickable(element, style)) node.states |= State.CLICKABLE;
  if (isSelected(element)) node.states |= State.SELECTED;
  if (role === "progressbar" || role === "meter") node.value = progressOf(element);
  if (!isControl && !(node.states & State.CLICKABLE)) return;

  const checked = checkedState(element);
  const expanded = expandedState(element);
  if (isEditable) node.states |= State.EDITABLE;
  if (isDisabled(element)) node.states |= State.DISABLED;
  if (isInvalid(element)) node.states |= State.INVALID;
  if (isReadonly(element)) node.states |= State.READONLY;
  if (checked !== null) node.states |= checked ? State.CHECKED : State.UNCHECKED;
  if (expanded !== null) node.states |= expanded ? State.EXPANDED : State.COLLAPSED;
  if (element.hasAttribute("required") || element.getAttribute("aria-required") === "true")
    node.states |= State.REQUIRED;
  if (element.hasAttribute("multiple") || element.getAttribute("aria-multiselectable") === "true")
    node.states |= State.MULTIPLE;
  const shown = element.matches("input:is([type=range], [type=color])")
    ? valueOf(element)
    : (fieldText(element) ?? valueOf(element));
  if (!shown) return;
  if (element instanceof HTMLOptionElement || (role === "button" && !isOftenRestyled(element)))
    node.text = shorten(shown, MAX_TEXT);
  else node.value = isPassword(element) ? "[REDACTED]" : shown;
}
