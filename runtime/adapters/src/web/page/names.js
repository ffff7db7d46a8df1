// Accessible names, after accname 1.2 and HTML-AAM.

import { childrenOf, closest, descendants, labelsOf, parentOf, referenced, styleOf } from "./dom.js";
import { roleOf, setOf } from "./roles.js";
import { isSelected, isTextField, takesText, valueOf } from "./states.js";
import { collapse, fieldText, isInline, shorten, textOf } from "./text.js";
import { titleOf } from "./titles.js";

const NAMED_BY_CONTENT = setOf(
  "button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio row " +
    "rowheader switch tab tooltip treeitem",
);
const VALUED_ROLES = setOf("textbox searchbox combobox listbox slider spinbutton");
/** Their names would only repeat their text, at great cost in a long table. */
const NAMED_ONLY_BY_AUTHOR = setOf("row cell gridcell rowheader");
const LABELLED = "[aria-label], [aria-labelledby], iframe, abbr[title], kbd[title]";
const PLAIN_WRAPPER = ":is(span, div, b, strong, p):not([role], [aria-label], [aria-labelledby], [contenteditable])";
const NAMED_OTHERWISE = "option, textarea, select, details, fieldset, table, slot";
/** The child that names its parent. @type {Record<string, string | undefined>} */
const CAPTIONS = { details: "summary", fieldset: "legend", table: "caption", svg: "title" };

/**
 * @typedef {object} Naming
 * @property {Set<Element>} visited
 * @property {boolean} [nested] this element is part of another's name
 * @property {boolean} [referenced] it was reached through `aria-labelledby`, which is followed only once
 * @property {boolean} [withHidden] the label itself is hidden, so all of it counts
 */

/** @param {Element} element @returns {string} */
export function nameOf(element) {
  return collapse(alternative(element, { visited: new Set() }));
}

/**
 * A quick test that rules out most elements. Text that a name takes from the document must be a part of the wanted one.
 * @param {Element} element @param {string} wanted in lower case
 */
export function mayBeNamed(element, wanted) {
  if (element.hasAttribute("aria-labelledby") || element.hasAttribute("aria-label")) return true;
  const [label] = labelsOf(element);
  const holder = label ?? (NAMED_BY_CONTENT.has(roleOf(element)) ? element : undefined);
  if (!holder || label?.matches("[role], [aria-label], [aria-labelledby]")) return true;
  if (!label && (!(element instanceof HTMLElement) || element.matches(NAMED_OTHERWISE))) return true;
  const text = firstPlainText(holder);
  return text === undefined || wanted.includes(collapse(text.data).toLowerCase()) || !isShownPlainly(text, holder);
}

/** The first text that only plain wrappers, which add nothing to a name, lead to. @param {Element} element @returns {Text | undefined} */
function firstPlainText(element) {
  for (const child of childrenOf(element)) {
    if (child instanceof Text && child.data.trim()) return child;
    const text = child instanceof Element && child.matches(PLAIN_WRAPPER) ? firstPlainText(child) : undefined;
    if (text) return text;
  }
  return undefined;
}

/** @param {Text} text @param {Element} holder */
function isShownPlainly(text, holder) {
  const parent = parentOf(text);
  if (!parent || isInvisible(parent)) return false;
  return closest(parent, (wrapper) => wrapper === holder || isRemoved(wrapper)) === holder;
}

/** Any other element goes by its text, whatever its tooltip says. @param {Element} element @param {string} role */
export function goesByName(element, role) {
  return (role !== "" && !NAMED_ONLY_BY_AUTHOR.has(role)) || element.matches(LABELLED) || takesText(element);
}

/** What a person would call it: its name, or else its text. @param {Element} element @param {string} [role] */
export function labelOf(element, role = roleOf(element)) {
  const name = goesByName(element, role) ? nameOf(element) : "";
  return name || (VALUED_ROLES.has(role) ? "" : shorten(textOf(element), 200));
}

/** Whether it is hidden together with all that it holds. @param {Element} element */
function isRemoved(element) {
  return element.getAttribute("aria-hidden") === "true" || styleOf(element).display === "none";
}

/** Whether its own text is hidden. A child may still make itself visible. @param {Element} element */
const isInvisible = (element) => styleOf(element).visibility !== "visible";

/** What a control inside another's label adds to that label. @param {Element} control @param {string} role */
function embeddedValue(control, role) {
  if (role === "slider" || role === "spinbutton") {
    const stated = control.getAttribute("aria-valuetext") ?? control.getAttribute("aria-valuenow");
    return stated ?? valueOf(control) ?? textOf(control);
  }
  if (role === "listbox" && !(control instanceof HTMLSelectElement)) {
    const chosen = [...descendants(control)].filter((option) => roleOf(option) === "option" && isSelected(option));
    return chosen.map((option) => textOf(option)).join(" ");
  }
  return fieldText(control) ?? valueOf(control) ?? textOf(control);
}

