import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const PROGRAM = resolve("dist/bin/wavesan.js");

/** Runs the bundled command. `options` are those of `spawnSync`. */
export function wavesan(args, options = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [PROGRAM, ...args], {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    ...options,
  });
  return { status, stdout, stderr, report: stdout.startsWith("{") ? JSON.parse(stdout) : undefined };
}

const directories = [];
process.once("exit", () => {
  for (const directory of directories) rmSync(directory, { recursive: true, force: true });
});

/** A new directory that goes when the process ends. Its name has a space and an accent, as users' do. */
export function scratchDirectory(prefix = "wavesan é ") {
  const directory = mkdtempSync(join(tmpdir(), prefix));
  directories.push(directory);
  return directory;
}

/** The fenced blocks of a page of `docs/`. */
export function blocksOf(page) {
  return [...readFileSync(`docs/${page}`, "utf8").matchAll(/^```\w+\n(.*?)^```/gms)].map(([, text]) => text);
}
