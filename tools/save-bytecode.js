// Runs the bundled command with these arguments, and adds the functions that it compiled to the saved bytecode.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { restoreDefaultFlags } from "#emulator/wasm/v8-flags.js";

const { bytecodePath, script } = createRequire(import.meta.url)("../dist/bin/wavesan.js");
const save = () => writeFileSync(bytecodePath(), script.createCachedData());

process.on("exit", () => {
  // Workers that are called in during a run start under its flags, and the command under the default ones.
  if (process.argv[2] !== "lint") save();
  restoreDefaultFlags();
  save();
  // A sample with a fault ends with status 1.
  if (process.exitCode === 1) process.exitCode = 0;
});
