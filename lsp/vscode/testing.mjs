// Lists each flow's stories in the Testing view, runs them with `yam run`, and puts failures on their lines.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import * as vscode from "vscode";

/**
 * @typedef {import("vscode-languageclient/node").LanguageClient} Client
 * @typedef {{root: string, flow: string, stories: {name: string, location: import("vscode-languageclient").Location}[]}} Flow
 * @typedef {{message: string, next?: string, failedStory?: string, findings?: {about: string, found: string}[]}} Failure
 * @typedef {object} Result A line of `results.jsonl`.
 * @property {string} flow
 * @property {number} [turn]
 * @property {string} file
 * @property {number} line
 * @property {string} status
 * @property {number} durationMs
 * @property {string} [within]
 * @property {Failure} [failure]
 */

const PAUSE_AFTER_AN_EDIT_MS = 300;

/** @type {WeakMap<vscode.TestItem, Flow>} */
const flowOf = new WeakMap();

/** @param {vscode.TestController} controller @param {Client} client @returns {Promise<void>} */
async function discover(controller, client) {
  /** @type {Flow[]} */
  const flows = await client.sendRequest("yam/tests");
  const items = flows.map((flow) => {
    const file = join(flow.root, flow.flow);
    const item = controller.items.get(file) ?? controller.createTestItem(file, flow.flow, vscode.Uri.file(file));
    const stories = flow.stories.map(({ name, location }, turn) => {
      const { uri, range } = client.protocol2CodeConverter.asLocation(location);
      const story = item.children.get(`${turn} ${name}`) ?? controller.createTestItem(`${turn} ${name}`, name, uri);
      return Object.assign(story, { range });
    });
    item.children.replace(stories);
    flowOf.set(item, flow);
    return item;
  });
  controller.items.replace(items);
}

/** @param {vscode.TestItem} item @returns {vscode.TestItem[]} */
const storiesOf = (item) =>
  [...item.children].map(([, story]) => story).sort((a, b) => parseInt(a.id) - parseInt(b.id));

/**
 * The stories to run, by their flows. A story runs with those before it, since it may need what they have done.
 * @param {vscode.TestController} controller @param {vscode.TestRunRequest} request @returns {Map<vscode.TestItem, vscode.TestItem[]>}
 */
function chosenStories(controller, { include, exclude = [] }) {
  const isChosen = (/** @type {vscode.TestItem} */ story) => {
    const isAmong = (/** @type {readonly vscode.TestItem[]} */ items) =>
      items.some((it) => it === story || it === story.parent);
    return (!include || isAmong(include)) && !isAmong(exclude);
  };
  const chosen = new Map();
  for (const [, item] of controller.items) {
    const stories = storiesOf(item);
    if (stories.some(isChosen)) chosen.set(item, stories.slice(0, stories.findLastIndex(isChosen) + 1));
  }
  return chosen;
}

/**
 * @param {string} program @param {string} root @param {string[]} selection @param {vscode.TestRun} run
 * @returns {Promise<Result[]>} rejects with what Yam said, if it could not run
 */
async function perform(program, root, selection, run) {
  const child = spawn(program, ["run", "--json", ...selection], { cwd: root, stdio: ["ignore", "pipe", "pipe"] });
  const stopping = run.token.onCancellationRequested(() => child.kill("SIGINT"));
  let printed = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (printed += text));
  child.stderr.setEncoding("utf8").on("data", (text) => run.appendOutput(text.replaceAll("\n", "\r\n")));
  await once(child, "close").finally(() => stopping.dispose());
  const answer = JSON.parse(printed || "{}");
  const last = answer.runId && JSON.parse(await readFile(join(root, ".yam/last-run"), "utf8"));
  if (!last) throw new Error(answer.message ?? "The flows did not run; see the output.");
  const lines = await readFile(resolve(root, last.directory, "..", answer.runId, "results.jsonl"), "utf8");
  return lines
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** @param {Result} result @param {string} root @returns {vscode.TestMessage[]} */
function messageOf({ failure, file, line }, root) {
  if (!failure || failure.failedStory) return [];
  const findings = (failure.findings ?? []).map(({ about, found }) => `${about}: ${found}`);
  const message = new vscode.TestMessage(
    [failure.message, ...findings, ...(failure.next ? [`next: ${failure.next}`] : [])].join("\n"),
  );
  if (line) message.location = new vscode.Location(vscode.Uri.file(join(root, file)), new vscode.Position(line - 1, 0));
  return [message];
}

