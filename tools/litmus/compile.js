// Needs llc-22.
import { execFileSync } from "node:child_process";
import { roleAtLine } from "./roles.js";

const ACCESS = /^\s*(global_(load|store|atomic)|s_load)_/;

export function llcFlags({ target, mode, waveSize, level, selector }) {
  const features = [`+wavefrontsize${waveSize}`, mode.feature].filter(Boolean);
  // Where GlobalISel cannot select, llc falls back to SelectionDAG.
  const selection = selector === "GlobalISel" ? ["-global-isel", "-global-isel-abort=0"] : [];
  // Each access needs a line number of its own, and a clause has only one.
  const output = ["-use-unknown-locations=Enable", "-amdgpu-hard-clause-length-limit=1", "-asm-verbose=false"];
  return ["-mtriple=amdgcn-amd-amdhsa", `-mcpu=${target}`, `-mattr=${features}`, level, ...selection, ...output];
}

/** Gives the lines of the assembly. An access that has a role ends in a comment that names it. */
export function compile(ir, recipe) {
  const assembly = execFileSync("llc-22", llcFlags(recipe), { input: ir, encoding: "utf8", stdio: "pipe" });
  const lines = [];
  let role;
  for (const line of assembly.split("\n")) {
    const location = /^\s*\.loc\s+\d+ (\d+)/.exec(line);
    if (location) role = roleAtLine(Number(location[1]));
    else if (role && ACCESS.test(line)) lines.push(`${line} ; ${role}`);
    else if (!/^\s*(\.file|\.cfi_|\.Ltmp)/.test(line)) lines.push(line);
  }
  return lines;
}