/** @param {Element} element @param {Naming} naming @returns {string} */
function alternative(element, naming) {
  if (naming.visited.has(element)) return "";
  const skipsHidden = naming.nested && !naming.withHidden;
  if (skipsHidden && isRemoved(element)) return "";
  if (element instanceof HTMLSlotElement || (skipsHidden && isInvisible(element))) return contentOf(element, naming);
  /** @param {Element[]} labels @param {boolean} isReferenced */
  const joined = (labels, isReferenced) => {
    const of = (/** @type {Element} */ label) => {
      // What `aria-labelledby` points at counts even if it has been read before, and is not read again as content.
      const visited = isReferenced ? new Set() : naming.visited;
      const text = alternative(label, {
        visited,
        nested: label !== element,
        referenced: isReferenced,
        withHidden: isRemoved(label) || isInvisible(label),
      });
      if (isReferenced) visited.forEach((read) => naming.visited.add(read));
      return text;
    };
    return labels.map(of).join(" ").trim();
  };
  const byReference = naming.referenced ? "" : joined(referenced(element, "aria-labelledby"), true);
  if (byReference) return byReference;
  naming.visited.add(element);

  const role = roleOf(element);
  if (naming.nested && VALUED_ROLES.has(role)) return embeddedValue(element, role);
  const stated = element.getAttribute("aria-label")?.trim();
  if (stated) return stated;
  // Inside another's name, an open `details` gives all that it shows.
  const caption = naming.nested && element.localName === "details" ? undefined : CAPTIONS[element.localName];
  const captions = [...element.children].filter((child) => child.localName === caption).slice(0, 1);
  const native = joined([...labelsOf(element), ...captions], Boolean(naming.referenced)) || byAttribute(element);
  if (native) return native;
  const content = naming.nested || naming.referenced || NAMED_BY_CONTENT.has(role) ? contentOf(element, naming) : "";
  if (content.trim()) return content;
  const hint =
    isTextField(element) || role === "textbox"
      ? (element.getAttribute("placeholder") ?? element.getAttribute("aria-placeholder"))
      : null;
  return (role || !naming.nested ? titleOf(element) : "") || hint || content;
}

/** @param {Element} element @returns {string} */
function byAttribute(element) {
  if (element instanceof HTMLImageElement || element instanceof HTMLAreaElement) return element.alt;
  if (element instanceof HTMLOptionElement || element instanceof HTMLOptGroupElement) return element.label;
  if (!(element instanceof HTMLInputElement)) return "";
  if (element.type === "image") return element.alt || element.value || titleOf(element) || "Submit";
  if (element.type === "submit" || element.type === "reset")
    return element.getAttribute("value") ?? (element.type === "reset" ? "Reset" : "Submit");
  return element.type === "button" ? element.value : "";
}

/** @param {Element} element @param {Naming} naming @returns {string} */
function contentOf(element, naming) {
  if (["style", "script", "noscript", "textarea"].includes(element.localName)) return "";
  const showsText = !naming.nested || naming.withHidden || !isInvisible(element);
  let text = generated(element, "::before", showsText);
  for (const child of childrenOf(element)) {
    if (child instanceof Text && showsText) text += child.data;
    if (!(child instanceof Element)) continue;
    // A tree item's name leaves out the group of items below it.
    if (roleOf(child) === "group" && closest(element, (outer) => roleOf(outer) === "treeitem")) continue;
    const inner = alternative(child, { ...naming, nested: true });
    const style = styleOf(child);
    const flows = style.display === "none" || (isInline(style) && !["br", "img", "svg"].includes(child.localName));
    text += flows ? inner : ` ${inner} `;
  }
  return text + generated(element, "::after", showsText);
}

/**
 * The text that CSS adds, or the alternative that it gives for it.
 * @param {Element} element @param {string} pseudo @param {boolean} keepsHidden
 */
function generated(element, pseudo, keepsHidden) {
  const style = getComputedStyle(element, pseudo);
  if (!style.content.includes('"') || style.display === "none") return "";
  // Pages reserve room for bold text with a hidden copy of it. An element that is hidden as a whole keeps its name.
  if (style.visibility !== "visible" && !(keepsHidden && isInvisible(element))) return "";
  /** @type {string[]} */
  const parts = style.content.replace(/url\("(?:[^"\\]|\\.)*"\)/g, "").match(/"(?:[^"\\]|\\.)*"|\//g) ?? [];
  const quoted = parts
    .slice(parts.indexOf("/") + 1)
    .map((part) => part.slice(1, -1).replace(/\\a /g, " ").replace(/\\(.)/g, "$1"));
  return isInline(style) && !parts.includes("/") ? quoted.join("") : ` ${quoted.join("")} `;
}

/** An element in a few words, for a message. @param {Element} element @returns {string} */
export function mention(element) {
  const role = roleOf(element);
  const label = shorten(labelOf(element, role), 50);
  const selector = element.id ? `#${element.id}` : element.classList.length ? `.${element.classList[0]}` : "";
  return label ? `the ${role || "element"} '${label}'` : `<${element.localName}${shorten(selector, 40)}>`;
}
