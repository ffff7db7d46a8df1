// Follows the keys of one `Type`. The driver sends them all at once. When the page is not ready for the next one, that
// key and the rest are held back from it, and the driver is told how many went through. So no key arrives twice.

import { askHooks } from "./dom.js";
import { isCodeEditor } from "./editors.js";
import { isTextField, valueOf } from "./states.js";

/** How long the timers that one key set may hold up the next. */
const LONGEST_PAUSE_MS = 1000;

export class Typing {
  /** @param {Element} field @param {string} text @param {boolean} startsByErasing */
  constructor(field, text, startsByErasing) {
    this.field = field;
    this.text = text;
    this.isPlainField = isTextField(field) && !isCodeEditor(field);
    /** The text must wait unless the first key, a Backspace, has emptied the field. */
    this.mustBeEmptied = startsByErasing;
    /** How many keys the page has had since the driver last asked. */
    this.taken = 0;
    this.isKeyDown = false;
    /** Why keys are being held back. @type {"timers" | "occupied" | null} */
    this.pause = null;
    /** Insertions that the field's `maxlength` had no room for. @type {Event[]} */
    this.overflows = [];
    this.wasWhole = false;
    this.hasPageChanged = false;
    /** The keys went on in another box, so no one field holds the text. */
    this.hasMovedOn = false;
    this.observer = new MutationObserver((records) => {
      if (records.every((record) => record.target === this.field)) return;
      this.hasPageChanged = true;
      this.observer.disconnect();
    });
    this.observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  }

  /** Whether the event must be kept from the page for now. @param {Event} event */
  holdsBack(event) {
    // Text that no key types comes with no key event.
    const startsKey = event.type === "keydown" || (event.type === "beforeinput" && !this.isKeyDown);
    if (event.type === "keydown" || event.type === "keyup") this.isKeyDown = event.type === "keydown";
    if (startsKey && !this.pause) {
      this.pause = this.reasonToPause(event);
      if (!this.pause) this.taken++;
    }
    return this.pause !== null;
  }

  /** @param {Event} event @returns {Typing["pause"]} */
  reasonToPause(event) {
    if (this.isPlainField && askHooks("must-key-wait")) return "timers";
    const isBackspace = event instanceof KeyboardEvent && event.key === "Backspace";
    if (!this.mustBeEmptied || isBackspace) return null;
    this.mustBeEmptied = false;
    // A masked field gives up one character at a time.
    return valueOf(this.field) ? "occupied" : null;
  }

  /** Hears each event that goes through, before the page does. @param {Event} event */
  hear(event) {
    const { field } = this;
    if (!(event instanceof InputEvent) || !isTextField(field) || !this.isPlainField) return;
    if (event.type === "input") this.wasWhole = field.value === this.text;
    else if (event.inputType.startsWith("insert") && field.maxLength >= 0 && field.selectionStart !== null) {
      const kept = field.value.length - ((field.selectionEnd ?? 0) - field.selectionStart);
      if (kept + (event.data?.length ?? 1) > field.maxLength) this.overflows.push(event);
    }
  }

  /** Lets the timers of the last key run, and says how far the keys got. Keys then go through again. */
  async progress() {
    const nextTask = () => new Promise((resolve) => setTimeout(resolve));
    const deadline = performance.now() + LONGEST_PAUSE_MS;
    // The last key's timers are awaited only for a known mask, since no further key can be lost to them.
    const mustWait = this.pause === "timers" || askHooks("is-masked");
    do await nextTask();
    while (mustWait && askHooks("must-key-wait") && performance.now() < deadline);
    if (mustWait) await nextTask();
    const progress = {
      taken: this.taken,
      pause: this.pause,
      isMasked: askHooks("is-masked"),
      holds: this.field.isConnected && !this.hasMovedOn ? valueOf(this.field) : null,
      wasCutShort: this.overflows.some((event) => !event.defaultPrevented),
      wasWhole: this.wasWhole,
      hasPageChanged: this.hasPageChanged,
    };
    this.taken = 0;
    this.pause = null;
    return progress;
  }

  end() {
    this.observer.disconnect();
  }
}
