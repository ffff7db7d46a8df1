// Finds the page's closed shadow roots, which the browser hides from scripts.

import { adoptClosedRoot, queryAll, shadowOf } from "./dom.js";
import { loaded } from "./watch.js";

const BUILT_IN_HOSTS = "article,aside,blockquote,body,div,footer,h1,h2,h3,h4,h5,h6,header,main,nav,p,section,span";

/** The hooks announce each root that a script attaches. */
export function watchClosedRoots() {
  addEventListener("yam:closed-root", (event) => {
    const root = event instanceof SubmitEvent ? event.submitter?.getRootNode() : undefined;
    if (root instanceof ShadowRoot) adoptClosedRoot(root);
  });
}

/** A host draws what its children do not account for, or leaves its children undrawn. @param {Element} element */
function mayHostARoot(element) {
  if (shadowOf(element)) return false;
  if (element.localName.includes("-")) return true;
  if (!(element instanceof HTMLElement) || !element.matches(BUILT_IN_HOSTS)) return false;
  const child = element.firstElementChild;
  if (child) return child.hasAttribute("slot") || getComputedStyle(child).display === "";
  return element.offsetHeight > 0 && element.offsetWidth > 0 && !element.textContent.trim();
}

/** A root that the markup declares is announced by nothing, so the driver asks the browser about these elements. */
export async function possibleHosts() {
  await loaded();
  return queryAll("*").filter(mayHostARoot);
}
