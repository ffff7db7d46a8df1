// Warm calls of a five-step story through `yam tool serve`, and the server's memory over 500 of them.

import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { BROWSER, GREETER, serve } from "./support/browser.mjs";
import { YAM, machine, percentile, run, scratch } from "./support/measure.mjs";

const CALLS = 500;
const env = { YAM_BROWSER: BROWSER };
const cwd = scratch("tools", {
  "yam.config.yaml": `app: {baseUrl: "${await serve(GREETER)}"}\n`,
  "flows/greet.flow": `story: Greet
inputs: guest: string
outputs: greeting: string
Go to "/"
Type {guest} into the Name field
Click the Greet button
The status should say "Hello, {guest}"
Remember the text of the status as greeting
`,
});
await run({ argv: [YAM, "record", "--story", "Greet", "--input", "guest=Mira"], cwd, env });

const transport = new StdioClientTransport({ command: YAM, args: ["tool", "serve", cwd, "--expose", "Greet"], env });
const client = new Client({ name: "benchmark", version: "1" });
await client.connect(transport);
const megabytes = () =>
  Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${transport.pid}/status`, "utf8"))?.[1]) / 1024;

const [millis, memory] = /** @type {number[][]} */ ([[], []]);
for (let call = 0; call <= CALLS; call++) {
  const started = performance.now();
  const result = await client.callTool({ name: "greet", arguments: { guest: `Guest ${call}` } });
  if (!JSON.stringify(result.structuredContent).includes(`"Hello, Guest ${call}"`))
    throw new Error(JSON.stringify(result));
  if (call > 0) millis.push(performance.now() - started);
  memory.push(megabytes());
}
await client.close();

console.log(machine());
console.log(
  `back-to-back calls   median ${percentile(millis).toFixed(0)} ms, p95 ${percentile(millis, 0.95).toFixed(0)} ms`,
);
console.log(
  `memory               ${memory[50].toFixed(1)} MB after 50 calls, ${memory[CALLS].toFixed(1)} MB after ${CALLS}`,
);
process.exit();
