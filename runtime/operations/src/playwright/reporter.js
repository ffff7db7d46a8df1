// Tells Yam how each test ended. A fixture can still fail a test after its flow has passed, and only a reporter hears that.

import { spawnSync } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import { variant } from "./bridge.js";

/** @import { FullConfig, TestCase, TestResult } from "@playwright/test/reporter" */

/** A program that sends its standard input to a socket, and ends when the other side hangs up. */
const DELIVER = "process.stdin.pipe(require('node:net').connect(process.argv[1]).resume(), { end: false })";

export default class Reporter {
  /** @param {FullConfig} config @returns {void} */
  onBegin(config) {
    this.config = config;
  }

  /** @param {TestCase} test @param {TestResult} result @returns {void} */
  onTestEnd(test, { status, retry, errors, attachments }) {
    const project = test.parent.project();
    const isFlow = test.location.file.endsWith("flows.spec.ts");
    const hasFailed = status === "failed" || status === "timedOut";
    const failure = isFlow &&
      hasFailed &&
      this.config &&
      project && {
        flow: test.title,
        variant: variant({ config: this.config, project, repeatEachIndex: test.repeatEachIndex }),
        retry,
        why: stripVTControlCharacters(errors[0]?.message ?? errors[0]?.value ?? status),
      };
    const files = attachments.flatMap(({ name, path }) => (path ? [{ name, path }] : []));
    if (!failure && files.length === 0) return;
    // Playwright does not await this method, and other reporters copy the files. So it blocks until Yam has redacted them.
    spawnSync(process.execPath, ["--input-type=commonjs", "--eval", DELIVER, process.env.YAM_BRIDGE_SOCKET ?? ""], {
      input: `${JSON.stringify({ failure: failure || null, files })}\0`,
    });
  }

  /** @returns {boolean} */
  printsToStdio() {
    return false;
  }
}
