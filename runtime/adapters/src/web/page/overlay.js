// The bar and the outline that a person sees. They take no input and sit in a closed shadow root outside the body, so
// neither the page nor Yam's own looks ever meet them.

/** @typedef {{lead: string, words: string, aside: string, buttons: string[]}} Notice */

const OVERLAY_STYLE = `
  :host { all: initial !important; position: fixed !important; inset: 0 !important; pointer-events: none !important }
  .outline { position: fixed; box-sizing: border-box; border: 2px solid #e81e8c; border-radius: 4px; background: #e81e8c1a }
  .bar { position: fixed; left: 50%; bottom: 20px; translate: -50%; display: flex; align-items: center; gap: 10px;
    box-sizing: border-box; width: 640px; max-width: calc(100vw - 32px); padding: 10px 12px 10px 16px;
    border-radius: 12px; background: #211a26; color: #fff; box-shadow: 0 6px 28px #0006, 0 0 0 1px #fff3;
    font: 15px/1.35 system-ui, sans-serif }
  .bar.faded { opacity: 0.25 }
  .dot { flex: none; width: 10px; height: 10px; border-radius: 50%; background: #ff4fae }
  .said { flex: 1; min-width: 0 }
  .said > * { overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
  b { color: #ffb3dc }
  .aside { color: #c9bfd2; font-size: 13px }
  .button { flex: none; padding: 7px 12px; border-radius: 8px; background: #463a50; font-size: 14px }
  .button.under { background: #e81e8c }`;

/** @type {{host: HTMLElement, outline: HTMLElement, bar: HTMLElement} | null} */
let overlay = null;

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
function part(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function buildOverlay() {
  const [host, outline, bar] = [document.createElement("div"), part("div", "outline"), part("div", "bar")];
  const [root, sheet] = [host.attachShadow({ mode: "closed" }), new CSSStyleSheet()];
  sheet.replaceSync(OVERLAY_STYLE);
  root.adoptedStyleSheets = [sheet];
  root.append(outline, bar);
  host.popover = "manual";
  outline.hidden = true;
  return { host, outline, bar };
}

/** @param {Notice} notice */
export function showNotice({ lead, words, aside, buttons }) {
  overlay ??= buildOverlay();
  const said = part("div", "said", part("div", "", lead, part("b", "", words)), part("div", "aside", aside));
  overlay.bar.replaceChildren(part("div", "dot"), said, ...buttons.map((label) => part("div", "button", label)));
  if (!overlay.host.isConnected) document.documentElement.append(overlay.host);
  // Showing it again puts it over any dialog that has opened since.
  overlay.host.togglePopover(false);
  overlay.host.togglePopover(true);
}

export function hideOverlay() {
  overlay?.host.remove();
  overlay = null;
}

/** @param {Element} element @param {MouseEvent} event */
function isUnder(element, { x, y }) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return x >= left && x < right && y >= top && y < bottom;
}

/** The label of the bar's button that the pointer is on. @param {MouseEvent} event */
export function buttonAt(event) {
  return [...(overlay?.bar.querySelectorAll(".button") ?? [])].find((button) => isUnder(button, event))?.textContent;
}

/** The bar fades where it hides the page. @param {MouseEvent} event @param {Element | null} outlined */
export function followPointer(event, outlined) {
  if (!overlay) return;
  const [label, box] = [buttonAt(event), outlined?.getBoundingClientRect()];
  for (const button of overlay.bar.querySelectorAll(".button"))
    button.classList.toggle("under", button.textContent === label);
  overlay.bar.classList.toggle("faded", !label && isUnder(overlay.bar.children[1], event));
  overlay.outline.hidden = !box || Boolean(label);
  if (box)
    overlay.outline.style.cssText = `left:${box.x - 3}px;top:${box.y - 3}px;width:${box.width + 6}px;height:${box.height + 6}px`;
}
