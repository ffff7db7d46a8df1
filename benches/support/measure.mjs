// Times whole commands, side by side.

import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const YAM = process.env.YAM ?? join(ROOT, "target/release/yam");
export const ROUNDS = Number(process.env.ROUNDS ?? 7);

/** @typedef {{argv: string[], cwd: string, env?: Record<string, string>, before?: () => void}} Command */

/** An empty folder under `target`, with these files. @param {string} name @param {Record<string, string>} files */
export function scratch(name, files) {
  const folder = join(ROOT, "target/benches", name);
  rmSync(folder, { recursive: true, force: true });
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** A process's own memory, without its children's. @param {number | undefined} pid @param {"VmHWM" | "VmRSS"} field */
export function megabytes(pid, field) {
  try {
    return Number(readFileSync(`/proc/${pid}/status`, "utf8").match(`${field}:\\s+(\\d+)`)?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

/** @param {Command} command @returns {Promise<{seconds: number, peak: number, samples: number[]}>} */
export function run({ argv, cwd, env, before }) {
  before?.();
  const started = performance.now();
  const child = spawn(argv[0], argv.slice(1), {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (text) => (output = (output + text).slice(-4000)));
  let peak = 0;
  /** @type {number[]} */
  const samples = [];
  const sampler = setInterval(() => {
    peak = Math.max(peak, megabytes(child.pid, "VmHWM"));
    samples.push(megabytes(child.pid, "VmRSS"));
  }, 20);
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("exit", (code) => {
      clearInterval(sampler);
      if (code === 0) resolve({ seconds: (performance.now() - started) / 1000, peak, samples });
      else reject(new Error(`${argv.join(" ")} exited ${code}\n${output}`));
    });
  });
}

/** @param {number[]} values @param {number} [share] */
export const percentile = (values, share = 0.5) =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];

/**
 * Runs the commands in turn, so that a change in the machine's load hits them alike. The first round warms caches.
 * @param {Record<string, Command>} commands @returns {Promise<Record<string, {seconds: number, peak: number}>>}
 */
export async function interleaved(commands, rounds = ROUNDS) {
  /** @type {Record<string, {seconds: number, peak: number}[]>} */
  const runs = {};
  for (let round = 0; round <= rounds; round++) {
    for (const [name, command] of Object.entries(commands)) {
      const result = await run(command);
      if (round > 0) (runs[name] ??= []).push(result);
    }
  }
  const summaries = Object.entries(runs).map(([name, all]) => [
    name,
    { seconds: percentile(all.map((one) => one.seconds)), peak: Math.max(...all.map((one) => one.peak)) },
  ]);
  return Object.fromEntries(summaries);
}

export const machine = () => `${cpus().length} cores of ${cpus()[0].model}; medians of ${ROUNDS} interleaved rounds`;

/** Takes the measurements in turn, and prints the median of each figure. @param {Record<string, () => Promise<Record<string, number>>>} measures */
export async function medianTable(measures) {
  /** @type {Record<string, Record<string, number>[]>} */
  const rounds = {};
  for (let round = 0; round < ROUNDS; round++)
    for (const [name, measure] of Object.entries(measures)) (rounds[name] ??= []).push(await measure());
  const median = (/** @type {Record<string, number>[]} */ all, /** @type {string} */ key) =>
    Number(percentile(all.map((one) => one[key])).toFixed(1));
  const medians = (/** @type {Record<string, number>[]} */ all) =>
    Object.fromEntries(Object.keys(all[0]).map((key) => [key, median(all, key)]));
  console.table(Object.fromEntries(Object.entries(rounds).map(([name, all]) => [name, medians(all)])));
}
