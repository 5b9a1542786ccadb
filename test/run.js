// Runs each test file whose name ends in the first argument, in a process of its own, so that none depends on another.
// Further arguments pick files by a part of their path. The output of a run that fails is kept in test/logs/.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";

const FILE_SECONDS = 600;
const LOGS = "test/logs";
/** The first `npx` in a checkout builds it again, which would take `dist/` away from other tests. */
const RUNS_ALONE = join("test", "docs", "readme.test.js");

const [ending, ...parts] = process.argv.slice(2);
const isPicked = (path) => path.endsWith(ending) && (parts.length === 0 || parts.some((part) => path.includes(part)));
const picked = readdirSync("test", { recursive: true })
  .map((path) => join("test", path))
  .filter(isPicked)
  .sort();

async function runFile(path) {
  const start = performance.now();
  const options = { stdio: ["ignore", "pipe", "pipe"], timeout: 1000 * FILE_SECONDS, killSignal: "SIGKILL" };
  const child = spawn(process.execPath, [path], { ...options, env: { ...process.env, NODE_DISABLE_COLORS: "1" } });
  const [stdout, stderr, [status, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  const countOf = (label) => Number(new RegExp(`^ +${label}: +(\\d+)`, "m").exec(stdout)?.[1] ?? 0);
  const passed = countOf("Passed");
  // A file that crashes, hangs or has no test counts as one failure.
  const failed = Math.max(countOf("Total") - passed, status === 0 && passed > 0 ? 0 : 1);
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  const heading = `${path}: ${passed} of ${passed + failed} in ${seconds} s${signal ? `, ended by ${signal}` : ""}`;
  return { passed, failed, log: failed > 0 ? `${heading}\n${stdout}${stderr}` : heading };
}

const results = [];
async function runFiles(waiting) {
  while (waiting.length > 0) {
    const result = await runFile(waiting.shift());
    console.log(result.log);
    results.push(result);
  }
}
await runFiles(picked.filter((path) => path === RUNS_ALONE));
const others = picked.filter((path) => path !== RUNS_ALONE);
await Promise.all(Array.from({ length: availableParallelism() }, () => runFiles(others)));

const total = (figure) => results.reduce((sum, result) => sum + result[figure], 0);
if (total("failed") > 0) {
  const path = join(LOGS, `${new Date().toISOString().replaceAll(":", "-")}.log`);
  mkdirSync(LOGS, { recursive: true });
  writeFileSync(path, results.map(({ log }) => `${log}\n`).join(""));
  console.log(`This output is kept in ${path}`);
}
console.log(`${total("passed")} passed, ${total("failed")} failed`);
process.exitCode = total("failed") > 0 || results.length === 0 ? 1 : 0;
