// Every flag of V8 that wavesan sets. They hold for the whole process, and all are Node 20's: later versions have
// relaxed SIMD without a flag, and print an error for one that they do not know.
//
// No flag is set when a module loads, because Node can then no longer use its saved bytecode, and starts slowly.
import { setFlagsFromString } from "node:v8";

const RELAXED_SIMD = "--experimental-wasm-relaxed-simd";

/** Nearly all that a command builds lives to its end, so collections gain little. */
const SHORT_JOB = "--max-inlined-bytecode-size-cumulative=200 --semi-space-growth-factor=16 --no-incremental-marking";

/** Translated code never recurses, and returns when its budget of instructions is spent. */
const NO_STACK_CHECKS = "--no-wasm-stack-checks";

const DEFAULTS =
  "--no-experimental-wasm-relaxed-simd --interrupt-budget=67584 --max-inlined-bytecode-size-cumulative=920 --semi-space-growth-factor=2 --incremental-marking --wasm-stack-checks";

function setFlags(flags: string): void {
  if (process.version.startsWith("v20.")) setFlagsFromString(flags);
}

let hasRelaxedSimd = false;

/** The only way in which wavesan compiles WebAssembly, so that no module on any thread can come before its flag. */
export function compileWebAssembly(bytes: Uint8Array<ArrayBuffer>): WebAssembly.Module {
  if (!hasRelaxedSimd) setFlags(RELAXED_SIMD);
  hasRelaxedSimd = true;
  return new WebAssembly.Module(bytes);
}

/**
 * Under the JIT engine, most JavaScript is the translator's. It is done by the time that V8 has optimized it, and that
 * work takes cores from the run. No result depends on this, so the library leaves its caller's process as it is.
 */
export const optimizeJavaScriptLess = (): void =>
  setFlags(`--interrupt-budget=1200000 ${SHORT_JOB} ${NO_STACK_CHECKS}`);

/** Lint is a few hundred functions that each run for some milliseconds, and optimizing one takes longer than that. */
export const tuneForLint = (): void => setFlags(`--interrupt-budget=4000000 ${SHORT_JOB}`);

/** For the build, which saves bytecode for the flags that the command starts with. */
export function restoreDefaultFlags(): void {
  setFlags(DEFAULTS);
  hasRelaxedSimd = false;
}
