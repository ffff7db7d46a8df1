// Types lines into a flow through `yam lsp`, one character at a time, in a small project and in a large one.

import { spawn } from "node:child_process";
import { cpus } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { createMessageConnection } from "vscode-jsonrpc/node";
import { YAM, megabytes, percentile, scratch } from "./support/measure.mjs";
import { flowProject } from "./support/steps.mjs";

const EDITS = Number(process.env.EDITS ?? 10_000);

/** @param {string} phrase @returns {[string, string]} */
function binding(phrase) {
  const [id, at] = [phrase.replace("the ", "").replaceAll(" ", "-").toLowerCase(), "2026-01-01T00:00:00.000Z"];
  const entry = {
    context: { pattern: "/", hash: "", platform: "web" },
    candidates: [{ by: "id", value: id, score: 0.9 }],
    recordedAt: at,
    verified: true,
    provenance: { model: "local", promptVersion: "1", at, tokensIn: 0, tokensOut: 0 },
  };
  return [`bindings/${id}.yaml`, JSON.stringify({ schemaVersion: "1.0.0", id, phrases: [phrase], entries: [entry] })];
}

/** Each has a phrase that the project has never had. @param {number} n @returns {string} */
const line = (n) =>
  [
    `  Click the novel button ${n}\n`,
    `  Type {data.user.email} into the novel field ${n}\n`,
    `  The novel banner ${n} should contain "Saved"\n`,
  ][n % 3];

/** @param {number} files */
async function measure(files) {
  const project = flowProject(files);
  const phrases = new Set(
    Object.values(project).flatMap((text) => text.match(/the (name field|arrival select) \d+/g) ?? []),
  );
  const root = scratch("editor", { ...project, ...Object.fromEntries([...phrases].map(binding)) });
  const uri = pathToFileURL(join(root, "flows/f0.flow")).href;

  const started = performance.now();
  const server = spawn(YAM, ["lsp"]);
  const editor = createMessageConnection(server.stdout, server.stdin);
  let published = () => {};
  const diagnostics = () => new Promise((resolve) => (published = () => resolve(undefined)));
  editor.onNotification("textDocument/publishDiagnostics", () => published());
  editor.listen();
  await editor.sendRequest("initialize", { rootUri: pathToFileURL(root).href, capabilities: {} });
  editor.sendNotification("initialized", {});
  const textDocument = { uri, languageId: "yam", version: 0, text: project["flows/f0.flow"] };
  editor.sendNotification("textDocument/didOpen", { textDocument });
  await diagnostics();
  const firstMs = performance.now() - started;

  /** @type {Record<"edit" | "completion" | "memory", number[]>} */
  const { edit, completion, memory } = { edit: [], completion: [], memory: [] };
  const timed = async (/** @type {number[]} */ times, /** @type {() => Promise<unknown>} */ work) => {
    const before = performance.now();
    await work();
    times.push(performance.now() - before);
  };
  const change = (/** @type {object} */ start, /** @type {object} */ end, /** @type {string} */ text) => {
    const contentChanges = [{ range: { start, end }, text }];
    editor.sendNotification("textDocument/didChange", {
      textDocument: { uri, version: edit.length + 1 },
      contentChanges,
    });
    return diagnostics();
  };
  const at = (/** @type {number} */ character, line = 3) => ({ line, character });
  for (let n = 0; edit.length < EDITS; n++) {
    await timed(edit, () => change(at(0), at(0, n ? 4 : 3), "\n"));
    for (const [column, character] of [...line(n).trimEnd()].entries()) {
      await timed(edit, () => change(at(column), at(column), character));
      const asked = { textDocument: { uri }, position: at(column + 1) };
      await timed(completion, () => editor.sendRequest("textDocument/completion", asked));
    }
    // The pause lets the server check the rest of the project, and the next line begins while it may still be doing so.
    await setTimeout(45);
    memory.push(megabytes(server.pid, "VmRSS"));
  }
  const peakMB = megabytes(server.pid, "VmHWM");
  server.kill();
  const figures = {
    firstMs,
    editMs: percentile(edit),
    edit95: percentile(edit, 0.95),
    completion95: percentile(completion, 0.95),
    earlyMB: memory[Math.floor(memory.length / 10)],
    lastMB: memory[memory.length - 1],
    peakMB,
  };
  return Object.fromEntries(Object.entries(figures).map(([key, value]) => [key, Number(value.toPrecision(3))]));
}

console.log(`${cpus().length} cores of ${cpus()[0].model}; ${EDITS} edits`);
console.table({ "1,000 steps": await measure(10), "100,000 steps": await measure(1000) });
