// Which files the command reads and which it writes, so that no output takes the place of an input or of another output.
import { type BigIntStats, existsSync, fstatSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { badInput } from "../isa/errors.js";

/** By the file's identity, which is the same under every spelling and link. */
const inputs = new Map<string, string>();
const outputs = new Map<string, string>();

export const identityOf = ({ dev, ino }: BigIntStats): string => `${dev}:${ino}`;

/** Nothing is lost by writing to a pipe or a device, so those have no identity. A new file has its path. */
function identityAt(path: string): string | undefined {
  // The writer makes missing folders, after which "new/../old" leads to a file that exists.
  const existing = [path, resolve(path)].find((spelling) => existsSync(spelling));
  if (existing === undefined) return resolve(path);
  const stats = statSync(existing, { bigint: true });
  return stats.isFile() ? identityOf(stats) : undefined;
}

export function isOpenAs(descriptor: number, path: string): boolean {
  return identityOf(statSync(path, { bigint: true })) === identityOf(fstatSync(descriptor, { bigint: true }));
}

/** A path or a descriptor. */
type File = string | number;

const identityOfInput = (file: File): string =>
  typeof file === "number" ? identityOf(fstatSync(file, { bigint: true })) : (identityAt(file) ?? file);

export function noteInput(file: File, name: string): void {
  inputs.set(identityOfInput(file), name);
}

/** Lets an output replace this input, which the command means to bring up to date. */
export function releaseInput(file: File): void {
  inputs.delete(identityOfInput(file));
}

/** Refuses an output that would replace an input, or a file that the command writes for another `purpose`. */
export function claimOutput(path: string, purpose: string): void {
  const identity = identityAt(path);
  if (identity === undefined) return;
  const [input, rival = purpose] = [inputs.get(identity), outputs.get(identity)];
  if (input !== undefined)
    throw badInput(`${purpose} would write ${path} over the input ${input}; choose another name`);
  if (rival !== purpose) throw badInput(`${rival} and ${purpose} both name ${path}`);
  outputs.set(identity, purpose);
}
