// Runs the bundled command, each time in a fresh process.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { saved, scratchPath } from "./scratch.js";
import { fromRoot } from "./workloads.js";

const commandIn = (checkout) => join(checkout, "dist/bin/wavesan.js");
export const COMMAND = commandIn(fromRoot());
const PEAK_MEMORY = new URL("peak-memory.js", import.meta.url).href;

/** Gives the report's `stats` and the peak memory. A finding or a wrong result throws. */
export function runWavesan(code, launch, flags, { nodeFlags = [], checkout = fromRoot() } = {}) {
  const launchFile = saved("launch.json", JSON.stringify(launch));
  const args = [commandIn(checkout), "run", code, "--launch", launchFile, "--format", "json", ...flags];
  const { status, stdout, stderr, output } = spawnSync(
    process.execPath,
    [...nodeFlags, "--import", PEAK_MEMORY, ...args],
    { encoding: "utf8", stdio: ["ignore", "pipe", "pipe", "pipe"] },
  );
  if (status !== 0) throw new Error(`wavesan ${flags.join(" ")} ended with ${status}\n${stderr}${stdout}`);
  const { stats, expectations } = JSON.parse(stdout);
  if (expectations.length === 0) throw new Error("no result was compared");
  return { ...stats, peakBytes: Number(output[3]) };
}

/** Runs once, and gives the size and a digest of all buffers afterwards. */
export function wholeOutput(code, launch, flags, nodeFlags) {
  const folder = scratchPath("out");
  runWavesan(code, launch, [...flags, "--out", folder], { nodeFlags });
  const files = readdirSync(folder).map((name) => readFileSync(join(folder, name)));
  rmSync(folder, { recursive: true });
  const all = Buffer.concat(files);
  return { bytes: all.length, digest: createHash("sha256").update(all).digest("hex") };
}

/** The seconds of a whole Node process. */
export function processSeconds(args) {
  const start = performance.now();
  const { status } = spawnSync(process.execPath, args, { stdio: "ignore" });
  if (status !== 0) throw new Error(`node ${args.join(" ")} ended with ${status}`);
  return (performance.now() - start) / 1000;
}
