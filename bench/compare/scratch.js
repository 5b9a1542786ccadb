import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folder = mkdtempSync(join(tmpdir(), "wavesan-bench-"));
process.once("exit", () => rmSync(folder, { recursive: true }));

/** A path in a folder that goes when the process ends. */
export const scratchPath = (name) => join(folder, name);

export function saved(name, contents) {
  writeFileSync(scratchPath(name), contents);
  return scratchPath(name);
}
