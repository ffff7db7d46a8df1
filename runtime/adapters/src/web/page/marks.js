// What a control says of itself to scripts and style sheets. An icon has little else to be known by.

import { referenced } from "./dom.js";
import { nameOf } from "./names.js";
import { textOf } from "./text.js";

const TOOLTIP = /^data-(.*-)?(title|tooltip|tip)$/;
/** Words only, so that no id of a record, address or token is taken along. */
const IDENTIFIER = /^[a-z][a-z:_-]{2,50}$/i;

/** @param {string} address */
const fileName = (address) => /([a-z][\w-]*)(\.\w+)?(\?.*)?$/i.exec(address.slice(-100))?.[1] ?? "";

/** The line that explains a control which has no name. @param {Element} element */
function helpOf(element) {
  const help = referenced(element, "aria-describedby")
    .map((line) => textOf(line))
    .join(" ");
  return help && help.length <= 100 && !nameOf(element) ? help : "";
}

/** As attributes `tooltip` and `marks`. @param {Element} element @param {string[]} ignored @returns {string[][]} */
export function marksOf(element, ignored) {
  const data = [...element.attributes].filter(({ name }) => name.startsWith("data-") && !ignored.includes(name));
  const tooltip = data.find(({ name, value }) => TOOLTIP.test(name) && value.length <= 100)?.value ?? helpOf(element);
  const picture = element.matches("img,input[type=image]")
    ? element.getAttribute("src")
    : element.localName === "svg"
      ? element.querySelector("use")?.href.baseVal
      : null;
  const values = data.filter(({ name }) => !TOOLTIP.test(name)).map(({ value }) => value);
  if (picture && !picture.startsWith("data:")) values.push(fileName(picture));
  const marks = values.filter((value) => IDENTIFIER.test(value) && !["true", "false"].includes(value));
  return [
    ["tooltip", tooltip.trim()],
    ["marks", marks.slice(0, 4).join(" ")],
  ].filter(([, value]) => value);
}
