// V8's flags for `lint`. No result depends on them, so the library leaves its caller's process as it is.
import { setFlagsFromString } from "node:v8";

/**
 * Lint is a few hundred functions that each run for some milliseconds, and optimizing one takes longer than that. So
 * only those of a long job are optimized. Nearly all that it builds lives to the end, so collections gain little.
 */
const FLAGS =
  "--interrupt-budget=4000000 --max-inlined-bytecode-size-cumulative=200 --semi-space-growth-factor=16 --no-incremental-marking";

const DEFAULTS =
  "--interrupt-budget=67584 --max-inlined-bytecode-size-cumulative=920 --semi-space-growth-factor=2 --incremental-marking";

/** The flags are Node 20's. */
function setFlags(flags: string): void {
  if (process.version.startsWith("v20.")) setFlagsFromString(flags);
}

/** Modules of Node that load after this cannot use their saved bytecode. */
export const tuneForLint = (): void => setFlags(FLAGS);

/** For the build, which saves bytecode for the flags that the command starts with. */
export const undoLintTuning = (): void => setFlags(DEFAULTS);
