// Parses every feature file of a folder and writes its pickles, as Cucumber does before it runs anything.

import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { AstBuilder, GherkinClassicTokenMatcher, Parser, compile } from "@cucumber/gherkin";
import { IdGenerator } from "@cucumber/messages";

const newId = IdGenerator.incrementing();
const pickles = readdirSync("features").flatMap((name) => {
  const parser = new Parser(new AstBuilder(newId), new GherkinClassicTokenMatcher());
  return compile(parser.parse(readFileSync(`features/${name}`, "utf8")), name, newId);
});
writeFileSync("pickles.json", JSON.stringify(pickles));
