// Tells the page script some things about elements that can be seen only from the page's own world.

import { apply, wrap } from "./tasks.js";

/** No event carries a closed root to another world, but one can carry an element that is inside it for a moment. */
function shareClosedRoots() {
  const Carrier = SubmitEvent;
  const create = document.createElement.bind(document);
  const dispatch = dispatchEvent.bind(window);
  wrap(Element.prototype, "attachShadow", (attach, host, args) => {
    const root = apply(attach, host, args);
    if (root.mode === "closed") {
      const submitter = root.appendChild(create("span"));
      dispatch(new Carrier("yam:closed-root", { submitter }));
      submitter.remove();
    }
    return root;
  });
}

const PRESSES = new Set(["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "touchstart"]);

const takesWheel = new WeakSet();
const takesPresses = new WeakSet();

let listenersAdded = 0;

/** Rises as scripts set the page up. It is for a browser that cannot be asked for its listeners. */
export function countListeners() {
  const elements = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("*")]);
  return listenersAdded + elements.filter((it) => it.onclick || it.oninput || it.onchange || it.onsubmit).length;
}

function noteListeners() {
  const NodeClass = Node;
  wrap(EventTarget.prototype, "addEventListener", (add, target, args) => {
    if (target instanceof NodeClass) listenersAdded++;
    if (args[0] === "wheel" && target && !args[2]?.passive) takesWheel.add(target);
    if (PRESSES.has(args[0]) && target) takesPresses.add(target);
    return apply(add, target, args);
  });
}

/** A box that hides its overflow can still be scrolled if a script takes over the wheel there. */
function answerAboutTheWheel() {
  addEventListener(
    "yam:takes-wheel",
    (question) => takesWheel.has(question.composedPath()[0]) && question.preventDefault(),
    true,
  );
}

/** The answer is an event on the element that was asked about and on each below it, if it listens for a press. */
function answerAboutPresses() {
  const Answer = Event;
  /** @param {ParentNode} root */
  function announceBelow(root) {
    for (const element of /** @type {HTMLElement[]} */ ([root, ...root.querySelectorAll("*")])) {
      if (takesPresses.has(element) || element.onclick || element.onmousedown || element.onpointerdown) {
        element.dispatchEvent(new Answer("yam:listens", { composed: true }));
      }
      if (element.shadowRoot) announceBelow(element.shadowRoot);
    }
  }
  addEventListener(
    "yam:who-listens",
    (question) => announceBelow(/** @type {Element} */ (question.composedPath()[0])),
    true,
  );
}

export function watchElements() {
  answerAboutTheWheel();
  answerAboutPresses();
  shareClosedRoots();
  noteListeners();
}
