// Copies the document for a trace, as the `Document` of `formats/src/run/trace.rs`. It changes nothing and loads nothing.

import { roots, shadowOf } from "./dom.js";
import { elementOf, handleOf } from "./handles.js";
import { secretHolders, showsOneOf } from "./secrets.js";

/** @typedef {Record<string, unknown>} Copied */

const MOST_NODES = 50_000;
const MOST_LETTERS = 8_000_000;
const LARGEST_CANVAS_PX = 2_000_000;
const COVER = "••••••";
const HTML = "http://www.w3.org/1999/xhtml";
const LEFT_OUT = new Set(["script", "noscript", "template", "meta", "base", "title", "object", "embed", "source"]);
const ATTRIBUTES_LEFT_OUT = /^(on|srcdoc$|srcset$|nonce$|value$)/i;
const WITH_A_HIDDEN_VALUE = "input[type=password i], input[type=hidden i]";

/** Each inline sheet's made-up address, with what tells that it has changed. @type {WeakMap<CSSStyleSheet, {mark: string, address: string}>} */
const inlineSheets = new WeakMap();
let inlineCount = 0;

/** @param {CSSStyleSheet} sheet @returns {string} */
function rulesOf(sheet) {
  try {
    return [...sheet.cssRules].map((rule) => rule.cssText).join("\n");
  } catch {
    // Another origin's sheet cannot be read.
    return "";
  }
}

/** For a browser that keeps no copy of the file. @param {string} address @returns {string} */
export function sheetAt(address) {
  const sheet = roots()
    .flatMap((root) => [...root.styleSheets])
    .find((sheet) => sheet.href === address);
  return sheet ? rulesOf(sheet) : "";
}

/** @param {HTMLCanvasElement} canvas @returns {string | undefined} */
function pictureOf(canvas) {
  try {
    return canvas.width * canvas.height <= LARGEST_CANVAS_PX ? canvas.toDataURL() : undefined;
  } catch {
    // It has something from another origin on it.
    return undefined;
  }
}

class Copier {
  /** @type {Copied[]} */
  nodes = [];
  letters = 0;
  /** The text of each inline sheet that no earlier copy had. @type {[string, string][]} */
  newSheets = [];
  /** @type {Set<string>} */
  addresses = new Set();
  /** The handle and the node of each frame's element. @type {[number, number][]} */
  frames = [];
  /** @type {number | null} */
  targetNode = null;

  /** @param {Element | null} target @param {string[]} secrets */
  constructor(target, secrets) {
    this.target = target;
    this.showsSecret = showsOneOf(secrets);
    const mayShowOne =
      secrets.length &&
      roots().some((root) => this.showsSecret((root instanceof Document ? root.body : root)?.textContent));
    this.covered = new Set(mayShowOne ? secretHolders(secrets, false) : []);
  }

  isFull() {
    return this.nodes.length >= MOST_NODES || this.letters >= MOST_LETTERS;
  }

  /** @param {CSSStyleSheet} sheet @returns {string} its address */
  noteSheet(sheet) {
    if (sheet.href) return (this.addresses.add(sheet.href), sheet.href);
    // A sheet's own text is exact, but a script may fill a sheet that has none.
    const written = sheet.ownerNode?.textContent?.trim() ?? "";
    const mark = `${sheet.cssRules.length} ${written.length}`;
    let known = inlineSheets.get(sheet);
    if (known?.mark !== mark) {
      known = { mark, address: `inline:${performance.timeOrigin}:${inlineCount++}` };
      inlineSheets.set(sheet, known);
      this.newSheets.push([known.address, written || rulesOf(sheet)]);
    }
    return known.address;
  }

