// Tells whether a place takes the files that are dragged over it. A page says so by cancelling the event.

/** @type {{event: Event, wasTakenInside: boolean | undefined} | null} */
let last = null;

/** @param {Event} event */
function onDrag(event) {
  last = { event, wasTakenInside: undefined };
}

/** Many pages cancel every drag at their root, only so that a stray file is not opened. @param {Event} event */
function onLeavingTheBody(event) {
  if (last) last.wasTakenInside = event.defaultPrevented;
}

export function watchDrag() {
  last = null;
  for (const type of ["dragover", "drop"]) {
    addEventListener(type, onDrag, true);
    document.body?.addEventListener(type, onLeavingTheBody);
  }
}

/** Whether something below the page's root took the last drag event. */
export function isDragTaken() {
  return last !== null && last.event.defaultPrevented && last.wasTakenInside !== false;
}
