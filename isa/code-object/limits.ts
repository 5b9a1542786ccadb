import { limitReached } from "../errors.js";

const MIB = 2 ** 20;

/** The largest input file. */
export const MAX_FILE_BYTES = 1536 * MIB;
/** The most that one compressed bundle or section may expand to. */
export const MAX_DECOMPRESSED_BYTES = 1024 * MIB;
/** All the bundles of a file may expand to that much, plus this many times the size of the file. */
export const MAX_EXPANSION_RATIO = 100;
/** The most memory that the code and the device globals of one code object may take. */
export const MAX_IMAGE_BYTES = 1024 * MIB;

/** Call this before allocating. `what` names the file and the part of it. */
export function checkSize(what: string, bytes: number, limit: number): void {
  if (bytes <= limit) return;
  throw limitReached(`${what} takes ${Math.ceil(bytes / MIB)} MiB, and the limit is ${Math.floor(limit / MIB)} MiB`);
}
