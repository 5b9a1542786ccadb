import { resolve } from "node:path";
import type { ReportFlags } from "../reporting.js";
import type { LaunchFlags } from "../running.js";
import { commandLine } from "../shell-words.js";

/** The flags of `exec` that decide what a launch finds. */
export type ReplayedFlags = Pick<ReportFlags, "suppressions"> &
  Pick<LaunchFlags, "checks" | "strict" | "engine" | "seed" | "completion" | "timing" | "maxInstructions">;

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
  return commandLine(["wavesan", "run", code, ...given, ...(strict ? ["--strict"] : [])]);
}
