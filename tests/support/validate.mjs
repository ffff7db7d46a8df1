// Holds YAML files against a JSON Schema, as an editor would.

import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { parse } from "yaml";

const [schema, ...files] = process.argv.slice(2).map((path) => parse(readFileSync(path, "utf8")));
const validate = new Ajv({ allowUnionTypes: true }).compile(schema);
for (const file of files) if (!validate(file)) throw new Error(JSON.stringify(validate.errors));
