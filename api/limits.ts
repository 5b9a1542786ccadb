const MIB = 2 ** 20;
const GIB = 2 ** 30;

/** Bytes of a launch or suppression file. Large data belongs in `.npy` files. */
export const MAX_JSON_BYTES = 32 * MIB;
/** Objects and lists inside each other in such a file. */
export const MAX_JSON_DEPTH = 64;
/** Bytes of a report that is read again. A profile takes about 500 for each instruction of each launch. */
export const MAX_BASELINE_BYTES = 256 * MIB;
/** Bytes of all buffers together. They share a 4 GiB WebAssembly memory with scratch and the checks' records. */
export const MAX_BUFFER_BYTES = 1.5 * GIB;
/** Bytes of one launch's explicit arguments. */
export const MAX_ARGUMENT_BYTES = MIB;
/** Work-items of a group, which is the hardware's limit. */
export const MAX_GROUP_SIZE = 1024;
/** Work-groups of a cluster, whose rank has four bits. */
export const MAX_CLUSTER_SIZE = 16;
/** Work-items along one dimension, which a dispatch packet holds in 32 bits. */
export const MAX_GRID_EXTENT = 2 ** 32 - 1;
/** Work-groups that one launch runs. The grid may be larger if only some of its groups are chosen. */
export const MAX_GROUPS_RUN = 2 ** 24;
/** Scratch bytes for each lane, which is the most that any target can address. */
export const MAX_DYNAMIC_STACK = 2 * MIB;

/** Wave-instructions after which a run ends, unless the caller says otherwise. */
export const DEFAULT_MAX_INSTRUCTIONS = 2_000_000_000;
/** The same for a guessed launch, which is small, and whose made-up data can send a loop round for ever. */
export const GUESS_MAX_INSTRUCTIONS = 50_000_000;

export function describeBytes(bytes: number): string {
  if (bytes >= GIB) return `${Number((bytes / GIB).toFixed(2))} GiB`;
  return bytes >= MIB ? `${Number((bytes / MIB).toFixed(2))} MiB` : `${bytes} bytes`;
}
