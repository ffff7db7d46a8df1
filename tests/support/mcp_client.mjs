// Runs a test's script against a server, with the official SDK as the client, and prints what the script returns.
// MCP_PROTOCOL chooses the protocol's version. Usage: mcp_client.mjs SCRIPT COMMAND...

import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as newest from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [script, command, ...args] = process.argv.slice(2);
const [protocol, name] = [process.env.MCP_PROTOCOL, { name: "test-client", version: "1" }];
const isNewest = protocol >= "2026";

async function start() {
  const transport = new StdioClientTransport({ command, args, env: process.env });
  const send = transport.send.bind(transport);
  transport.send = (message) => {
    if (protocol && message.method === "initialize") message.params.protocolVersion = protocol;
    return send(message);
  };
  const client = isNewest
    ? new newest.Client(name, { versionNegotiation: { mode: { pin: protocol } } })
    : new Client(name);
  await client.connect(transport);
  return client;
}

const client = await start();
const { tools } = await client.listTools();
const call = (name, input, options) =>
  client.callTool({ name, arguments: input }, ...(isNewest ? [] : [undefined]), options);
const ask = async (...parts) => JSON.parse((await call(...parts)).content[0].text);

/** A session whose calls throw unless they succeed. Elements are named by a part of their line in a snapshot. */
async function connect(wish = {}) {
  const passed = (answer) => (assert.equal(answer.status, "succeeded", JSON.stringify(answer)), answer.result);
  const session = passed(await ask("surface_connect", wish)).sessionId;
  const attempt = (tool, input) => ask(`surface_${tool}`, { session, ...input });
  const must = async (tool, input) => passed(await attempt(tool, input));
  async function ref(line, find) {
    const { text } = await must("snapshot", { find });
    return /\[ref=(\w+)\]$/.exec(
      text.split("\n").find((own) => own.includes(line)) ?? assert.fail(`no ${line} in\n${text}`),
    )[1];
  }
  const act = async (action, line, args, find) =>
    must("act", { action, args, ref: line && (await ref(line, find)), intent: `${action} it` });
  const check = async (predicate, line) =>
    must("check", { predicate, ...(line ? { ref: await ref(line) } : { subject: "page" }), intent: "check it" });
  return { session, attempt, must, ref, act, check };
}

async function until(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 10));
}

const scope = { client, start, tools, call, ask, connect, until, fs, assert };
const AsyncFunction = (async () => {}).constructor;
console.log(JSON.stringify((await new AsyncFunction(...Object.keys(scope), script)(...Object.values(scope))) ?? null));
await client.close();
