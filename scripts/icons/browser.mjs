// Starts Chromium, and bundles for it the very `shapes.js` that Yam ships.

import { fileURLToPath } from "node:url";
import { chromium } from "@playwright/test";
import { build } from "esbuild";

/** The module as one script, which defines `shapes`. */
export async function shapesScript() {
  const source = fileURLToPath(new URL("../../runtime/adapters/src/web/page/shapes.js", import.meta.url));
  const { outputFiles } = await build({ entryPoints: [source], bundle: true, write: false, globalName: "shapes" });
  return `${outputFiles[0].text}; globalThis.shapes = shapes;`;
}

/** `CHROMIUM` names the browser. Without it, Playwright's own is used. */
export function launch() {
  return chromium.launch({ executablePath: process.env.CHROMIUM });
}
