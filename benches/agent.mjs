// One scripted job in the Django admin through `yam mcp` and through @playwright/mcp, on the same browser.
// Both take a whole snapshot whenever the job needs a ref on a new page. Yam's calls carry intents, so they are recorded.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { django } from "./support/applications.mjs";
import { BROWSER, PASSWORD, serve } from "./support/browser.mjs";
import { ROOT, YAM, machine, percentile, scratch } from "./support/measure.mjs";

const site = await django();
const rows = Array.from(
  { length: 2000 },
  (_, n) => `<tr><td>${n}<td>Guest ${n}<td>guest${n}@example.test<td><button>Delete</button>`,
);
const table = await serve(`<!doctype html><title>Guests</title><table>${rows.join("")}</table>`);

/** @typedef {[action: string, line?: RegExp, value?: string]} Move */
/** @param {string} user @returns {Move[]} */
const life = (user) => [
  ["go", undefined, "/admin/auth/user/add/"],
  ["look"],
  ["type", /textbox "Username/, user],
  ["type", /textbox "Password:/, PASSWORD],
  ["type", /textbox "Password confirmation/, PASSWORD],
  ["click", /button "Save"/],
  ["look", /added successfully/],
  ["type", /textbox "First name/, "Edited"],
  ["click", /checkbox "Staff status/],
  ["click", /button "Save"/],
  ["look", /changed successfully/],
  ["click", new RegExp(`link "${user}"`)],
  ["look"],
  ["click", /link "Delete"/],
  ["look"],
  ["click", /button "Yes/],
  ["look", /deleted successfully/],
];
/** @type {Move[]} */
const JOB = [
  ["go", undefined, "/admin/"],
  ["look"],
  ["type", /textbox "Username/, "admin"],
  ["type", /textbox "Password/, PASSWORD],
  ["click", /button "Log in"/],
  ["look", /Site administration/],
  ...life("zoe"),
  ["look"],
  ...life("max"),
  ["look"],
];

/** @typedef {(tool: string, input: object) => Promise<string>} Call */
const SERVERS = {
  Yam: {
    argv: [YAM, "mcp", "."],
    /** @param {Call} call */
    driver(call) {
      let session = "";
      return async (
        /** @type {string} */ action,
        /** @type {string | undefined} */ ref,
        /** @type {string | undefined} */ value,
      ) => {
        if (!session) return (session = JSON.parse(await call("surface_connect", { url: value })).sessionId);
        if (action === "look") return JSON.parse(await call("surface_snapshot", { session })).result.text;
        const args = action === "go" ? { url: value } : { value };
        return call("surface_act", {
          session,
          action: action === "go" ? "navigate" : action,
          ref,
          args,
          intent: action,
        });
      };
    },
  },
  Playwright: {
    argv: [
      "node",
      join(ROOT, "node_modules/@playwright/mcp/cli.js"),
      ..."--headless --isolated --no-sandbox --executable-path".split(" "),
      BROWSER,
    ],
    /** @param {Call} call */
    driver:
      (call) =>
      async (
        /** @type {string} */ action,
        /** @type {string | undefined} */ target,
        /** @type {string | undefined} */ text,
      ) =>
        action === "go"
          ? call("browser_navigate", { url: text })
          : action === "look"
            ? call("browser_snapshot", {})
            : call(`browser_${action}`, { target, text }),
  },
};

/** @param {(typeof SERVERS)[keyof typeof SERVERS]} server */
async function measure({ argv: [command, ...args], driver }) {
  const cwd = scratch("agent", { "yam.config.yaml": "" });
  const transport = new StdioClientTransport({ command, args, cwd, env: { YAM_BROWSER: BROWSER } });
  const client = new Client({ name: "benchmark", version: "1" });
  let [started, bytes, page] = [performance.now(), 0, ""];
  const lap = () => -started + (started = performance.now());
  await client.connect(transport);
  const toolsKB = JSON.stringify(await client.listTools()).length / 1000;
  const startAndListMs = lap();
  const move = driver(async (name, input) => {
    const { content, isError } = /** @type {{content: {text: string}[], isError?: boolean}} */ (
      await client.callTool({ name, arguments: { ...input } })
    );
    if (isError) throw new Error(`${name}: ${content[0].text}`);
    bytes += Buffer.byteLength(content[0].text);
    return content[0].text;
  });
  for (const [action, line, value] of JOB) {
    if (action === "look") page = await move(action, undefined, undefined);
    const found = line && page.split("\n").find((own) => line.test(own));
    if (line && !found) throw new Error(`no ${line} in\n${page}`);
    if (action !== "look")
      await move(action, /\[ref=(\w+)\]/.exec(found ?? "")?.[1], action === "go" ? site + value : value);
  }
  const [jobMs, jobKB] = [lap(), bytes / 1000];
  const peak = () => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${transport.pid}/status`, "utf8"))?.[1]) / 1024;
  const jobMB = peak();
  await move("go", undefined, table);
  [bytes] = [0, lap()];
  await move("look", undefined, undefined);
  const table2000 = { tableMs: lap(), tableKB: bytes / 1000, tableMB: peak() };
  await client.close();
  return { startAndListMs, toolsKB, jobMs, jobKB, jobMB, ...table2000 };
}

/** @type {Record<string, Record<string, number>[]>} */
const rounds = { Yam: [], Playwright: [] };
for (let round = 0; round < Number(process.env.ROUNDS ?? 7); round++)
  for (const [name, server] of Object.entries(SERVERS)) rounds[name].push(await measure(server));

const looks = JOB.filter(([action]) => action === "look").length;
console.log(`${machine()}; ${JOB.length - looks} actions and ${looks} snapshots`);
const medians = (/** @type {Record<string, number>[]} */ all) =>
  Object.fromEntries(Object.keys(all[0]).map((key) => [key, Math.round(percentile(all.map((one) => one[key])))]));
console.table(Object.fromEntries(Object.entries(rounds).map(([name, all]) => [name, medians(all)])));
process.exit();
