// Pauses requests for the whole browser. A popup or a cross-site frame gets a session only once it is running, so its
// own session would miss its first requests. A worker of Playwright runs one test at a time, so all are this test's.

/** @import { BrowserContext, CDPSession } from "@playwright/test" */

export class PausedRequests {
  /** @param {(message: object) => void} send */
  constructor(send) {
    this.send = send;
    /** @type {Promise<CDPSession> | undefined} */
    this.browser = undefined;
    /** The session that hears of the requests of a frame, or of a context, by the browser's id for that. */
    this.listeners = /** @type {Map<string, string>} */ (new Map());
    this.lastListener = "";
    /** The requests that were paused here, and not by a page's own session. @type {Set<string>} */
    this.ids = new Set();
    this.hasEnded = false;
  }

  /** @param {string} id a frame's or a context's @param {string} sessionId */
  assign(id, sessionId) {
    this.listeners.set(id, sessionId);
    this.lastListener = sessionId;
  }

  /** @param {string} sessionId */
  forget(sessionId) {
    for (const [id, listener] of this.listeners) if (listener === sessionId) this.listeners.delete(id);
    this.lastListener = [...this.listeners.values()].at(-1) ?? "";
  }

  /** @param {string} method @param {any} params */
  takes(method, params) {
    return method === "Fetch.enable" ? Boolean(params.handleAuthRequests) : this.ids.has(params?.requestId);
  }

  /** @param {string} method @param {any} params @param {BrowserContext} own the test's @returns {Promise<object>} */
  async perform(method, params, own) {
    const browser = await (this.browser ??= this.start(own));
    return method === "Fetch.enable" ? {} : browser.send(/** @type {any} */ (method), params);
  }

  /** @param {BrowserContext} own @returns {Promise<CDPSession>} */
  async start(own) {
    const browser = await own.browser()?.newBrowserCDPSession();
    if (!browser) throw new Error("this test's browser does not let requests be paused");
    browser.on("Fetch.requestPaused", (params) => this.pass("Fetch.requestPaused", params, browser));
    browser.on("Fetch.authRequired", (params) => this.pass("Fetch.authRequired", params, browser));
    // Detaching sooner would let a request that is still held go to the server.
    own.once("close", () => void browser.detach().catch(() => {}));
    await browser.send("Fetch.enable", { handleAuthRequests: true });
    return browser;
  }

  /** @param {string} method @param {{requestId: string, frameId: string}} params @param {CDPSession} browser */
  async pass(method, params, browser) {
    const { requestId, frameId } = params;
    // The project's fixtures may still use the page.
    if (this.hasEnded) return void browser.send("Fetch.continueRequest", { requestId }).catch(() => {});
    let sessionId = this.listeners.get(frameId);
    if (!sessionId) {
      const target = await browser.send("Target.getTargetInfo", { targetId: frameId }).catch(() => undefined);
      sessionId = this.listeners.get(target?.targetInfo.browserContextId ?? "") ?? this.lastListener;
    }
    this.ids.add(requestId);
    this.send({ method, params, sessionId });
  }
}
