// The search of a folder for machine code.

import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { isBinaryInput } from "../isa/containers/index.js";
import { identityOf } from "./file-roles.js";
import { failureTo } from "./files.js";

const CODE_NAME = /\.(hsaco|co|o|a|s|asm|elf|hipfb|so(\.\d+)*)$/i;
/** Triton keeps this text beside the `.hsaco` that it became. */
const TRITON_ASSEMBLY = /\.amdgcn$/i;
const LONGEST_MAGIC = 32;

export interface Entry {
  readonly path: string;
  /** Why it is unknown what is there. */
  readonly failure?: Error;
}

function startsAsCode(path: string): boolean {
  const [start, descriptor] = [new Uint8Array(LONGEST_MAGIC), openSync(path, "r")];
  try {
    return isBinaryInput(start.subarray(0, readSync(descriptor, start)));
  } finally {
    closeSync(descriptor);
  }
}

function isCodeFile(path: string): boolean {
  if (TRITON_ASSEMBLY.test(path)) return !existsSync(path.replace(TRITON_ASSEMBLY, ".hsaco"));
  return CODE_NAME.test(path) || startsAsCode(path);
}

/** Links are followed. `seen` keeps a file from being checked twice, and a loop from being entered. */
export function codeFilesIn(path: string, seen = new Set<string>()): Entry[] {
  try {
    // A broken link matters only if its name promises code.
    if (!existsSync(path) && !CODE_NAME.test(path)) return [];
    const stats = statSync(path, { bigint: true });
    const identity = identityOf(stats);
    if (seen.has(identity) || !(stats.isDirectory() || (stats.isFile() && isCodeFile(path)))) return [];
    seen.add(identity);
    if (stats.isFile()) return [{ path }];
    return readdirSync(path)
      .sort()
      .flatMap((name) => codeFilesIn(`${path.replace(/\/$/, "")}/${name}`, seen));
  } catch (error) {
    return [{ path, failure: failureTo("read", path, error) }];
  }
}
