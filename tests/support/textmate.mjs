// Prints the scope that VS Code's own tokenizer gives each piece of the lines in the arguments.

import { readFileSync } from "node:fs";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const read = (path) => readFileSync(new URL(path, import.meta.url));
await oniguruma.loadWASM(read("../../node_modules/vscode-oniguruma/release/onig.wasm"));
const onigLib = Promise.resolve({
  createOnigScanner: oniguruma.createOnigScanner,
  createOnigString: oniguruma.createOnigString,
});
const loadGrammar = async () => JSON.parse(read("../../lsp/vscode/flow.tmLanguage.json"));
const grammar = await new textmate.Registry({ onigLib, loadGrammar }).loadGrammar("source.yam");
for (const line of process.argv.slice(2))
  for (const { startIndex, endIndex, scopes } of grammar.tokenizeLine(line, null).tokens)
    if (scopes.length > 1) console.log(line.slice(startIndex, endIndex), scopes.at(-1).split(".")[0]);
