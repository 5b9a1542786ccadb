// Needs llc-22.
import { execFileSync } from "node:child_process";
import { HAND_OFF, roleAtLine } from "./roles.js";

const ACCESS = /^\s*(global_(load|store|atomic)|s_load)_/;

function playsRole(line, role, { observesByUpdate }) {
  // Where llc makes a loop of compare-and-swap out of an update, the load before it is only a first guess.
  if (role === HAND_OFF.observe && observesByUpdate) return line.includes("global_atomic_");
  return ACCESS.test(line);
}

export function llcFlags({ target, mode, waveSize, level, selector }) {
  const features = [`+wavefrontsize${waveSize}`, mode.feature].filter(Boolean);
  // Where GlobalISel cannot select, llc falls back to SelectionDAG.
  const selection = selector === "GlobalISel" ? ["-global-isel", "-global-isel-abort=0"] : [];
  const output = ["-use-unknown-locations=Enable", "-asm-verbose=false"];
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
    else if (role && playsRole(line, role, recipe)) lines.push(`${line} ; ${role}`);
    else if (!/^\s*(\.file|\.cfi_|\.Ltmp)/.test(line)) lines.push(line);
  }
  return lines;
}
