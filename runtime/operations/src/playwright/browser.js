// Stands in for a browser's own protocol endpoint. Playwright gives one session for each page or frame and none for the
// browser, so what Yam asks of the browser is done through Playwright's API.

import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { PausedRequests } from "./requests.js";

/** @import { BrowserContext, CDPSession, Download, Frame, Page } from "@playwright/test" */
/** @typedef {{id: number, method: string, params: any, sessionId?: string}} Command */

const LONGEST_SNAPSHOT_MS = 1000;

export class LentBrowser {
  /** @param {Page} page @param {(message: object) => void} send @param {() => void} hangUp */
  constructor(page, send, hangUp) {
    this.page = page;
    this.send = send;
    /** The next context is to be a new one, and not the test's own. */
    this.isApart = false;
    /** The open contexts, by their ids. @type {Map<string, BrowserContext>} */
    this.contexts = new Map();
    this.isOwnContextTaken = false;
    /** The permissions that Yam has granted. @type {Map<BrowserContext, string[]>} */
    this.permissions = new Map();
    this.requests = new PausedRequests(send);
    this.downloadPath = "";
    this.serial = 0;
    /** By session id. @type {Map<string, {session: CDPSession, targetId: string, owner: Page | Frame}>} */
    this.sessions = new Map();
    /** @type {Map<Page, Promise<string | undefined>>} */
    this.tabs = new Map();
    page.context().once("close", hangUp);
  }

  /** @param {Command} command @returns {Promise<void>} */
  async perform({ id, method, params, sessionId }) {
    try {
      this.send({ id, result: (await this.answer(method, params, sessionId)) ?? {} });
    } catch (error) {
      const message = String(error).replace(/^[^]*?Protocol error \([\w.]+\): |^Error: /, "");
      this.send({
        id,
        error: { message: /has been closed/.test(message) ? "Session with given id not found" : message },
      });
    }
  }

  /** @param {string} method @param {any} params @param {string} [sessionId] @returns {Promise<object | void>} */
  async answer(method, params, sessionId) {
    if (this.requests.takes(method, params)) {
      const answer = await this.requests.perform(method, params, this.page.context());
      if (method === "Fetch.enable") await this.renewLoaders(sessionId);
      return answer;
    }
    if (!sessionId || method === "Target.setAutoAttach") return this.emulate(method, params);
    const session = this.sessions.get(sessionId)?.session;
    if (!session) throw new Error("Session with given id not found");
    return session.send(/** @type {any} */ (method), params);
  }

  /**
   * A document that is already open keeps its way to the network until its own session's interception changes.
   * @param {string} [sessionId] @returns {Promise<void>}
   */
  async renewLoaders(sessionId) {
    const session = this.sessions.get(sessionId ?? "")?.session;
    await session?.send("Fetch.enable", { patterns: [{ urlPattern: "none:" }] });
  }

  /** @param {string} method @param {any} params @returns {Promise<object | void>} */
  async emulate(method, params) {
    const context = this.contexts.get(params.browserContextId) ?? this.page.context();
    const isOwn = context === this.page.context();
    switch (method) {
      case "Target.setAutoAttach":
        return;
      case "Target.createBrowserContext":
        return { browserContextId: await this.openContext(params) };
      case "Target.disposeBrowserContext":
        this.contexts.delete(params.browserContextId);
        return isOwn ? undefined : context.close();
      case "Target.createTarget": {
        const isFirst = isOwn && !this.tabs.has(this.page);
        return { targetId: await this.attachTab(isFirst ? this.page : await context.newPage()) };
      }
      case "Target.closeTarget": {
        const tab = [...this.sessions.values()].find(({ targetId }) => targetId === params.targetId)?.owner;
        return /** @type {Page | undefined} */ (tab)?.close();
      }
      case "Storage.getCookies":
        return { cookies: await context.cookies() };
      case "Storage.clearCookies":
        return context.clearCookies();
      case "Storage.setCookies":
        return context.addCookies(params.cookies);
      case "Browser.setPermission":
        return this.setPermission(context, params.permission.name, params.setting === "granted");
      case "Browser.setDownloadBehavior":
        return void (this.downloadPath = params.downloadPath);
      default:
        throw new Error(`${method} is not available under Playwright`);
    }
  }

