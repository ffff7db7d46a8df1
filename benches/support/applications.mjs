// Real applications from the package registries, each on loopback until the process ends.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { PASSWORD, listen } from "./browser.mjs";
import { ROOT, scratch } from "./measure.mjs";

// Later releases of Playwright cannot open a page in a stock Firefox.
const PACKAGES = ["swagger-ui-dist@5.36.0", "node-red@4.1.18", "agent-browser@0.41.2", "@playwright/test@1.64.1"];
const HOME = join(ROOT, "target/tools/apps");

/** The tests do not need these packages, so they are installed on first use. @param {string} path */
export function installed(path) {
  if (!existsSync(join(HOME, "node_modules", path))) {
    mkdirSync(HOME, { recursive: true });
    execFileSync("npm", ["install", "--prefix", HOME, "--ignore-scripts", "--loglevel=error", ...PACKAGES]);
  }
  return join(HOME, "node_modules", path);
}

/**
 * @param {string} name @param {(port: string, folder: string) => string[]} argv @param {Record<string, string>} [env]
 * @returns {Promise<string>} its address
 */
async function start(name, argv, env = {}) {
  const probe = createServer();
  const url = await listen(probe);
  await once(probe.close(), "close");
  // Node-RED's settings file is CommonJS, unlike this repository's scripts.
  const cwd = scratch(`${name}-site`, { "package.json": "{}" });
  const [program, ...rest] = argv(new URL(url).port, cwd);
  const site = spawn(program, rest, { cwd, env: { ...process.env, ...env }, stdio: "ignore" });
  site.unref();
  process.on("exit", () => site.kill());
  for (let tries = 0; tries < 300; tries++) {
    if (await fetch(url).catch(() => null)) return url;
    await setTimeout(100);
  }
  throw new Error(`${name} did not start; run \`scripts/setup all\``);
}

export function django() {
  const python = join(ROOT, "target/tools/django-5.2/bin/python");
  const site = join(ROOT, "fixtures/django/stock_site.py");
  return start("django", (port, folder) => [python, site, "serve", join(folder, "site"), port], {
    DJANGO_SUPERUSER_PASSWORD: PASSWORD,
  });
}

export function gitea() {
  return start("gitea", (port) => [join(ROOT, "examples/gitea/serve.sh"), port], {
    GITEA: join(ROOT, "target/tools/gitea/bin/gitea"),
    GITEA_PASSWORD: PASSWORD,
  });
}

export function nodeRed() {
  const settings = ["uiHost=127.0.0.1", "editorTheme.tours=false", "externalModules.palette.allowInstall=false"];
  const options = ["--no-telemetry", ...settings.flatMap((setting) => ["--define", setting])];
  const red = installed("node-red/red.js");
  return start("node-red", (port, folder) => ["node", red, "--port", port, "--userDir", folder, ...options]);
}

/** Swagger UI for a small API, both served by Express with its default headers. @param {string[]} things */
export function swaggerUi(things) {
  const express = createRequire(installed("node-red/red.js"))("express");
  const operation = (/** @type {string} */ thing) => ({
    tags: [thing],
    summary: `Find one ${thing}`,
    parameters: [{ name: "id", in: "path", required: true, schema: { type: "string" } }],
    responses: { 200: { description: "Found" } },
  });
  const paths = Object.fromEntries(things.map((thing) => [`/api/${thing}/{id}`, { get: operation(thing) }]));
  const start = 'onload = () => SwaggerUIBundle({url: "/openapi.json", dom_id: "#swagger-ui", validatorUrl: null})';
  /** @type {Record<string, (asked: any, answer: any) => void>} */
  const routes = {
    "/swagger-initializer.js": (_, answer) => answer.type("js").send(start),
    "/openapi.json": (_, answer) => answer.json({ openapi: "3.0.0", info: { title: "Zoo", version: "1" }, paths }),
    "/api/:thing/:id": ({ params }, answer) => answer.json({ name: `${params.thing} number ${params.id}` }),
  };
  const application = express();
  for (const [path, handle] of Object.entries(routes)) application.get(path, handle);
  return listen(createServer(application.use(express.static(installed("swagger-ui-dist")))));
}
