// The one way in which the command writes. A file holds either all of its old bytes or all of its new ones.
import * as fs from "node:fs";
import { dirname, resolve } from "node:path";
import { badInput } from "../isa/errors.js";
import { claimOutput, isOpenAs } from "./file-roles.js";
import { failureTo, STANDARD_STREAM } from "./files.js";
import { type Parts, printParts } from "./standard-output.js";

/** A file that the user asked for, and the flag that did. */
export interface Output {
  readonly path: string;
  readonly flag: string;
}

const PERMISSIONS = 0o7777;

/** Checks outputs against the inputs that have been read, so that a clash shows before any work is spent. */
export function checkOutputs(outputs: readonly Output[]): void {
  for (const { path, flag } of outputs.filter((output) => output.path !== STANDARD_STREAM)) {
    if (fs.existsSync(path) && fs.statSync(path).isDirectory())
      throw badInput(`cannot write ${path}: it is a directory`);
    claimOutput(path, flag);
  }
}

/** Where a chain of symbolic links ends, which need not exist yet. */
function endOfLinks(path: string): string {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return endOfLinks(resolve(fs.realpathSync.native(dirname(path)), fs.readlinkSync(path)));
}

function withFile(path: string, flags: string, use: (descriptor: number) => void): void {
  const descriptor = fs.openSync(path, flags);
  try {
    use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function writeAll(descriptor: number, parts: Parts): void {
  for (const part of parts) fs.writeFileSync(descriptor, part);
}

/** A hidden name that nothing has. */
export const temporaryIn = (folder: string): string => `${folder}/.wavesan-${crypto.randomUUID()}.tmp`;

/** For a file in a folder that is renamed once it is whole. */
export function writeNewFile(path: string, contents: Uint8Array | string): void {
  withFile(path, "wx", (descriptor) => {
    writeAll(descriptor, [contents]);
    fs.fsyncSync(descriptor);
  });
}

function replaceFile(path: string, parts: Parts, old: fs.Stats | undefined): void {
  // A rename would not ask.
  if (old) fs.accessSync(path, fs.constants.W_OK);
  const temporary = temporaryIn(dirname(path));
  try {
    withFile(temporary, "wx", (descriptor) => {
      // Only root may give a file away, and a container's root often works on another user's checkout.
      if (old && process.getuid?.() === 0) fs.fchownSync(descriptor, old.uid, old.gid);
      if (old) fs.fchmodSync(descriptor, old.mode & PERMISSIONS);
      writeAll(descriptor, parts);
      fs.fsyncSync(descriptor);
    });
    fs.renameSync(temporary, path);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

function writeFile({ path, flag }: Output, parts: Parts): void {
  const old = fs.statSync(path, { throwIfNoEntry: false });
  if (old && isOpenAs(process.stdout.fd, path)) printParts(parts);
  else if (old?.isFile() && isOpenAs(process.stderr.fd, path)) writeAll(process.stderr.fd, parts);
  else if (old && !old.isFile()) withFile(path, "w", (descriptor) => writeAll(descriptor, parts));
  else {
    // Its folder exists only now, and with that the path may lead to an input.
    claimOutput(path, flag);
    replaceFile(old ? fs.realpathSync.native(path) : endOfLinks(path), parts, old);
  }
}

/** Writes the parts one after another, to a file, a pipe, a device or standard output. It makes the file's folder. */
export function writeOutput(output: Output, parts: Parts): void {
  const { path } = output;
  if (path === STANDARD_STREAM) {
    printParts(parts);
    return;
  }
  checkOutputs([output]);
  try {
    fs.mkdirSync(dirname(path), { recursive: true });
    writeFile(output, parts);
  } catch (error) {
    throw failureTo("write", path, error);
  }
}
