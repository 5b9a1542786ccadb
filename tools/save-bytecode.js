// Runs the bundled command with these arguments, and adds the functions that it compiled to the saved bytecode.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";

/** Undoes what a run under the JIT engine sets. */
const NODE_20_DEFAULTS =
  "--no-experimental-wasm-relaxed-simd --interrupt-budget=67584 --max-inlined-bytecode-size-cumulative=920";

const { bytecodePath, script } = createRequire(import.meta.url)("../dist/bin/wavesan.js");
const save = () => writeFileSync(bytecodePath(), script.createCachedData());

process.on("exit", () => {
  // Workers that are called in during a run start under its flags, and the command under the default ones.
  save();
  if (process.version.startsWith("v20.")) setFlagsFromString(NODE_20_DEFAULTS);
  save();
  // A sample with a fault ends with status 1.
  if (process.exitCode === 1) process.exitCode = 0;
});
