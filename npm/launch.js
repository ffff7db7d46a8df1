// Runs the program with this process's streams, signals and exit code.

import { spawn } from "node:child_process";
import { isatty } from "node:tty";
import { binary } from "./binary.js";

/** @param {unknown} error @returns {never} */
function fail(error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}

/** @param {string[]} args @returns {void} */
export function launch(args) {
  try {
    const child = spawn(binary(), args, { stdio: "inherit" }).on("error", fail);
    for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
      // A terminal sends Ctrl-C to the program as well, and a second one would stop it without a summary.
      const hasHadIt = signal === "SIGINT" && [0, 1, 2].some(isatty);
      process.on(signal, () => hasHadIt || child.kill(signal));
    }
    child.on("exit", (code, signal) => {
      if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
      process.exit(code ?? 1);
    });
  } catch (error) {
    fail(error);
  }
}