  /** @param {Element} element @param {Copied} node */
  addState(element, node) {
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
      const isCovered = element.value && (element.matches(WITH_A_HIDDEN_VALUE) || this.showsSecret(element.value));
      node.value = isCovered ? COVER : element.value;
      if ("checked" in element && element.checked) node.checked = true;
    } else if (element instanceof HTMLOptionElement) {
      if (element.selected) node.checked = true;
    } else if (element instanceof HTMLImageElement) {
      node.file = element.currentSrc;
      this.addresses.add(element.currentSrc);
    } else if (element instanceof HTMLCanvasElement) {
      node.file = pictureOf(element);
    } else if (element.localName === "iframe" || element.localName === "frame") {
      this.frames.push([handleOf(element), this.nodes.length]);
    } else if (element.hasAttribute("value")) {
      node.value = element.getAttribute("value");
    }
    if (element.localName === "dialog" && element.matches(":modal")) node.layer = "modal";
    else if (element.hasAttribute("popover") && element.matches(":popover-open")) node.layer = "popover";
    if (element.scrollTop || element.scrollLeft) node.scroll = [element.scrollLeft, element.scrollTop];
  }

  /** @param {Element} element @param {number | undefined} parent @param {boolean} isInHidden @returns {Copied | null} */
  copyElement(element, parent, isInHidden) {
    const { localName: tag, namespaceURI } = element;
    if (tag === "style" || tag === "link") {
      const { sheet } = /** @type {HTMLStyleElement} */ (element);
      if (!sheet || sheet.disabled) return null;
      return { parent, tag: "style", attributes: [["media", sheet.media.mediaText]], file: this.noteSheet(sheet) };
    }
    if (LEFT_OUT.has(tag)) return null;
    /** @type {[string, string][]} */
    const attributes = [];
    for (const name of element.getAttributeNames()) {
      if (ATTRIBUTES_LEFT_OUT.test(name) || (name === "src" && tag === "img")) continue;
      const value = element.getAttribute(name) ?? "";
      attributes.push([name, value]);
      this.letters += value.length;
    }
    /** @type {Copied} */
    const node = { parent, tag };
    if (attributes.length) node.attributes = attributes;
    if (namespaceURI !== HTML) node.namespace = namespaceURI;
    const hasBox = isInHidden || tag === "option" || element.checkVisibility();
    if (!hasBox && getComputedStyle(element).display !== "contents") node.hidden = true;
    if (element === this.target) this.targetNode = this.nodes.length;
    this.addState(element, node);
    this.letters += String(node.file ?? node.value ?? "").length;
    return node;
  }

  /** @param {Document | ShadowRoot} root @param {number} parent */
  addAdoptedSheets(root, parent) {
    for (const sheet of root.adoptedStyleSheets) this.nodes.push({ parent, tag: "style", file: this.noteSheet(sheet) });
  }

  copyDocument() {
    /** Each with its parent's place, and whether that is hidden or covered. @type {[Node, number | undefined, boolean, boolean][]} */
    const pending = [[document.documentElement, undefined, false, false]];
    /** @type {[ShadowRoot, number][]} */
    const shadows = [];
    for (let next = pending.pop(); next && !this.isFull(); next = pending.pop()) {
      const [source, parent, isInHidden, isInCovered] = next;
      const place = this.nodes.length;
      if (source instanceof Text) {
        this.nodes.push({
          parent,
          text: isInCovered && source.data.trim() ? COVER : source.data.slice(0, MOST_LETTERS),
        });
        this.letters += source.length;
        continue;
      }
      if (source instanceof ShadowRoot) shadows.push([source, place]);
      else if (!(source instanceof Element)) continue;
      const node =
        source instanceof Element ? this.copyElement(source, parent, isInHidden) : { parent, tag: "#shadow" };
      if (!node) continue;
      this.nodes.push(node);
      if (node.tag === "style" || node.tag === "textarea") continue;
      const isHidden = isInHidden || "hidden" in node;
      const isCovered = isInCovered || (source instanceof Element && this.covered.has(source));
      for (let child = source.lastChild; child; child = child.previousSibling)
        pending.push([child, place, isHidden, isCovered]);
      const shadow = source instanceof Element && shadowOf(source);
      if (shadow) pending.push([shadow, place, isHidden, isCovered]);
    }
    for (const [root, place] of shadows) this.addAdoptedSheets(root, place);
    this.addAdoptedSheets(document, 0);
  }
}

/** The backgrounds, fonts and imported sheets that style sheets have loaded. @returns {string[]} */
function loadedByStyles() {
  const loads = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource"));
  const isFont = (/** @type {string} */ address) => /\.(woff2?|ttf|otf)(\?|$)/.test(address);
  return loads.filter(({ initiatorType, name }) => initiatorType === "css" || isFont(name)).map(({ name }) => name);
}

/** @param {number | null} handle @returns {Element | null} */
function elementIfHere(handle) {
  try {
    return handle === null ? null : elementOf(handle);
  } catch {
    // It is another frame's, or has gone.
    return null;
  }
}

/** @param {number | null} handle the element to mark @param {string[]} secrets */
export function copy(handle, secrets) {
  const copier = new Copier(elementIfHere(handle), secrets);
  if (document.documentElement) copier.copyDocument();
  const { nodes, targetNode, frames, newSheets, addresses } = copier;
  const [url, base, title, size] = [location.href, document.baseURI, document.title, [innerWidth, innerHeight]];
  return {
    document: { url, base, title, size, isQuirky: document.compatMode !== "CSS1Compat", nodes, isCut: copier.isFull() },
    targetNode,
    frames,
    newSheets,
    addresses: [...addresses, ...loadedByStyles()].filter((address) => /^(https?|file|blob):/.test(address)),
  };
}
