import { setFlagsFromString } from "node:v8";

let isEnabled = false;

/** Must come before any relaxed SIMD is compiled. Node 20 needs the flag, and later versions print an error for it. */
export function enableRelaxedSimd(): void {
  if (!isEnabled && process.version.startsWith("v20.")) setFlagsFromString("--experimental-wasm-relaxed-simd");
  isEnabled = true;
}
