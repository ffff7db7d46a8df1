// The body of each generated test. It passes messages between Yam's executor and the test's page, and decides nothing.

import { spawn } from "node:child_process";
import { LentBrowser } from "./browser.js";
import { messages } from "./messages.js";
import { Steps } from "./steps.js";

/** @import { Page, TestInfo, test as Test } from "@playwright/test" */

/**
 * What tells this run of a flow from its others.
 * @param {Pick<TestInfo, "config" | "project" | "repeatEachIndex">} info @returns {string | undefined}
 */
export function variant({ config, project, repeatEachIndex }) {
  const hosts = config.projects.filter(
    ({ testDir, use }) =>
      testDir === project.testDir && (use.browserName ?? use.defaultBrowserType ?? "chromium") === "chromium",
  );
  return (
    [hosts.length > 1 && project.name, repeatEachIndex && `repeat ${repeatEachIndex}`].filter(Boolean).join(", ") ||
    undefined
  );
}

/** @param {typeof Test} test @param {string} root @param {number} index */
export const flow =
  (test, root, index) =>
  async (/** @type {{page: Page, baseURL?: string}} */ { page, baseURL }, /** @type {TestInfo} */ info) => {
    const { YAM_BRIDGE_PROGRAM = "", YAM_BRIDGE_SOCKET = "" } = process.env;
    const child = spawn(YAM_BRIDGE_PROGRAM, ["bridge", YAM_BRIDGE_SOCKET], { stdio: ["pipe", "pipe", "inherit"] });
    // A write that fails shows as the end of the messages.
    child.stdin.on("error", () => {});
    const send = (/** @type {object} */ message) => void child.stdin.write(`${JSON.stringify(message)}\0`);
    const browser = new LentBrowser(page, send, () => child.stdin.end());
    const steps = new Steps(test, info, root, () => browser.snapshot());
    const shard = info.config.shard && { index: info.config.shard.current, count: info.config.shard.total };
    send({ flow: index, retry: info.retry, variant: variant(info), baseUrl: baseURL, shard });
    try {
      // Commands wait their turn behind the steps' marks, except the answer to a dialog, which may be holding those up.
      let turn = Promise.resolve();
      for await (const message of messages(child.stdout)) {
        if (message.yam === "leave") return await turn.then(() => steps.finish(message.status));
        const handle = () => {
          if (message.yam === "open") browser.isApart = message.isApart;
          else if (message.yam === "begin") return steps.begin(message);
          else if (message.yam === "end") return steps.end(message.result);
          else void browser.perform(message);
        };
        if (message.method === "Page.handleJavaScriptDialog") handle();
        else turn = turn.then(handle);
      }
      throw new Error("Yam ended before the flow did");
    } finally {
      browser.requests.hasEnded = true;
      child.kill();
    }
  };
