// Sends the request in the file through Anthropic's own SDK, to the server in ANTHROPIC_BASE_URL.

import { readFileSync } from "node:fs";
import Anthropic from "@anthropic-ai/sdk";

await new Anthropic().messages.create(JSON.parse(readFileSync(process.argv[2], "utf8")));
