// Keeps the page up to date with its session, and works the bar at the top and the flow.

import { ask, byId, call, part, perform, state, tell } from "./calls.js";
import { show } from "./picture.js";

const PAUSE_BETWEEN_LOOKS_MS = 400;

const start = await ask({ want: "start" });
const { isShared, caller } = start.result ?? {};
const ending = /** @type {HTMLDialogElement} */ (byId("ending"));
let isInControl = false;
/** What each part was last drawn from. @type {Map<string, string>} */
const drawn = new Map();

/** @param {string} id @param {unknown} source @param {() => HTMLElement[]} draw */
function redraw(id, source, draw) {
  if (drawn.get(id) !== JSON.stringify(source)) byId(id).replaceChildren(...draw());
  drawn.set(id, JSON.stringify(source));
}

/** @param {string} title @param {string} text @param {string} [flow] */
function end(title, text, flow = "") {
  if (ending.open) return;
  [title, flow, text].forEach((words, place) => (ending.children[place].textContent = words));
  ending.showModal();
}

/** @param {{step: number, text: string, failed?: boolean}} step @returns {HTMLElement} */
function listedStep({ step, text, failed }) {
  const drop = Object.assign(part("button", "quiet", "✕"), { ariaLabel: "Take out", title: "Take it out of the flow" });
  drop.addEventListener("click", () => call("trajectory", { action: "drop", step }).then(look));
  return part("li", failed ? "bad" : "", part("span", "", text), drop);
}

/** @param {{sessionId: string, openedBy: string, controller?: string}[]} sessions */
function showSessions(sessions) {
  const label = (/** @type {(typeof sessions)[0]} */ it) => `${it.openedBy} (${it.sessionId})`;
  redraw("sessions", sessions.map(label), () => sessions.map((it) => new Option(label(it), it.sessionId)));
  byId("sessions").value = state.session;
  const holder = sessions.find(({ sessionId }) => sessionId === state.session)?.controller;
  isInControl = holder === caller;
  // In a session that someone else may be driving, a person acts only once they have said so.
  state.mayAct = isInControl;
  byId("holder").textContent = isInControl ? "You are in control" : holder ? `${holder} is in control` : "Watching";
  byId("control").textContent = isInControl ? "Give control back" : "Take control";
  for (const control of document.querySelectorAll(".acts")) control.toggleAttribute("disabled", !state.mayAct);
}

async function look() {
  if (isShared) showSessions((await ask({ want: "tool", tool: "sessions", arguments: {} })).result?.sessions ?? []);
  const [page, flow] = [await call("watch"), await call("trajectory")];
  if (page.error?.code === "GONE") return end("Not connected", page.error.message);
  if (page.error) tell(page.error.message, true);
  else show(page);
  const steps = flow.result?.steps ?? [];
  redraw("steps", steps, () => steps.map(listedStep));
}

/** @param {string} id @param {() => unknown} submit */
function onSubmit(id, submit) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
}

onSubmit("go", () => {
  const url = byId("address").value;
  byId("address").blur();
  return perform("act", { action: "navigate", args: { url } }, "Go to the page");
});
onSubmit("saying", async () => {
  const sentence = byId("sentence").value;
  if (await perform("act", { sentence }, sentence)) byId("sentence").value = "";
});
onSubmit("proposing", async () => {
  const { result, error } = await ask({ want: "propose", session: state.session, name: byId("name").value });
  if (error) return tell(error.message, true);
  end("Proposed", `Next, in a terminal: yam proposal review ${result.proposal}`, result.flow);
  await ask({ want: "end" });
});
byId("back").addEventListener("click", () => perform("act", { action: "back" }, "Go back"));
byId("sessions").addEventListener("change", () => (state.session = byId("sessions").value));
byId("control").addEventListener("click", async () => {
  const { error } = await call("control", { action: isInControl ? "release" : "take" });
  tell(error?.message ?? "", Boolean(error));
  await look();
});
addEventListener("performed", look);

if (start.error) {
  end("Not connected", start.error.message);
} else {
  state.session = start.result.session;
  byId("name").value = start.result.name ?? "";
  byId("sessions").hidden = byId("control").hidden = !isShared;
  // What a person does in an agent's session, such as giving a second factor, is seldom meant for its flow.
  byId("recording").checked = !isShared;
}
while (!ending.open) {
  if (!document.hidden) await look();
  await new Promise((resolve) => setTimeout(resolve, PAUSE_BETWEEN_LOOKS_MS));
}
