import type { Program } from "../program.js";
import { type CompareOptions, checkOptions } from "./options.js";
import type { CompareResult } from "./result.js";

export type { CompareOptions };

/** Runs several builds on one input, and compares their results and findings. It throws if one cannot start. */
export async function compare(programs: readonly Program[], options: CompareOptions = {}): Promise<CompareResult> {
  checkOptions(programs.length, options);
  const [{ prepareBuilds }, { judge }] = await Promise.all([import("./prepare-builds.js"), import("./judge.js")]);
  return judge(await prepareBuilds(programs, options), options);
}
