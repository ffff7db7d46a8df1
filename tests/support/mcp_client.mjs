// Runs a test's script against a server, with the official SDK as the client, and prints what the script returns.
// Usage: mcp_client.mjs SCRIPT COMMAND...

import * as fs from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [script, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "test-client", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
const { tools } = await client.listTools();

const call = (name, input, options) => client.callTool({ name, arguments: input }, undefined, options);
async function until(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 10));
}
const scope = { client, tools, call, until, fs };
const AsyncFunction = (async () => {}).constructor;
console.log(JSON.stringify(await new AsyncFunction(...Object.keys(scope), script)(...Object.values(scope))));
await client.close();
