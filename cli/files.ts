import {
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  realpathSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { getSystemErrorMap } from "node:util";
import { describeBytes } from "../api/limits.js";
import { MAX_FILE_BYTES } from "../isa/code-object/limits.js";
import { badInput, limitReached } from "../isa/errors.js";
import { STANDARD_INPUT_NAME } from "../report/report.js";

/** The path that stands for standard input or output. */
export const STANDARD_STREAM = "-";
const CHUNK_BYTES = 2 ** 16;

export const displayName = (path: string): string => (path === STANDARD_STREAM ? STANDARD_INPUT_NAME : path);

export function realPath(path: string): string | undefined {
  return existsSync(path) ? realpathSync.native(path) : undefined;
}

/** Turns a failure of the system into one that names the file and the cause. */
function failureTo(action: string, path: string, error: unknown): unknown {
  const { errno, code, message } = error as NodeJS.ErrnoException;
  if (code === undefined) return error;
  const cause = code === "EISDIR" ? "it is a directory" : (getSystemErrorMap().get(errno ?? 0)?.[1] ?? message);
  return badInput(`cannot ${action} ${path}: ${cause}`);
}

function checkSize(path: string, size: number, limit: number): void {
  if (size > limit) throw limitReached(`${path} is larger than the limit of ${describeBytes(limit)}`);
}

/** A pipe or a device has no size to check beforehand, and may never end. */
const MAX_STREAM_BYTES = 2 ** 29;

function readStream(descriptor: number, path: string, limit: number): Uint8Array {
  const chunks: Uint8Array[] = [];
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let total = 0; ; ) {
    const length = readSync(descriptor, chunk);
    if (length === 0) return Buffer.concat(chunks);
    total += length;
    checkSize(path, total, limit);
    chunks.push(Buffer.from(chunk.subarray(0, length)));
  }
}

export function readFile(path: string, limit = MAX_FILE_BYTES): Uint8Array {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return readStream(descriptor, path, Math.min(limit, MAX_STREAM_BYTES));
    checkSize(path, stats.size, limit);
    return readFileSync(descriptor);
  } catch (error) {
    throw failureTo("read", path, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Reads a file that the command line names, which may be standard input. */
export async function readArgument(path: string, limit = MAX_FILE_BYTES): Promise<Uint8Array> {
  if (path !== STANDARD_STREAM) return readFile(path, limit);
  const chunks: Uint8Array[] = [];
  let total = 0;
  for await (const chunk of process.stdin) {
    total += chunk.length;
    checkSize(displayName(path), total, Math.min(limit, MAX_STREAM_BYTES));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Writes the parts one after another, to a file or to standard output. It makes the file's directory. */
export function writeParts(path: string, parts: Iterable<string | Uint8Array>): void {
  if (path === STANDARD_STREAM) {
    for (const part of parts) process.stdout.write(part);
    return;
  }
  try {
    mkdirSync(dirname(path), { recursive: true });
    const descriptor = openSync(path, "w");
    for (const part of parts) writeFileSync(descriptor, part);
    closeSync(descriptor);
  } catch (error) {
    throw failureTo("write", path, error);
  }
}

export const writeOutput = (path: string, ...parts: readonly (string | Uint8Array)[]): void => writeParts(path, parts);
