// Tells the page script two things about elements that can be seen only from the page's own world.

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

/** A box that hides its overflow can still be scrolled if a script takes over the wheel there. */
function noteWheelListeners() {
  const listening = new WeakSet();
  addEventListener(
    "yam:takes-wheel",
    (question) => listening.has(question.composedPath()[0]) && question.preventDefault(),
    true,
  );
  wrap(EventTarget.prototype, "addEventListener", (add, target, args) => {
    if (args[0] === "wheel" && target && !args[2]?.passive) listening.add(target);
    return apply(add, target, args);
  });
}

export function watchElements() {
  shareClosedRoots();
  noteWheelListeners();
}
