// What can be done with the element that the person has chosen.

import { byId, call, part, perform, state } from "./calls.js";

/** @import { Row } from "./calls.js" */
/** @typedef {[label: string, tool: string, given: () => object]} Choice */

const panel = byId("choices");
const text = byId("text");
const secret = byId("secret");

/** @param {Row} row @returns {Choice[]} */
function actionsOn({ kind, isChecked }) {
  /** @param {string} label @param {string} action @param {() => object} [args] @returns {Choice} */
  const act = (label, action, args) => [
    label,
    "act",
    () => ({ action, args: args?.(), secrets: secret.checked ? [text.value] : [] }),
  ];
  const typed = () => ({ value: text.value });
  const own = {
    field: [act("Type", "type", typed), act("Type and press Enter", "type", () => ({ ...typed(), submit: true }))],
    select: [act("Select", "selectOption", typed)],
    box: [act(isChecked ? "Uncheck" : "Check", "setChecked", () => ({ checked: !isChecked }))],
    other: [],
  };
  return [...own[kind], act("Click", "click"), act("Hover", "hover")];
}

/** @param {Row} row @returns {Choice[]} */
function checksOn({ kind, name, value, isChecked }) {
  /** @param {string} label @param {object} predicate @returns {Choice} */
  const check = (label, predicate) => [label, "check", () => ({ predicate })];
  /** @type {Choice} */
  const remember = ["Remember it", "read", () => ({ kind: kind === "other" ? "text" : "value" })];
  const own = {
    field: [check("It has this value", { kind: "value", value: value ?? "" }), remember],
    select: [remember],
    box: [check(isChecked ? "It is checked" : "It is not checked", { kind: "checked", negate: !isChecked })],
    other: name ? [check("It says this", { kind: "textContains", value: name }), remember] : [],
  };
  return [check("It is visible", { kind: "visible" }), ...own[kind]];
}

/** @param {Row} row @returns {HTMLElement[]} */
function optionsOf(row) {
  const after = state.rows.slice(state.rows.findIndex(({ ref }) => ref === row.ref) + 1);
  const end = after.findIndex(({ depth }) => depth <= row.depth);
  return after.slice(0, end < 0 ? undefined : end).map(({ name }) => part("option", "", name));
}

/** @param {Row | undefined} row */
export async function choose(row) {
  panel.hidden = true;
  if (!row?.ref) return;
  const phrase = (await call("describe", { ref: row.ref })).result?.phrase ?? `this ${row.role}`;
  const button = (/** @type {Choice} */ [label, tool, given]) => {
    const element = Object.assign(part("button", tool === "act" ? "acts" : "", label), {
      disabled: tool === "act" && !state.mayAct,
    });
    element.addEventListener("click", async () => {
      const intent = byId("intent").value.trim() || `${label}: ${phrase}`;
      if (await perform(tool, { ref: row.ref, ...given() }, intent)) close();
    });
    return element;
  };
  byId("chosen").textContent = phrase;
  byId("giving").hidden = row.kind !== "field" && row.kind !== "select";
  byId("options").replaceChildren(...(row.kind === "select" ? optionsOf(row) : []));
  byId("actions").replaceChildren(...actionsOn(row).map(button));
  byId("checks").replaceChildren(...checksOn(row).map(button));
  panel.hidden = false;
  (byId("giving").hidden ? byId("intent") : text).focus();
}

function close() {
  panel.hidden = true;
  text.value = byId("intent").value = "";
}

secret.addEventListener("change", () => (text.type = secret.checked ? "password" : "text"));
byId("cancel").addEventListener("click", close);
byId("giving").addEventListener("submit", (event) => {
  event.preventDefault();
  byId("actions").querySelector("button")?.click();
});
panel.addEventListener("keydown", ({ key }) => key === "Escape" && close());
