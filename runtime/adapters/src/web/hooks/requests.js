// Follows the requests that a script waits for, until it has read their answers. A stream counts only until it opens.

import { noteStream } from "./pushes.js";
import {
  apply,
  construct,
  createTask,
  endTask,
  follow,
  isBackground,
  openTask,
  progress,
  taskOfTarget,
  wrap,
} from "./tasks.js";

/** @import { Task } from "./tasks.js" */

const BODY_READERS = ["arrayBuffer", "blob", "bytes", "formData", "json", "text"];
const BODY_COMPARED = 500;
const MOST_PATHS = 1000;

const Address = URL;
const RequestClass = Request;
/** The method and path of each request so far. @type {Set<string>} */
const pathsSeen = new Set();

/** @param {unknown} method @param {unknown} address @param {unknown} body @returns {Task} */
function requestTask(method, address, body) {
  const verb = String(method).toUpperCase();
  const url = Address.parse(String(address), globalThis.document?.baseURI ?? location.href);
  const sent = typeof body === "string" ? body.slice(0, BODY_COMPARED) : "";
  // A poll may differ from its last round in a time stamp.
  const signature = `${verb} ${url} ${sent}`.replace(/\d{6,}/g, "");
  const task = createTask("request", signature, verb === "GET");
  task.method = verb;
  task.url = url?.href ?? "";

  // A loop may only be working off a queue that the action has added to.
  const path = `${verb} ${url?.pathname.replace(/\d+/g, "")}`;
  task.isDoubtful = isBackground(task) && !pathsSeen.has(path);
  if (pathsSeen.size < MOST_PATHS) pathsSeen.add(path);
  if (!isBackground(task)) progress.requestsSent++;
  return task;
}

function watchFetch() {
  /** @type {WeakMap<object, Task>} */
  const taskOfResponse = new WeakMap();
  wrap(globalThis, "fetch", (fetch, receiver, args) => {
    const promise = apply(fetch, receiver, args);
    const request = args[0] instanceof RequestClass ? args[0] : { method: "GET", url: args[0] };
    const task = requestTask(args[1]?.method ?? request.method, request.url, args[1]?.body);
    return follow(task, promise, (response) => {
      taskOfResponse.set(response, task);
      if (isStream(response.headers.get("content-type"))) noteStream(task.origin);
    });
  });
  wrap(Response.prototype, "clone", (clone, response, args) => {
    const copy = apply(clone, response, args);
    const task = taskOfResponse.get(response);
    if (task) taskOfResponse.set(copy, task);
    return copy;
  });
  for (const reader of BODY_READERS) {
    wrap(Response.prototype, reader, (read, response, args) => {
      const task = taskOfResponse.get(response);
      const promise = apply(read, response, args);
      return task && !isStream(response.headers.get("content-type")) ? follow({ ...task }, promise) : promise;
    });
  }
}

/** @param {string | null} contentType */
function isStream(contentType) {
  return contentType?.startsWith("text/event-stream") === true;
}

function watchXmlHttpRequests() {
  /** @type {WeakMap<object, unknown[]>} */
  const opened = new WeakMap();
  const listen = EventTarget.prototype.addEventListener;
  /** @param {Event} event */
  const onStateChange = (event) => {
    const request = /** @type {XMLHttpRequest} */ (event.target);
    const task = taskOfTarget.get(request);
    if (task && (request.readyState === request.DONE || isStream(request.getResponseHeader("content-type")))) {
      endTask(task);
    }
  };
  wrap(globalThis.XMLHttpRequest?.prototype, "open", (open, request, args) => {
    // Opening it again calls off what it was doing, with no event.
    const earlier = taskOfTarget.get(request);
    if (earlier) endTask(earlier);
    opened.set(request, args);
    return apply(open, request, args);
  });
  wrap(globalThis.XMLHttpRequest?.prototype, "send", (send, request, args) => {
    const result = apply(send, request, args);
    const target = opened.get(request);
    // A synchronous request is over by now.
    if (!target || request.readyState === request.DONE) return result;
    const task = requestTask(target[0], target[1], args[0]);
    taskOfTarget.set(request, task);
    openTask(task);
    apply(listen, request, ["readystatechange", onStateChange]);
    return result;
  });
}

function watchEventSources() {
  if (!globalThis.EventSource) return;
  globalThis.EventSource = new Proxy(EventSource, {
    construct(target, args, subclass) {
      const source = construct(target, args, subclass);
      noteStream(requestTask("GET", args[0], null).origin);
      return source;
    },
  });
}

export function watchRequests() {
  watchEventSources();
  watchFetch();
  watchXmlHttpRequests();
}
