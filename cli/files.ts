// Reading the files that the user names.
import { closeSync, existsSync, fstatSync, openSync, readFileSync, readSync, realpathSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { describeBytes } from "../api/limits.js";
import { MAX_FILE_BYTES } from "../isa/code-object/limits.js";
import { badInput, limitReached } from "../isa/errors.js";
import { STANDARD_INPUT_NAME } from "../report/report.js";
import { noteInput } from "./file-roles.js";

/** The path that stands for standard input or output. */
export const STANDARD_STREAM = "-";
const CHUNK_BYTES = 2 ** 16;

export const displayName = (path: string): string => (path === STANDARD_STREAM ? STANDARD_INPUT_NAME : path);

export function realPath(path: string): string | undefined {
  return existsSync(path) ? realpathSync.native(path) : undefined;
}

const CLEARER_CAUSES: Readonly<Record<string, string | undefined>> = {
  EISDIR: "it is a directory",
  EEXIST: "a file stands where its folder should be",
};

/** Turns a failure of the system into one that names the file and the cause. */
export function failureTo(action: string, path: string, error: unknown): Error {
  const { errno, code, message } = error as NodeJS.ErrnoException;
  if (code === undefined) return error as Error;
  const cause = CLEARER_CAUSES[code] ?? getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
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
    noteInput(descriptor, path);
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
  noteInput(process.stdin.fd, displayName(path));
  const chunks: Uint8Array[] = [];
  let total = 0;
  for await (const chunk of process.stdin) {
    total += chunk.length;
    checkSize(displayName(path), total, Math.min(limit, MAX_STREAM_BYTES));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
