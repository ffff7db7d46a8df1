// Builds a copied page again, in a frame that may run no script. The report's own policy lets it load nothing.

/** @import { CopiedDocument, CopiedNode, Trace, View } from "./types.js" */
/** @import { Files } from "./packed.js" */

const HTML = "http://www.w3.org/1999/xhtml";
/** A trace has none of these, unless someone has put them into its file. */
const NEVER_BUILT = /^(script|link|meta|base|object|embed|frame|frameset)$/i;
const NEVER_SET = /^(on|src$|srcdoc$|srcset$|sandbox$|autofocus$|ping$|poster$|background$)/i;
const STILL = "*, ::before, ::after { animation-duration: 0s !important; transition: none !important }";

/** @param {Element} element @param {CopiedNode} node @param {string} base @param {Files} files */
function setAttributes(element, { attributes = [], layer }, base, files) {
  for (const [name, value] of attributes) {
    if (NEVER_SET.test(name) || (name === "open" && layer)) continue;
    // Pointing at a real link could make the browser look its host up.
    const isLink = /href$/i.test(name) && !value.startsWith("#");
    const own = isLink ? "#" : name === "style" ? files.withFilesInside(value, base) : value;
    try {
      element.setAttribute(name, own);
    } catch {
      // The parser takes names that `setAttribute` does not.
    }
  }
}

/** @param {Document} page @param {CopiedNode} node @param {string} base @param {Files} files @returns {Element} */
function buildElement(page, node, base, files) {
  const isBuilt = /^[a-z][\w.-]*$/i.test(node.tag ?? "") && !NEVER_BUILT.test(node.tag ?? "");
  const element = page.createElementNS(node.namespace ?? HTML, isBuilt ? String(node.tag) : "span");
  setAttributes(element, node, base, files);
  const picture = node.file && node.tag !== "style" && files.resolve(node.file, base);
  if (node.tag === "style") element.textContent = files.sheet(node.file ?? "", base);
  else if (node.tag === "img" && picture) element.setAttribute("src", picture);
  else if (node.tag === "textarea") element.textContent = node.value ?? "";
  else if (node.value !== undefined) element.setAttribute("value", node.value);
  if (node.tag === "canvas" && picture) {
    // A canvas shows only its fallback where no script runs.
    const image = page.createElement("img");
    setAttributes(image, node, base, files);
    return Object.assign(image, { src: picture });
  }
  if (node.tag === "input") element.toggleAttribute("checked", Boolean(node.checked));
  if (node.tag === "option") element.toggleAttribute("selected", Boolean(node.checked));
  if (node.tag === "iframe") element.setAttribute("sandbox", "allow-same-origin");
  return element;
}

/** @param {Document} page @param {CopiedDocument} copied @param {Files} files @returns {Node[]} */
function buildNodes(page, { nodes, base }, files) {
  /** @type {Node[]} */
  const built = [];
  for (const node of nodes) {
    const parent = built[node.parent ?? -1];
    if (node.tag === "#shadow") {
      built.push(attachShadow(/** @type {Element} */ (parent)) ?? page.createDocumentFragment());
      continue;
    }
    const own = node.tag ? buildElement(page, node, base, files) : page.createTextNode(node.text ?? "");
    parent?.appendChild(own);
    built.push(own);
  }
  return built;
}

/** @param {Element} host @returns {ShadowRoot | null} */
function attachShadow(host) {
  try {
    return host.attachShadow({ mode: "open" });
  } catch {
    // It has been built as an element that cannot have one.
    return null;
  }
}

/** @param {HTMLIFrameElement} frame @param {CopiedDocument} copied @param {Files} files @returns {Node[]} */
function fill(frame, copied, files) {
  const page = frame.contentDocument;
  if (!page || !copied?.nodes.length) return [];
  page.open();
  page.write(copied.isQuirky ? "" : "<!doctype html>");
  page.close();
  const built = buildNodes(page, copied, files);
  built[0].appendChild(Object.assign(page.createElement("style"), { textContent: STILL }));
  page.documentElement.replaceWith(built[0]);
  copied.nodes.forEach(({ layer }, place) => {
    const element = /** @type {HTMLDialogElement} */ (built[place]);
    if (layer === "modal") element.showModal?.();
    if (layer === "popover" && element.popover) element.showPopover();
  });
  copied.nodes.forEach(({ scroll }, place) => {
    if (scroll)
      /** @type {Element} */ (built[place]).scrollTo({ left: scroll[0], top: scroll[1], behavior: "instant" });
  });
  return built;
}

/**
 * @param {HTMLIFrameElement} frame it must be in the document, and sandboxed @param {View} view @param {Trace} trace
 * @param {Files} files @returns {Node[][]} the nodes of each of the view's frames
 */
export function rebuild(frame, view, trace, files) {
  /** @type {Node[][]} */
  const frames = [];
  for (const { document, holder } of view.frames) {
    const own = /** @type {HTMLIFrameElement | undefined} */ (holder ? frames[holder.frame]?.[holder.node] : frame);
    frames.push(own?.localName === "iframe" && own.isConnected ? fill(own, trace.documents[document], files) : []);
  }
  return frames;
}
