// Notes when the page's short timers are due, and tells the page script when it asks. Timers can be seen only from
// the page's own world, so this runs there. It adds no global, and callbacks are passed on as they are.

{
  /** Longer ones are clocks and time-outs, rather than a pause before drawing something. */
  const LONGEST_MS = 999;
  const MOST_KEPT = 1000;
  /** @type {Map<unknown, number>} */
  const due = new Map();
  const now = performance.now.bind(performance);

  window.setTimeout = new Proxy(setTimeout, {
    apply(set, receiver, args) {
      const id = Reflect.apply(set, receiver, args);
      if (typeof args[1] === "number" && args[1] > 0 && args[1] <= LONGEST_MS) due.set(id, now() + args[1]);
      if (due.size > MOST_KEPT) due.delete(due.keys().next().value);
      return id;
    },
  });
  window.clearTimeout = new Proxy(clearTimeout, {
    apply(clear, receiver, args) {
      due.delete(args[0]);
      return Reflect.apply(clear, receiver, args);
    },
  });
  addEventListener("yam:timers", () =>
    dispatchEvent(new CustomEvent("yam:timers-left", { detail: Math.max(0, ...due.values()) - now() })),
  );
}
