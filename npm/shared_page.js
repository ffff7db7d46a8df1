// A test's page that Yam and the test's own code take turns on. Between its turns, Yam only watches.

import { LentBrowser } from "../runtime/operations/src/playwright/browser.js";

/** @import { CDPSession, Page } from "@playwright/test" */

/** Otherwise the page script would hold back the test's own input, as it does any that Yam has not announced. */
const STAND_DOWN = { source: "globalThis.yam?.standDown()", worldName: "yam", runImmediately: true };

/** With no listener, Playwright dismisses a dialog before Yam can answer it. */
const leaveDialogToYam = () => {};

export class SharedPage extends LentBrowser {
  isYamsTurn = false;
  /** The script that makes each session's new documents stand down. @type {Map<CDPSession, Promise<string | void>>} */
  standingDown = new Map();

  /** @param {Page} page @param {(message: object) => void} send @param {() => void} hangUp */
  constructor(page, send, hangUp) {
    super(page, (/** @type {any} */ message) => this.isForYam(message) && send(message), hangUp);
  }

  /** @param {{method?: string}} message @returns {boolean} */
  isForYam({ method }) {
    return this.isYamsTurn || method !== "Page.javascriptDialogOpening";
  }

  /** @override @param {import("@playwright/test").BrowserContext} context @returns {void} */
  takeOverDialogs(context) {
    if (context !== this.page.context()) super.takeOverDialogs(context);
  }

  /** @override @param {string} method @param {any} params @param {string} [sessionId] @returns {Promise<object | void>} */
  answer(method, params, sessionId) {
    const answered = super.answer(method, params, sessionId);
    const session = this.sessions.get(sessionId ?? "")?.session;
    // This is the last command that sets up a new tab or frame.
    if (session && method === "Runtime.runIfWaitingForDebugger" && !this.isYamsTurn) void this.standDown(session);
    return answered;
  }

  /** @param {CDPSession} session @returns {Promise<unknown>} */
  standDown(session) {
    const adding =
      this.standingDown.get(session) ??
      session.send("Page.addScriptToEvaluateOnNewDocument", STAND_DOWN).then(
        ({ identifier }) => identifier,
        () => {},
      );
    this.standingDown.set(session, adding);
    return adding;
  }

  /** @returns {Promise<void>} */
  async beginTurn() {
    this.isYamsTurn = true;
    this.page.context().on("dialog", leaveDialogToYam);
    for (const [session, adding] of this.standingDown) {
      const identifier = await adding;
      if (identifier) session.send("Page.removeScriptToEvaluateOnNewDocument", { identifier }).catch(() => {});
    }
    this.standingDown.clear();
  }

  /** @returns {Promise<void>} */
  async endTurn() {
    this.isYamsTurn = false;
    this.page.context().off("dialog", leaveDialogToYam);
    // The test's next command goes through another session, and could overtake these.
    await Promise.all([...this.sessions.values()].map(({ session }) => this.standDown(session)));
  }
}