  /** @param {{proxyServer?: string, proxyBypassList?: string}} params @returns {Promise<string>} */
  async openContext({ proxyServer, proxyBypassList }) {
    const own = this.page.context();
    const proxy = proxyServer ? { proxy: { server: proxyServer, bypass: proxyBypassList } } : {};
    const isOwn = !this.isApart && !this.isOwnContextTaken && !proxyServer;
    this.isOwnContextTaken ||= isOwn;
    // A new context would otherwise start with the `storageState` that the project has for its tests.
    const options = { storageState: { cookies: [], origins: [] }, ...proxy };
    const context = isOwn ? own : await own.browser()?.newContext(options);
    if (!context) throw new Error("this test's browser has only one context");
    this.takeOverDialogs(context);
    context.on("page", (page) => this.attachTab(page));
    const id = `context-${++this.serial}`;
    this.contexts.set(id, context);
    return id;
  }

  /** With no listener, Playwright dismisses a dialog before Yam can answer it. @param {BrowserContext} context @returns {void} */
  takeOverDialogs(context) {
    context.on("dialog", () => {});
  }

  /**
   * Playwright denies what it has not granted, and can take back only all at once.
   * @param {BrowserContext} context @param {string} name @param {boolean} isGranted @returns {Promise<void>}
   */
  async setPermission(context, name, isGranted) {
    // Granting this by itself would deny all others, also for a test that never asks for a permission.
    if (name === "clipboard-write" && isGranted && !this.permissions.has(context)) return;
    const others = (this.permissions.get(context) ?? ["clipboard-write"]).filter((other) => other !== name);
    const granted = isGranted ? [...others, name] : others;
    this.permissions.set(context, granted);
    if (!isGranted) await context.clearPermissions();
    await context.grantPermissions(granted);
  }

  /** @param {Page} page @returns {Promise<string | undefined>} its target's id */
  attachTab(page) {
    if (!this.tabs.has(page)) {
      this.tabs.set(page, this.attach(page, page));
      page.on("framenavigated", (frame) => frame.parentFrame() && this.attach(frame, page));
      page.on("download", (download) => this.save(download, page));
      for (const frame of page.frames().slice(1)) this.attach(frame, page);
    }
    return this.tabs.get(page) ?? Promise.resolve(undefined);
  }

  /**
   * A frame has a session of its own only while it is in another process.
   * @param {Page | Frame} owner @param {Page} page @returns {Promise<string | undefined>} its target's id
   */
  async attach(owner, page) {
    const session = await page
      .context()
      .newCDPSession(owner)
      .catch(() => undefined);
    const info = await session?.send("Target.getTargetInfo").catch(() => undefined);
    if (!session || !info) return;
    if (owner !== page) await this.tabs.get(page);
    const { targetId } = info.targetInfo;
    const known = [...this.sessions];
    if (known.some(([, other]) => other.targetId === targetId)) return void session.detach().catch(() => {});
    const [sessionId, parent] = [`session-${++this.serial}`, known.find(([, other]) => other.owner === page)?.[0]];
    this.sessions.set(sessionId, { session, targetId, owner });
    this.requests.assign(targetId, sessionId);
    if (owner === page) this.requests.assign(info.targetInfo.browserContextId ?? "", sessionId);
    session.on("Page.frameAttached", ({ frameId }) => this.requests.assign(frameId, sessionId));
    session.on("event", ({ method, params = {} }) => this.send({ method, params, sessionId }));
    session.on("close", () => {
      this.requests.forget(sessionId);
      if (this.sessions.delete(sessionId)) this.send({ method: "Target.detachedFromTarget", params: { sessionId } });
    });
    const browserContextId = [...this.contexts].find(([, context]) => context === page.context())?.[0];
    const targetInfo = { ...info.targetInfo, browserContextId };
    this.send({ method: "Target.attachedToTarget", params: { sessionId, targetInfo }, sessionId: parent });
    return targetId;
  }

  /** @param {Download} download @param {Page} page @returns {Promise<void>} */
  async save(download, page) {
    const [guid, frameId] = [`download-${++this.serial}`, await this.tabs.get(page)];
    const suggestedFilename = download.suggestedFilename();
    this.send({ method: "Browser.downloadWillBegin", params: { guid, frameId, suggestedFilename } });
    if (!this.downloadPath) return;
    const state = await download.saveAs(join(this.downloadPath, guid)).then(
      () => "completed",
      () => "canceled",
    );
    this.send({ method: "Browser.downloadProgress", params: { guid, state } });
  }

  /** A page that is stuck must not hold up the flow. @returns {Promise<unknown>} */
  snapshot() {
    const page = [...this.contexts.values()].at(-1)?.pages().at(-1);
    return Promise.race([
      page?.evaluate(() => {}).catch(() => {}),
      setTimeout(LONGEST_SNAPSHOT_MS, null, { ref: false }),
    ]);
  }
}
