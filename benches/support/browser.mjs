// What the browser benchmarks share: the binary, a small page, and a stock Django site.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { ROOT, scratch } from "./measure.mjs";

export const BROWSER = execFileSync("which", [process.env.YAM_BROWSER ?? "chromium-headless-shell"], {
  encoding: "utf8",
}).trim();
export const PASSWORD = "bench-Pa55-word";

export const GREETER = `<!doctype html><title>Greeter</title>
<label>Name <input id="guest"></label> <button id="greet">Greet</button> <p id="greeting" role="status">Nobody yet</p>
<script>greet.onclick = () => (greeting.textContent = "Hello, " + guest.value)</script>`;

/** Serves one page on loopback until the process ends. @param {string} page @returns {Promise<string>} its address */
export async function serve(page) {
  const server = createServer((_, response) => response.setHeader("content-type", "text/html").end(page));
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
}

/** @returns {Promise<string>} its address */
export async function django() {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (probe.address());
  await once(probe.close(), "close");
  const argv = [join(ROOT, "fixtures/django/stock_site.py"), "serve", scratch("django-site", {}), String(port)];
  const env = { ...process.env, DJANGO_SUPERUSER_PASSWORD: PASSWORD };
  const site = spawn(join(ROOT, "target/tools/django-5.2/bin/python"), argv, { env, stdio: "ignore" });
  site.unref();
  process.on("exit", () => site.kill());
  const url = `http://127.0.0.1:${port}`;
  for (let tries = 0; tries < 300; tries++) {
    if (await fetch(url).catch(() => null)) return url;
    await setTimeout(100);
  }
  throw new Error("Django did not start; run `scripts/setup tests`");
}
