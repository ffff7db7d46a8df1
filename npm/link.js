// One test's Yam process. It passes messages between that and the test's page, and decides nothing.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import { messages } from "../runtime/operations/src/playwright/messages.js";
import { binary } from "./binary.js";
import { SharedPage } from "./shared_page.js";

/** @import { Page, TestInfo } from "@playwright/test" */
/**
 * @typedef {{message: string, next?: string, findings?: {about: string, found: string}[], screenshot?: string}} Failure
 * @typedef {{captured: Record<string, unknown>, annotations: TestInfo["annotations"], failure?: Failure}} Answer
 */

export class Link {
  /** The orders so far. Each waits for the one before. @type {Promise<unknown>} */
  queue = Promise.resolve();
  /** Takes Yam's next message of its own. @type {(message: any) => void} */
  receive = () => {};

  /** @param {Page} page @param {TestInfo} info @param {string | undefined} baseURL */
  constructor(page, info, baseURL) {
    const root = info.config.configFile ? dirname(info.config.configFile) : process.cwd();
    this.child = spawn(binary(), ["fixture", "--", dirname(info.file), root, ...(baseURL ? [baseURL] : [])]);
    // A write that fails shows as the end of the messages.
    this.child.stdin.on("error", () => {});
    this.page = new SharedPage(
      page,
      (message) => this.send(message),
      () => this.child.stdin.end(),
    );
    /** Rejects with what the process has said, once it has ended. @type {Promise<never>} */
    this.death = this.listen();
    this.death.catch(() => {});
    this.ready = this.nextMessage();
  }

  /** @returns {Promise<never>} */
  async listen() {
    let said = "";
    this.child.stderr.setEncoding("utf8").on("data", (text) => (said += text));
    const closed = once(this.child, "close");
    for await (const message of messages(this.child.stdout)) {
      if (message.yam) this.receive(message);
      else void this.page.perform(message);
    }
    await closed;
    throw new Error(said.trim() || "Yam has ended, since the test's page was closed");
  }

  /** @param {object} message @returns {void} */
  send(message) {
    this.child.stdin.write(`${JSON.stringify(message)}\0`);
  }

  /** @returns {Promise<any>} */
  nextMessage() {
    return Promise.race([new Promise((resolve) => (this.receive = resolve)), this.death]);
  }

  /** @param {{yam: string} & Record<string, unknown>} order @returns {Promise<any>} Yam's reply */
  ask(order) {
    const asking = this.queue.then(async () => {
      await this.page.beginTurn();
      const reply = this.nextMessage();
      this.send({ ...order, ...this.page.takeNews() });
      return reply.finally(() => this.page.endTurn());
    });
    this.queue = asking.catch(() => {});
    return asking;
  }

  /**
   * Has the clean-ups run. After a test that has not passed, an order that is still in flight is stopped.
   * @param {boolean} hasPassed @returns {Promise<{failure?: Failure}>}
   */
  async end(hasPassed) {
    if (!hasPassed) this.queue = Promise.resolve();
    let reply = await this.ask({ yam: "end" });
    while (reply.yam !== "ended") reply = await this.nextMessage();
    return reply;
  }

  /** @returns {Promise<void>} */
  async close() {
    this.page.requests.hasEnded = true;
    this.child.stdin.end();
    await this.death.catch(() => {});
  }
}
