// How long steps wait on pages that have nothing more to show.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { listen } from "./support/browser.mjs";
import { YAM, machine, run, scratch } from "./support/measure.mjs";
import { ENV } from "./support/projects.mjs";

let page = "";
const url = await listen(
  createServer((request, response) => {
    if (request.url !== "/poll") response.setHeader("content-type", "text/html").end(`<!doctype html>${page}`);
  }),
);

/**
 * Prints the time of the last step. With a `later` page, the flow is recorded on the first and replayed on that.
 * @param {string} name @param {string} first @param {string} steps @param {{later?: string}} [replay]
 */
async function time(name, first, steps, replay) {
  const config = `app: {baseUrl: "${url}"}\nheal: {onFail: ${name.includes("healing")}}\n`;
  const cwd = scratch("waits", { "yam.config.yaml": config, "flows/a.flow": `scenario: Job\nGo to "/"\n${steps}\n` });
  // Several of these jobs are meant to fail.
  const yam = (/** @type {string[]} */ ...argv) => run({ argv: [YAM, ...argv], cwd, env: ENV }).catch(() => {});
  page = first;
  await yam("record", "--all");
  let directory = join(cwd, ".yam/record");
  if (replay) {
    page = replay.later ?? first;
    await yam("run");
    directory = join(cwd, "runs", JSON.parse(readFileSync(join(cwd, ".yam/last-run"), "utf8")).runId);
  }
  const { durationMs, status } = JSON.parse(
    readFileSync(join(directory, "results.jsonl"), "utf8").trim().split("\n").at(-1) ?? "",
  );
  console.log(`${name.padEnd(40)} ${String(durationMs).padStart(5)} ms, ${status}`);
}

const SAVE = "<h1>Notes</h1><button class=primary>Save</button>";
const ABSENCE = 'Click the Save button\nThe page should not contain "Error"';
const SHARED = 'new SharedWorker(URL.createObjectURL(new Blob(["onconnect = () => {}"])))';
const TOAST = `<button onclick="note.hidden = false; setTimeout(() => (note.hidden = true), 600)">Save</button>
  <div id=note role=status hidden>Your changes are saved</div>`;

console.log(machine());
await time("absence, beside a long poll", `${SAVE}<script>fetch("/poll")</script>`, ABSENCE, {});
await time("absence, beside a shared worker", `${SAVE}<script>${SHARED}</script>`, ABSENCE, {});
await time("healing", SAVE, "Click the Save button", { later: SAVE.replace("Save<", "Save note<") });
await time("binding an inferred phrase", TOAST, "Click the Save button\nThe saved message should be visible");
await time("a refusal while recording", SAVE, "Click the Delete button");
await time("not recorded on this page", SAVE, "Click the Save button", {
  later: "<script>history.replaceState(0, '', '/sign/in')</script>",
});
