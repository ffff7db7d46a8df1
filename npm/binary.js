// Finds the program, which is in a package of its own for each platform.

import { createRequire } from "node:module";

export const PLATFORM_PACKAGE = `yam-${process.platform}-${process.arch}`;
export const PROGRAM = process.platform === "win32" ? "yam.exe" : "yam";

/** @returns {string} */
export function binary() {
  try {
    return createRequire(import.meta.filename).resolve(`${PLATFORM_PACKAGE}/${PROGRAM}`);
  } catch {
    throw new Error(`Yam's program for this machine is missing. Install ${PLATFORM_PACKAGE}-*.tgz beside yam-*.tgz.`);
  }
}
