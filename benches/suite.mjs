// What a mocked request and a comparison with a baseline cost.

import { createServer } from "node:http";
import { BROWSER, listen } from "./support/browser.mjs";
import { YAM, interleaved, machine, run, scratch } from "./support/measure.mjs";

const [REQUESTS, PICTURES] = [500, 20];
const PAGE = `<!doctype html><html lang=en><title>Suite</title>
  <body style="margin:0; height:720px; background:linear-gradient(30deg, teal, gold)">
  <button onclick="ask()">Ask</button><p role=status></p>${"<span>Some words to draw. </span>".repeat(400)}
  <script>// No two pictures have the same bytes, so each is compared pixel by pixel.
  setInterval(() => (document.body.style.color = "rgb(" + Math.random() * 8 + "," + Math.random() * 8 + ",0)"), 30);
  async function ask() {
    for (let n = 0; n < ${REQUESTS}; n++) await (await fetch("/api/" + n)).json();
    document.querySelector("p").textContent = "Done";
  }</script>`;

const server = createServer((request, response) => {
  const isPage = request.url === "/";
  response.writeHead(200, { "content-type": isPage ? "text/html" : "application/json" }).end(isPage ? PAGE : "{}");
});
const url = await listen(server);

/** @param {string} name @param {string} steps */
async function job(name, steps) {
  const cwd = scratch(`suite-${name}`, {
    "yam.config.yaml": `app: {baseUrl: "${url}"}\n`,
    "flows/a.flow": `scenario: Job\nGo to "/"\n${steps}\n`,
  });
  const env = { YAM_BROWSER: BROWSER };
  await run({ argv: [YAM, "record", "--all"], cwd, env });
  return { argv: [YAM, "run"], cwd, env };
}

const asking = 'Click the Ask button\nThe status should say "Done" within 30 seconds';
const { served, mocked, one, many, taken } = await interleaved({
  served: await job("served", asking),
  mocked: await job("mocked", `Answer requests to "/api/*" with "{}"\n${asking}`),
  one: await job("one", 'The page should look like "page"'),
  taken: await job("taken", `The page should look like "page"\nRepeat ${PICTURES} times, take a screenshot`),
  many: await job("many", `Repeat ${PICTURES + 1} times, the page should look like "page"`),
});
const each = (/** @type {number} */ seconds, /** @type {number} */ count) => ((seconds * 1000) / count).toFixed(1);
console.log(machine());
console.log(
  `a mocked request, beyond one that a local server answers: ${each(mocked.seconds - served.seconds, REQUESTS)} ms`,
);
console.log(`taking a 1280×720 picture: ${each(taken.seconds - one.seconds, PICTURES)} ms`);
console.log(`comparing it: ${each(many.seconds - taken.seconds, PICTURES)} ms more`);
