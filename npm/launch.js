// Runs the program with this process's streams, signals and exit code.

import { spawn } from "node:child_process";
import { binary } from "./binary.js";

/** @param {unknown} error @returns {never} */
function fail(error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}

/** @param {string[]} args @returns {void} */
export function launch(args) {
  try {
    const child = spawn(binary(), args, {
      stdio: "inherit",
      env: { ...process.env, YAM_LAUNCHER: String(process.pid) },
    }).on("error", fail);
    for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
      // Windows gives Ctrl-C to the program by itself, and `kill` there would end it without a summary.
      process.on(signal, () => process.platform === "win32" || child.kill(signal));
    }
    child.on("exit", (code, signal) => {
      if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
      process.exit(code ?? 1);
    });
  } catch (error) {
    fail(error);
  }
}
