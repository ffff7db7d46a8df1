// What the browser benchmarks share: the browser, a small page and a server.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";

export const BROWSER = execFileSync("which", [process.env.YAM_BROWSER ?? "chromium-headless-shell"], {
  encoding: "utf8",
}).trim();
export const IS_FIREFOX = BROWSER.includes("firefox");
export const PASSWORD = "bench-Pa55-word";

export const GREETER = `<!doctype html><title>Greeter</title>
<label>Name <input id="guest"></label> <button id="greet">Greet</button> <p id="greeting" role="status">Nobody yet</p>
<script>greet.onclick = () => (greeting.textContent = "Hello, " + guest.value)</script>`;

/** Listens on loopback until the process ends. @param {import("node:http").Server} server @returns {Promise<string>} its address */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
}

/** @param {string} page */
export function serve(page) {
  return listen(createServer((_, response) => response.setHeader("content-type", "text/html").end(page)));
}
