// Starts `yam lsp`, and runs stories as tasks, so that their output shows and they can be stopped.

import { dirname } from "node:path";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

/** @type {LanguageClient | undefined} */
let client;

/** @returns {string} */
const program = () => vscode.workspace.getConfiguration("yam").get("path", "yam");

/** @param {string} verb @param {string} selection @param {string} cwd @returns {Promise<void>} */
async function perform(verb, selection, cwd) {
  if (!vscode.workspace.isTrusted)
    return void vscode.window.showWarningMessage("Trust this workspace to run its flows.");
  if (vscode.tasks.taskExecutions.some(({ task }) => task.source === "yam"))
    return void vscode.window.showWarningMessage("A flow is still running.");
  if (!(await vscode.workspace.saveAll())) return;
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
}

/** @returns {Promise<void> | undefined} */
export const deactivate = () => client?.stop();
