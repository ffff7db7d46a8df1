// What an agent's host does with Yam's tools: start the server, list them, call one.
// Usage: agent.mjs PROJECT GUEST

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [project, guest] = process.argv.slice(2);
const client = new Client({ name: "front-desk-agent", version: "1.0.0" });
await client.connect(
  new StdioClientTransport({ command: "yam", args: ["tool", "serve", project, "--expose", "Book a room"] }),
);

const { tools } = await client.listTools();
for (const tool of tools) console.error(`${tool.name}: ${tool.description}`);

const result = await client.callTool({ name: "book_a_room", arguments: { guest, nights: 3 } });
console.log(JSON.stringify(result.structuredContent));
await client.close();
process.exitCode = result.isError ? 1 : 0;
