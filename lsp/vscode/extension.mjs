// Starts `yam lsp`, and runs stories as tasks, so that their output shows and they can be stopped.

import { dirname } from "node:path";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { offerTests } from "./testing.mjs";

/** @type {LanguageClient | undefined} */
let client;

/** @returns {string} */
const program = () => vscode.workspace.getConfiguration("yam").get("path", "yam");

/** Saves the files if a flow may run now, and says why if not. @returns {Promise<boolean>} */
async function mayRun() {
  const isBusy = vscode.tasks.taskExecutions.some(({ task }) => task.source === "yam");
  if (vscode.workspace.isTrusted && !isBusy) return vscode.workspace.saveAll();
  void vscode.window.showWarningMessage(isBusy ? "A flow is still running." : "Trust this workspace to run its flows.");
  return false;
}

/** @param {string} verb @param {string} selection @param {string} cwd @returns {Promise<void>} */
async function perform(verb, selection, cwd) {
  if (!(await mayRun())) return;
  // A task expands `${…}` in its arguments, and a story's name must stay text.
  if (`${selection}${cwd}`.includes("${")) return void vscode.window.showErrorMessage("Run this one in a terminal.");
  const execution = new vscode.ProcessExecution(program(), [verb, selection], { cwd });
  await vscode.tasks.executeTask(
    new vscode.Task({ type: "process" }, vscode.TaskScope.Workspace, verb, "yam", execution),
  );
}

/** @param {vscode.ExtensionContext} context @returns {Promise<void>} */
export async function activate(context) {
  for (const verb of ["run", "record"]) {
    const command = vscode.commands.registerTextEditorCommand(`yam.${verb}Flow`, ({ document: { fileName } }) =>
      perform(verb, `--flow=${fileName}`, dirname(fileName)),
    );
    context.subscriptions.push(command);
  }
  client = new LanguageClient(
    "yam",
    "Yam",
    { command: program(), args: ["lsp"] },
    {
      documentSelector: [
        { language: "yam" },
        { scheme: "file", pattern: "**/*.{yaml,yml}" },
        { scheme: "file", pattern: "**/yam.config.json" },
      ],
      middleware: {
        executeCommand: (command, [{ root, flow, story }]) =>
          perform(command.replace("yam.", ""), story ? `--story=${story}` : `--flow=${flow}`, root),
      },
    },
  );
  await client.start();
  context.subscriptions.push(...offerTests(client, program, mayRun));
}

/** @returns {Promise<void> | undefined} */
export const deactivate = () => client?.stop();
