// ARIA roles, explicit and implied by HTML, after "ARIA in HTML" and HTML-AAM.

import { closest, parentOf, referenced, styleOf } from "./dom.js";

/** @param {string} names */
export const setOf = (names) => new Set(names.split(" "));

const KNOWN_ROLES = setOf(
  "alert alertdialog application article banner blockquote button caption cell checkbox code columnheader combobox " +
    "complementary contentinfo definition deletion dialog document emphasis feed figure form generic grid gridcell group " +
    "heading image img insertion link list listbox listitem log main mark marquee math menu menubar menuitem " +
    "menuitemcheckbox menuitemradio meter navigation none note option paragraph presentation progressbar radio radiogroup " +
    "region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong subscript " +
    "superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem",
);

export const CONTROL_ROLES = setOf(
  "button link textbox searchbox combobox spinbutton slider checkbox radio switch listbox option menuitem " +
    "menuitemcheckbox menuitemradio tab treeitem",
);

/** @type {Map<string, string>} */
const ROLE_OF_TAG = new Map(
  Object.entries({
    article: "article",
    blockquote: "blockquote",
    button: "button",
    caption: "caption",
    code: "code",
    datalist: "listbox",
    dd: "definition",
    del: "deletion",
    details: "group",
    dfn: "term",
    dialog: "dialog",
    dt: "term",
    em: "emphasis",
    fieldset: "group",
    figure: "figure",
    form: "form",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    hr: "separator",
    ins: "insertion",
    li: "listitem",
    main: "main",
    mark: "mark",
    math: "math",
    menu: "list",
    meter: "meter",
    nav: "navigation",
    ol: "list",
    optgroup: "group",
    option: "option",
    output: "status",
    p: "paragraph",
    progress: "progressbar",
    search: "search",
    strong: "strong",
    sub: "subscript",
    summary: "button",
    sup: "superscript",
    table: "table",
    tbody: "rowgroup",
    textarea: "textbox",
    tfoot: "rowgroup",
    thead: "rowgroup",
    time: "time",
    tr: "row",
    ul: "list",
    aside: "complementary",
    address: "group",
  }),
);

/** @type {Map<string, string>} */
const ROLE_OF_INPUT = new Map(
  Object.entries({
    button: "button",
    submit: "button",
    reset: "button",
    image: "button",
    file: "button",
    checkbox: "checkbox",
    radio: "radio",
    range: "slider",
    number: "spinbutton",
    search: "searchbox",
    hidden: "",
  }),
);

/** Tags whose role depends on more than the tag. */
const VARYING_TAGS = "a,area,input,select,img,svg,svg *,header,footer,section,td,th,[contenteditable]";

/** Finds every element that could have the role. @param {string} role */
export function selectorFor(role) {
  const tags = [...ROLE_OF_TAG].filter(([, implied]) => implied === role).map(([tag]) => tag);
  const narrow = { button: "input", link: "a,area", heading: "h1", row: "tr", listitem: "li", checkbox: "input" }[role];
  return role === "generic" ? "*" : ["[role]", ...tags, narrow ?? VARYING_TAGS].join();
}

/** @param {Element} element */
function hasOwnName(element) {
  return (
    ["aria-label", "title"].some((name) => element.getAttribute(name)?.trim()) ||
    referenced(element, "aria-labelledby").length > 0
  );
}

/** @param {Element} element @returns {string | undefined} */
function statedRole(element) {
  return element
    .getAttribute("role")
    ?.toLowerCase()
    .split(/\s+/)
    .find((role) => KNOWN_ROLES.has(role));
}

/** Empty for an element that has none. @param {Element} element @returns {string} */
export function roleOf(element) {
  const stated = statedRole(element);
  if (stated === "none" || stated === "presentation") {
    // What can take focus, or has a label, keeps its own role.
    const mustKeep = element.matches("a[href],button,input,select,textarea,[tabindex],[aria-label],[aria-labelledby]");
    return mustKeep ? impliedRole(element) : "";
  }
  return stated === "generic" ? "" : stated === "image" ? "img" : (stated ?? impliedRole(element));
}

/** @param {Element} element @returns {string} */
function impliedRole(element) {
  const tag = element.localName;
  switch (tag) {
    case "a":
    case "area":
      return element.hasAttribute("href") || element.hasAttribute("xlink:href") ? "link" : "";
    case "input": {
      const { type, list } = /** @type {HTMLInputElement} */ (element);
      return list && ["text", "search", "email", "tel", "url"].includes(type)
        ? "combobox"
        : (ROLE_OF_INPUT.get(type) ?? "textbox");
    }
    case "select": {
      const { multiple, size } = /** @type {HTMLSelectElement} */ (element);
      return multiple || size > 1 ? "listbox" : "combobox";
    }
    case "img":
      return element.getAttribute("alt") === "" && !hasOwnName(element) ? "" : "img";
    case "svg":
    case "rect":
    case "circle":
    case "ellipse":
    case "path":
    case "polygon":
    case "polyline":
    case "line":
      return hasOwnName(element) || element.querySelector(":scope > title") ? "img" : "";
    case "section":
      return hasOwnName(element) ? "region" : "";
    case "header":
    case "footer": {
      const section = closest(parentOf(element), (outer) =>
        outer.matches("article,aside,main,nav,section,[role=main],[role=article],[role=region]"),
      );
      return section ? "" : tag === "header" ? "banner" : "contentinfo";
    }
    case "td":
    case "th":
    case "tr":
    case "tbody":
    case "thead":
    case "tfoot":
      return tablePartRole(element);
    case "li":
      return element.parentElement && ["none", "presentation"].includes(statedRole(element.parentElement) ?? "")
        ? ""
        : "listitem";
    default:
      return ROLE_OF_TAG.get(tag) ?? "";
  }
}

/** @param {Element} element @returns {string} */
function tablePartRole(element) {
  const table = element.closest("table");
  const ofTable = table ? statedRole(table) : undefined;
  if (ofTable === "none" || ofTable === "presentation") return "";
  if (element.localName === "td") return ofTable === "grid" || ofTable === "treegrid" ? "gridcell" : "cell";
  if (element.localName !== "th") return ROLE_OF_TAG.get(element.localName) ?? "";
  const scope = element.getAttribute("scope")?.toLowerCase() ?? "";
  const headsRow =
    scope.startsWith("row") ||
    (!scope && !element.closest("thead") && element.parentElement?.querySelector(":scope > td:not(:empty)"));
  return headsRow ? "rowheader" : "columnheader";
}

/** Whether an element with no role of a control still invites a click. @param {Element} element @param {CSSStyleDeclaration} [style] */
export function looksClickable(element, style = styleOf(element)) {
  if (element.localName === "label") return false;
  if (element.hasAttribute("onclick")) return true;
  if (style.cursor !== "pointer") return false;
  const parent = parentOf(element);
  return !parent || styleOf(parent).cursor !== "pointer";
}