/** @param {vscode.TestRun} run @param {vscode.TestItem} story @param {Result[]} results its own @param {string} root */
function report(run, story, results, root) {
  const millis = results.filter(({ within }) => !within).reduce((sum, { durationMs }) => sum + durationMs, 0);
  const has = (/** @type {string} */ wanted) => results.some(({ status }) => status === wanted);
  if (has("failed"))
    run.failed(
      story,
      results.flatMap((result) => messageOf(result, root)),
      millis,
    );
  else if (run.token.isCancellationRequested || !(has("passed") || has("healed"))) run.skipped(story);
  else run.passed(story, millis);
}

/** @param {string} program @param {vscode.TestRun} run @param {[vscode.TestItem, vscode.TestItem[]][]} batch flows of one project */
async function runBatch(program, run, batch) {
  const flows = batch.map(([item]) => /** @type {Flow} */ (flowOf.get(item)));
  const [[first, firstStories]] = batch;
  const isPart = firstStories.length < first.children.size;
  const selection = isPart
    ? firstStories.map(({ label }) => `--story=${label}`)
    : flows.map(({ flow }) => `--flow=${flow}`);
  const all = batch.flatMap(([, stories]) => stories);
  all.forEach((story) => run.started(story));
  try {
    const results = await perform(program, flows[0].root, selection, run);
    // A failed sign-in or the like fails every story that was waiting for it.
    const around = results.filter(({ flow, status }) => status === "failed" && /^\((?!selected)/.test(flow));
    batch.forEach(([, stories], place) => {
      const name = isPart ? "(selected)" : flows[place].flow;
      const own = results.filter(({ flow }) => flow === name || flow.startsWith(`${name} [`));
      stories.forEach((story, turn) =>
        report(run, story, [...around, ...own.filter((it) => (it.turn ?? 0) === turn)], flows[place].root),
      );
    });
  } catch (error) {
    all.forEach((story) => run.errored(story, new vscode.TestMessage(/** @type {Error} */ (error).message)));
  }
}

/** @param {Client} client @param {() => string} program @param {() => Promise<boolean>} mayRun @returns {vscode.Disposable[]} */
export function offerTests(client, program, mayRun) {
  const controller = vscode.tests.createTestController("yam", "Yam");
  controller.refreshHandler = () => discover(controller, client);
  let isRunning = false;
  controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, async (request) => {
    if (isRunning) return void vscode.window.showWarningMessage("A flow is still running.");
    isRunning = true;
    const run = controller.createTestRun(request);
    try {
      if (!(await mayRun())) return;
      await discover(controller, client);
      // Whole flows of one project run side by side, in one command.
      /** @type {Map<string, [vscode.TestItem, vscode.TestItem[]][]>} */
      const batches = new Map();
      for (const [item, stories] of chosenStories(controller, request)) {
        const key = stories.length < item.children.size ? item.id : String(flowOf.get(item)?.root);
        batches.set(key, [...(batches.get(key) ?? []), [item, stories]]);
      }
      for (const batch of batches.values())
        if (!run.token.isCancellationRequested) await runBatch(program(), run, batch);
    } finally {
      run.end();
      isRunning = false;
    }
  });

  /** @type {NodeJS.Timeout | undefined} */
  let timer;
  const discoverSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(() => discover(controller, client).catch(() => {}), PAUSE_AFTER_AN_EDIT_MS);
  };
  const files = vscode.workspace.createFileSystemWatcher("**/*.flow");
  discoverSoon();
  return [
    controller,
    files,
    ...[files.onDidCreate, files.onDidChange, files.onDidDelete].map((event) => event(discoverSoon)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => document.languageId === "yam" && discoverSoon()),
    vscode.workspace.onDidOpenTextDocument(({ languageId }) => languageId === "yam" && discoverSoon()),
  ];
}
