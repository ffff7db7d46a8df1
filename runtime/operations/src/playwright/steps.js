// Shows the executor's steps as Playwright's.

import { AsyncLocalStorage } from "node:async_hooks";
import { resolve } from "node:path";

/** @import { TestInfo, TestStepInfo, test as Test } from "@playwright/test" */
/**
 * @typedef {{message: string, findings?: {about: string, found: string}[], screenshot?: string}} Failure
 * @typedef {{stepId: string, status: string, file: string, line: number, notes?: string[], failure?: Failure}} Result
 * @typedef {{id: string, within: <T>(work: () => T) => T, settle: (result: Result) => void, ended: () => Promise<unknown>}} Open
 */

export class Steps {
  /** @param {typeof Test} test @param {TestInfo} info @param {string} root @param {() => Promise<unknown>} snapshot */
  constructor(test, info, root, snapshot) {
    this.test = test;
    this.info = info;
    this.root = root;
    this.snapshot = snapshot;
    /** Outermost first, since a step may run a story. @type {Open[]} */
    this.open = [];
    /** @type {Error | undefined} */
    this.firstFailure = undefined;
  }

  /** @param {{id: string, text: string, file: string, line: number}} step @returns {Promise<void>} */
  begin({ id, text, file, line }) {
    const location = { file: resolve(this.root, file), line, column: 1 };
    const within = this.open.at(-1)?.within ?? ((work) => work());
    return new Promise((begun) => {
      const body = async (/** @type {TestStepInfo} */ step) => {
        /** @type {Result} */
        const result = await new Promise((settle) => {
          this.open.push({ id, within: AsyncLocalStorage.snapshot(), settle, ended: () => ended });
          begun();
        });
        step.skip(result.status === "skipped");
        // The protocol's calls leave no picture of the page in a trace, and this one does.
        await this.snapshot();
        if (result.failure) throw this.error(result, result.failure);
      };
      const ended = within(() => this.test.step(text, body, { location })).catch(() => begun());
    });
  }

  /** @param {Result} result @returns {Promise<void>} */
  async end(result) {
    const type = result.status === "healed" ? "healed" : "note";
    this.info.annotations.push(...(result.notes ?? []).map((description) => ({ type, description })));
    if (result.failure) this.firstFailure ??= this.error(result, result.failure);
    const path = result.failure?.screenshot;
    if (path) await this.info.attach("the failed step", { path: resolve(this.root, path) });
    const step = this.open.at(-1)?.id === result.stepId ? this.open.pop() : undefined;
    step?.settle(result);
    await step?.ended();
  }

  /** @param {string} status @returns {void} */
  finish(status) {
    if (!["passed", "healed"].includes(status) && this.firstFailure) throw this.firstFailure;
    this.info.skip(status === "skipped", "the run was stopped, or the sign-in failed");
  }

  /** @param {Result} result @param {Failure} failure @returns {Error} */
  error({ file, line }, { message, findings = [] }) {
    const error = new Error([message, ...findings.map(({ about, found }) => `  ${about}: ${found}`)].join("\n"));
    error.stack = `Error: ${error.message}\n    at ${resolve(this.root, file)}:${line || 1}:1`;
    return error;
  }
}
