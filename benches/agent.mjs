// One scripted job in the Django admin through `yam mcp` and through @playwright/mcp, on the same browser.
// Each makes the fewest calls that it can. Yam's calls carry intents, so they are recorded too.

import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { TURNS, doTheJob } from "./jobs/admin-turns.mjs";
import { django } from "./support/applications.mjs";
import { BROWSER, serve } from "./support/browser.mjs";
import { ROOT, YAM, machine, medianTable, megabytes, scratch } from "./support/measure.mjs";

const site = await django();
const rows = Array.from(
  { length: 2000 },
  (_, n) => `<tr><td>${n}<td>Guest ${n}<td>guest${n}@example.test<td><button>Delete</button>`,
);
const table = await serve(`<!doctype html><title>Guests</title><table>${rows.join("")}</table>`);

/**
 * @typedef {(tool: string, input: object) => Promise<string>} Call
 * @typedef {import("./jobs/admin-turns.mjs").Driver} Driver
 */

/** @param {Call} call @returns {Driver} */
function yam(call) {
  let isOpen = false;
  const page = async (/** @type {string} */ tool, /** @type {object} */ input) =>
    JSON.parse(await call(tool, input)).result.page;
  return {
    go(url) {
      if (isOpen) return page("surface_act", { action: "navigate", args: { url }, intent: "Go there" });
      isOpen = true;
      return page("surface_connect", { url });
    },
    act(moves) {
      const actions = moves.map(({ action, ref, value }) => ({ action, ref, args: { value } }));
      return page("surface_act", { actions, intent: "Go on" });
    },
  };
}

/** Its actions answer with a link to a snapshot, so seeing the page is a call of its own. @param {Call} call @returns {Driver} */
function playwright(call) {
  return {
    async go(url) {
      await call("browser_navigate", { url });
      return call("browser_snapshot", {});
    },
    async act(moves) {
      const fields = moves.slice(0, -1).map(({ action, ref, value = "true" }) => {
        return { name: ref, target: ref, type: action === "check" ? "checkbox" : "textbox", value };
      });
      if (fields.length) await call("browser_fill_form", { fields });
      await call("browser_click", { target: moves.at(-1)?.ref });
      return call("browser_snapshot", {});
    },
  };
}

const PLAYWRIGHT = [
  "node",
  join(ROOT, "node_modules/@playwright/mcp/cli.js"),
  "--headless",
  "--isolated",
  "--no-sandbox",
];

/** @param {string[]} argv @param {(call: Call) => Driver} driverOf */
async function measure([command, ...args], driverOf) {
  const cwd = scratch("agent", { "yam.config.yaml": "" });
  const transport = new StdioClientTransport({ command, args, cwd, env: { YAM_BROWSER: BROWSER } });
  const client = new Client({ name: "benchmark", version: "1" });
  let [started, bytes, calls] = [performance.now(), 0, 0];
  const lap = () => -started + (started = performance.now());
  await client.connect(transport);
  const toolsKB = JSON.stringify(await client.listTools()).length / 1000;
  const startAndListMs = lap();
  const driver = driverOf(async (name, input) => {
    const { content, isError } = /** @type {{content: {text: string}[], isError?: boolean}} */ (
      await client.callTool({ name, arguments: { ...input } })
    );
    if (isError) throw new Error(`${name}: ${content[0].text}`);
    bytes += Buffer.byteLength(content[0].text);
    calls++;
    return content[0].text;
  });
  await doTheJob(site, driver);
  const job = { jobMs: lap(), calls, jobKB: bytes / 1000, jobMB: megabytes(transport.pid ?? undefined, "VmHWM") };
  bytes = 0;
  await driver.go(table, /Guests/);
  const longTable = { tableMs: lap(), tableKB: bytes / 1000 };
  await client.close();
  return { startAndListMs, toolsKB, ...job, ...longTable };
}

console.log(`${machine()}; ${TURNS.length} pages`);
await medianTable({
  Yam: () => measure([YAM, "mcp", "."], yam),
  Playwright: () => measure([...PLAYWRIGHT, "--executable-path", BROWSER], playwright),
});
process.exit();
