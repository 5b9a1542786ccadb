import { resolve } from "node:path";
import type { ReportFlags } from "../reporting.js";
import type { LaunchFlags } from "../running.js";

/** The flags of `exec` that decide what a launch finds. */
export type ReplayedFlags = Pick<ReportFlags, "suppressions"> &
  Pick<LaunchFlags, "checks" | "strict" | "engine" | "seed" | "completion" | "timing" | "maxInstructions">;

const CONTROL = /\p{Cc}/u;

/** A report shows no control character as it is, so a word with one gets the quotes that have escapes. */
function shellWord(word: string): string {
  if (/^[\w/.,:+-]+$/.test(word)) return word;
  if (!CONTROL.test(word)) return `'${word.replaceAll("'", `'\\''`)}'`;
  const octal = (character: string): string =>
    [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  return `$'${word.replace(/[\p{Cc}'\\]/gu, octal)}'`;
}

export function replayCommand(code: string, launch: string, flags: ReplayedFlags): string {
  const { checks, strict, engine, seed, completion, timing, maxInstructions, suppressions } = flags;
  const values = {
    "--launch": launch,
    "--checks": checks,
    "--engine": engine === "jit" ? undefined : engine,
    "--seed": seed,
    "--completion": completion,
    "--timing": timing && resolve(timing),
    "--max-instructions": maxInstructions,
    "--suppressions": suppressions && resolve(suppressions),
  };
  const given = Object.entries(values).flatMap(([flag, value]) => (value === undefined ? [] : [flag, String(value)]));
  return ["wavesan", "run", code, ...given, ...(strict ? ["--strict"] : [])].map(shellWord).join(" ");
}
