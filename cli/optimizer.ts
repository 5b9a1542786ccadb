import { setFlagsFromString } from "node:v8";

/**
 * Under the JIT engine, most JavaScript is the translator's. It is done by the time that V8 has optimized it, and that
 * work takes cores from the run. These flags are Node 20's; later versions have a cheaper tier for such code.
 */
export function optimizeJavaScriptLess(): void {
  if (process.version.startsWith("v20."))
    setFlagsFromString("--interrupt-budget=270000 --max-inlined-bytecode-size-cumulative=200");
}
