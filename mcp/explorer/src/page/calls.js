// Talks to the server, and holds what the page's parts share. Text from an application is only ever set as text.

/**
 * @typedef {object} Row
 * @property {string | null} ref
 * @property {number} depth
 * @property {string} role
 * @property {string} name
 * @property {string | null} value
 * @property {"select" | "field" | "box" | "other"} kind
 * @property {boolean} isChecked
 * @property {number[] | null} box
 * @typedef {{result?: any, error?: {code?: string, message: string}, picture?: string, screen?: string}} Answer
 */

// A fragment is sent to no server. It is kept for a reload, and taken out of the address, where others might see it.
if (location.hash) sessionStorage.token = location.hash.slice(1);
history.replaceState(null, "", "/");

export const state = { session: "", mayAct: true, rows: /** @type {Row[]} */ ([]) };

/** @template {HTMLElement} [T=HTMLInputElement] @param {string} id @returns {T} */
export const byId = (id) => /** @type {T} */ (document.getElementById(id));

/** @param {string} tag @param {string} className @param {(Node | string)[]} children @returns {HTMLElement} */
export function part(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** @param {object} request @returns {Promise<Answer>} */
export async function ask(request) {
  const headers = { authorization: `Bearer ${sessionStorage.token}` };
  try {
    const response = await fetch("/call", { method: "POST", headers, body: JSON.stringify(request) });
    if (response.status !== 401) return await response.json();
    return { error: { code: "GONE", message: "Open the whole address that Yam has printed, with its token." } };
  } catch {
    return { error: { code: "GONE", message: "The explorer has ended." } };
  }
}

/** @param {string} tool @param {object} [given] @returns {Promise<Answer>} */
export const call = (tool, given) => ask({ want: "tool", tool, arguments: { session: state.session, ...given } });

/** @param {string} text @param {boolean} [isBad] */
export function tell(text, isBad = false) {
  Object.assign(byId("news"), { textContent: text, className: isBad ? "bad" : "" });
}

let isActing = false;

/**
 * Makes a call that may join the flow. A second press meanwhile is dropped, so that nothing is done twice.
 * @param {string} tool @param {object} given @param {string} intent @returns {Promise<boolean>} whether it worked
 */
export async function perform(tool, given, intent) {
  if (isActing) return false;
  isActing = true;
  tell("Working…");
  const isKept = byId("recording").checked;
  const { result, error } = await call(tool, {
    ...given,
    intent: isKept ? intent : null,
    ...(tool === "act" && { changes: false }),
  });
  isActing = false;
  const dialog =
    result?.dialog &&
    `A dialog said "${result.dialog.message}", and was ${result.dialog.accepted ? "accepted" : "dismissed"}.`;
  const notes = [dialog, result?.notRecorded, ...(result?.notes ?? []), ...(result?.failedRequests ?? [])];
  tell(error?.message ?? ["Done.", ...notes.filter(Boolean)].join(" "), Boolean(error));
  dispatchEvent(new Event("performed"));
  return !error;
}
