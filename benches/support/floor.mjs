// The floor: a bare protocol client that sends real input and checks nothing.
// Usage: floor.mjs BROWSER URL TESTS ROUNDS

import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const [binary, url, tests, rounds] = process.argv.slice(2);
const profile = mkdtempSync(join(tmpdir(), "floor-"));
const flags =
  "--headless --remote-debugging-pipe --disable-gpu --no-first-run --no-startup-window --disable-background-networking";
const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
const browser = spawn(binary, [...flags.split(" "), ...sandbox, `--user-data-dir=${profile}`], {
  stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  detached: true,
});

/** Replies by id, and the next load by its event's name. @type {Map<number | string, (result: any) => void>} */
const waiting = new Map();
let unread = "";
let lastId = 0;
browser.stdio[4]?.on("data", (chunk) => {
  const messages = (unread + chunk).split("\0");
  unread = messages.pop() ?? "";
  for (const { id, method, result } of messages.map((message) => JSON.parse(message)))
    waiting.get(id ?? method)?.(result);
});

/** @param {string} method @param {object} params @param {string} [sessionId] @returns {Promise<any>} */
function send(method, params, sessionId) {
  const pipe = /** @type {import("node:stream").Writable} */ (browser.stdio[3]);
  pipe.write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
  return new Promise((resolve) => waiting.set(lastId, resolve));
}

for (let test = 0; test < Number(tests); test++) {
  const { browserContextId } = await send("Target.createBrowserContext", {});
  const { targetId } = await send("Target.createTarget", { url: "about:blank", browserContextId });
  const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
  const evaluate = async (/** @type {string} */ expression) =>
    (await send("Runtime.evaluate", { expression, returnByValue: true }, sessionId)).result.value;
  await send("Page.enable", {}, sessionId);
  await Promise.all([
    new Promise((resolve) => waiting.set("Page.loadEventFired", resolve)),
    send("Page.navigate", { url }, sessionId),
  ]);
  for (let round = 0; round < Number(rounds); round++) {
    await evaluate("guest.focus(), guest.select()");
    const keys = [...`Guest ${round}`].flatMap((key) => [
      { type: "keyDown", key, text: key },
      { type: "keyUp", key },
    ]);
    await Promise.all(keys.map((key) => send("Input.dispatchKeyEvent", key, sessionId)));
    const { x, y } = await evaluate("greet.getBoundingClientRect().toJSON()");
    const events = [
      { type: "mouseMoved" },
      ...["mousePressed", "mouseReleased"].map((type) => ({ type, button: "left", clickCount: 1 })),
    ];
    await Promise.all(
      events.map((event) => send("Input.dispatchMouseEvent", { ...event, x: x + 5, y: y + 5 }, sessionId)),
    );
    await evaluate("greeting.textContent");
  }
  void send("Target.disposeBrowserContext", { browserContextId });
}
for (const pipe of browser.stdio) pipe?.on("error", () => {});
if (browser.pid) process.kill(-browser.pid, "SIGKILL");
browser.on("exit", () => rmSync(profile, { recursive: true, force: true, maxRetries: 5 }));
