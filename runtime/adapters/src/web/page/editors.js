// Code editors draw their own text, close brackets and indent as one types. So Yam pastes into them, and reads them
// from what they draw.

import { textNodes } from "./dom.js";
import { editorOf } from "./standins.js";
import { rectOfText, sightOfText } from "./visibility.js";

/** @param {Element} field */
export function isCodeEditor(field) {
  if (editorOf(field)) return true;
  return field instanceof HTMLElement && field.isContentEditable && /mono/i.test(getComputedStyle(field).fontFamily);
}

/** @param {Text} text @param {Element} holder */
function isLineNumber(text, holder) {
  return /^\s*\d+\s*$/.test(text.data) && /right|end/.test(getComputedStyle(holder).textAlign);
}

/** The lines that it draws, from the top, whatever their order in the document. @param {Element} editor */
export function editorText(editor) {
  const runs = [];
  for (const [text, holder] of textNodes(editor, true)) {
    if (isLineNumber(text, holder) || sightOfText(text, holder) !== "visible") continue;
    const { top, bottom, left } = rectOfText(text);
    runs.push({ text: text.data, top, middle: (top + bottom) / 2, left });
  }
  /** @type {(typeof runs)[]} */
  const lines = [];
  for (const run of runs.sort((a, b) => a.top - b.top)) {
    const line = lines.at(-1);
    if (line && run.top < line[0].middle) line.push(run);
    else lines.push([run]);
  }
  const written = lines.map((line) =>
    line
      .sort((a, b) => a.left - b.left)
      .map((run) => run.text)
      .join(""),
  );
  return written
    .map((line) => line.replaceAll("\u00a0", " ").replaceAll("\u200b", "").trimEnd())
    .join("\n")
    .trimEnd();
}

/** Says whether the editor took it. The system's clipboard is left alone. @param {Element} field @param {string} text */
export function paste(field, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  // Firefox ignores `clipboardData`, and takes the text in two fields of its own.
  const init = { clipboardData, dataType: "text/plain", data: text, bubbles: true, cancelable: true, composed: true };
  const event = new ClipboardEvent("paste", init);
  return !field.dispatchEvent(event);
}
