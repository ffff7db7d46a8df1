// The panel beside the page: a step's failure, element, values, requests and console.

/** @import { CopiedNode, Step, TracedRequest } from "./types.js" */

/** @param {string} tag @param {string} className @param {(Node | string)[]} children @returns {HTMLElement} */
export function part(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** @param {number} millis @returns {string} */
export const duration = (millis) => (millis < 1000 ? `${millis} ms` : `${(millis / 1000).toFixed(1)} s`);

/** One that the page has called off has not. @param {TracedRequest} request @returns {boolean} */
export const hasFailed = ({ failure, status }) => Boolean(failure && !/ABORTED/.test(failure)) || (status ?? 0) >= 400;

/** @param {CopiedNode | undefined} node @returns {HTMLElement} */
export function markup(node) {
  if (!node) return part("p", "faint markup", "Click anything on the page to see its markup.");
  const attributes = [...(node.attributes ?? []), ...(node.value === undefined ? [] : [["value", node.value]])];
  const written = attributes.flatMap(([name, value]) => [
    " ",
    part("span", "faint", `${name}=`),
    `"${value.slice(0, 300)}"`,
  ]);
  return part("pre", "markup", "<", part("b", "", node.tag ?? ""), ...written, ">");
}

/** @param {string} body @returns {string} */
function laidOut(body) {
  try {
    // A long number would lose digits.
    return /\d{16}/.test(body) ? body : JSON.stringify(JSON.parse(body), null, 2);
  } catch {
    return body;
  }
}

/** @param {TracedRequest} request @returns {HTMLElement} */
function requestEntry(request) {
  const { method, url, status, failure, ms, requestBody, responseBody } = request;
  const address = URL.parse(url);
  const summary = part(
    "summary",
    hasFailed(request) ? "failed" : "passed",
    part("b", "mark", String(status ?? (failure ? "✗" : "…"))),
    part("code", "", `${method} ${address ? address.pathname + address.search : url}`),
    part("span", "time", ms === undefined ? "no answer" : duration(ms)),
  );
  const facts = Object.entries({ Address: url, Failure: failure, Sent: requestBody, Got: responseBody });
  const shown = facts.flatMap(([title, text]) => (text ? [part("h4", "", title), part("pre", "", laidOut(text))] : []));
  return Object.assign(part("details", "", summary, ...shown), { open: hasFailed(request) && request.isCall });
}

/** @param {Step} step @param {CopiedNode | undefined} element @param {string[]} notes @returns {HTMLElement[]} */
export function details(step, element, notes) {
  const section = (/** @type {string} */ title, /** @type {HTMLElement[]} */ entries) =>
    entries.length ? [part("h3", "", title), ...entries] : [];
  const isTelling = (/** @type {TracedRequest} */ request) => request.isCall || hasFailed(request);
  const others = step.requests.filter((request) => !isTelling(request));
  const folded = part(
    "details",
    "",
    part("summary", "faint", `${others.length} for scripts, styles and images`),
    ...others.map(requestEntry),
  );
  const messages = step.console.map(({ level, text, stack }) => {
    const calls = level === "error" ? stack.map((call) => `\n  at ${call}`).join("") : "";
    return part("pre", level === "error" ? "error" : "", text, part("span", "faint", calls));
  });
  const values = Object.entries(step.values).map(([name, value]) =>
    part("pre", "", part("span", "faint", `${name} `), value),
  );
  return [
    part("p", "sentence", step.text),
    part("p", "faint", `${step.file}${step.line ? `:${step.line}` : ""}`),
    ...(step.message ? [part("pre", "error", step.message)] : []),
    ...section("Element", step.view ? [markup(element)] : []),
    ...section("Values", values),
    ...section("Requests", [...step.requests.filter(isTelling).map(requestEntry), ...(others.length ? [folded] : [])]),
    ...section("Console", messages),
    ...notes.map((note) => part("p", "advice", note)),
  ];
}
