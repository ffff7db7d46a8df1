#!/usr/bin/env node
import { launch } from "./launch.js";

launch(["mcp", ...process.argv.slice(2)]);
