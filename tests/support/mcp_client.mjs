// Runs a test's script against a server, with the official SDK as the client, and prints what the script returns.
// MCP_PROTOCOL chooses the protocol's version, and --http the transport.
// Usage: mcp_client.mjs SCRIPT COMMAND...

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import * as newest from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [script, command, ...args] = process.argv.slice(2);
const [protocol, name] = [process.env.MCP_PROTOCOL, { name: "test-client", version: "1" }];
const isNewest = protocol >= "2026";

/** Starts the server, and gives the address and the token that it prints. */
async function listening() {
  const server = spawn(command, args, { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => server.kill());
  const [, url, token] = /url=(\S+) token=(\S+)/.exec(String((await once(server.stdout, "data"))[0]));
  server.stdout.destroy();
  server.unref();
  return { url, token };
}

const http = args.includes("--http") ? await listening() : undefined;

function newTransport() {
  if (!http) return new StdioClientTransport({ command, args, env: process.env });
  const Transport = isNewest ? newest.StreamableHTTPClientTransport : StreamableHTTPClientTransport;
  return new Transport(new URL(http.url), { requestInit: { headers: { Authorization: `Bearer ${http.token}` } } });
}

/** With `person`, the client can put the server's questions to one. */
async function start(person) {
  const transport = newTransport();
  const send = transport.send.bind(transport);
  transport.send = (message, options) => {
    if (protocol && message.method === "initialize") message.params.protocolVersion = protocol;
    return send(message, options);
  };
  const capabilities = person ? { elicitation: { form: {} } } : {};
  const client = isNewest
    ? new newest.Client(name, { capabilities, versionNegotiation: { mode: { pin: protocol } } })
    : new Client(name, { capabilities });
  if (person)
    client.setRequestHandler(isNewest ? "elicitation/create" : ElicitRequestSchema, ({ params }) => person(params));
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
  const opened = passed(await ask("surface_connect", wish));
  const session = opened.sessionId;
  const attempt = (tool, input) => ask(`surface_${tool}`, { session, ...input });
  const must = async (tool, input) => passed(await attempt(tool, input));
  async function ref(line, find) {
    const { text: page } = await must("snapshot", { find });
    return /\[ref=(\w+)\]$/.exec(
      page.split("\n").find((own) => own.includes(line)) ?? assert.fail(`no ${line} in\n${page}`),
    )[1];
  }
  const act = async (action, line, args, find) =>
    must("act", { action, args, ref: line && (await ref(line, find)), intent: `${action} it` });
  const check = async (predicate, line) =>
    must("check", { predicate, ...(line ? { ref: await ref(line) } : { subject: "page" }), intent: "check it" });
  return { opened, session, attempt, must, ref, act, check };
}

/** Serves on the port that `Project::for_an_agent` configures. `answer` gets the path and the body, and gives a page or a status with a body. */
async function serve(answer) {
  const server = createServer(async (request, response) => {
    const answered = await answer(request.url, await text(request));
    const [status, body] = Array.isArray(answered) ? answered : [200, `<!doctype html><meta charset=utf-8>${answered}`];
    response.writeHead(status, { "content-type": body.startsWith("{") ? "application/json" : "text/html" }).end(body);
  });
  await once(server.listen(8123, "127.0.0.1").unref(), "listening");
}

async function until(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 10));
}

const scope = { client, start, tools, call, ask, connect, serve, http, until, fs, assert };
const AsyncFunction = (async () => {}).constructor;
console.log(JSON.stringify((await new AsyncFunction(...Object.keys(scope), script)(...Object.values(scope))) ?? null));
await client.close();
