// A test's page that Yam and the test's own code take turns on. Between its turns, Yam only watches.

import { LentBrowser } from "../runtime/operations/src/playwright/browser.js";

/** @import { CDPSession, Locator, Page } from "@playwright/test" */

/** Otherwise the page script would hold back the test's own input, as it does any that Yam has not announced. */
const STAND_DOWN = { source: "globalThis.yam?.standDown()", worldName: "yam", runImmediately: true };

/** With no listener, Playwright dismisses a dialog before Yam can answer it. */
const leaveDialogToYam = () => {};

/** Runs in each document, and reports what each password field holds. @returns {void} */
function reportPasswords() {
  const scope = /** @type {any} */ (globalThis);
  const ids = new WeakMap();
  const report = (/** @type {any} */ event) => {
    const [field] = event.composedPath();
    if (field.type !== "password") return;
    // A field whose text is replaced gets a new id, so that the old text stays a secret.
    const known = ids.get(field);
    const id = known && field.value.startsWith(known.value) ? known.id : Math.random();
    ids.set(field, { id, value: field.value });
    scope.yamPassword(id, field.value);
  };
  scope.addEventListener("input", report, true);
}

export class SharedPage extends LentBrowser {
  isYamsTurn = false;
  hasOpenedADialog = false;
  /** What the test has typed into password fields. @type {Map<number, string>} */
  passwords = new Map();
  /** The script that makes each session's new documents stand down. @type {Map<CDPSession, Promise<string | void>>} */
  standingDown = new Map();

  /** @param {Page} page @param {(message: object) => void} send @param {() => void} hangUp */
  constructor(page, send, hangUp) {
    super(page, (/** @type {any} */ message) => this.isForYam(message) && send(message), hangUp);
  }

  /** @param {{method?: string}} message @returns {boolean} */
  isForYam({ method }) {
    const isTheTests = !this.isYamsTurn && method === "Page.javascriptDialogOpening";
    this.hasOpenedADialog ||= isTheTests;
    return !isTheTests;
  }

  /** @returns {Promise<void>} */
  async watchPasswords() {
    const context = this.page.context();
    const note = (/** @type {number} */ id, /** @type {string} */ text) =>
      void (this.isYamsTurn || this.passwords.set(id, text));
    await context.exposeFunction("yamPassword", note);
    await Promise.all([context.addInitScript(reportPasswords), this.page.evaluate(reportPasswords)]);
  }

  /** What the test's own code has done since Yam's last turn. @returns {{passwords: string[], hasOpenedADialog: boolean}} */
  takeNews() {
    const news = { passwords: [...this.passwords.values()], hasOpenedADialog: this.hasOpenedADialog };
    this.passwords.clear();
    this.hasOpenedADialog = false;
    return news;
  }

  /** Yam may have switched to another frame, tab or user. @param {string} selector @returns {Promise<Locator>} */
  async locate(selector) {
    const frames = [...this.contexts.values()].flatMap((context) => context.pages()).flatMap((page) => page.frames());
    for (const frame of frames.length > 1 ? frames : []) {
      if (
        await frame
          .locator(selector)
          .count()
          .catch(() => 0)
      )
        return frame.locator(selector);
    }
    return (frames[0] ?? this.page).locator(selector);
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
