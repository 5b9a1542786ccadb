import { badInput, WavesanError } from "../../isa/errors.js";
import type { Rule } from "../../isa/finding.js";
import { prepareRun } from "../prepare.js";
import type { Program } from "../program.js";
import { rulesOf, rulesOffForGuess } from "../run-options.js";
import { Build } from "./build.js";
import type { CompareOptions } from "./options.js";
import type { CompareResult } from "./result.js";
import { sharedGuess } from "./shared-guess.js";

/** Code that breaks one of these has no defined result. */
export const RULES_OF_BOUNDS: readonly Rule[] = ["out-of-bounds", "stack-overflow"];
/** A comparison needs these to judge results and endings, whether or not it reports their findings. */
const RULES_ALWAYS_ON: readonly Rule[] = [...RULES_OF_BOUNDS, "uninitialized", "deadlock"];

export interface PreparedBuilds {
  readonly builds: readonly Build[];
  /** The rules whose findings are reported. */
  readonly rules: ReadonlySet<Rule>;
  readonly guess?: CompareResult["guess"];
}

/** Adds the name of the build to a failure of the work. */
export async function forBuild<T>(name: string, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    throw error instanceof WavesanError ? errorInBuild(name, error) : error;
  }
}

export const errorInBuild = (name: string, { kind, message }: WavesanError): WavesanError =>
  new WavesanError(kind, `build ${name}: ${message}`);

/** Where a guess makes waves race, which of their reads may be stale depends on the loads that each build has kept. */
function rulesOffIn(options: CompareOptions): readonly Rule[] {
  const rules = rulesOffForGuess(options);
  return rules.includes("global-race") ? [...new Set<Rule>([...rules, "stale-cache"])] : rules;
}

export async function prepareBuilds(programs: readonly Program[], options: CompareOptions): Promise<PreparedBuilds> {
  const rulesOff = options.launch === undefined ? rulesOffIn(options) : [];
  const rules = new Set([...rulesOf(options.checks)].filter((rule) => !rulesOff.includes(rule)));
  const guessed = options.launch === undefined ? await sharedGuess(programs, options) : undefined;
  const shared = {
    ...options,
    ...(guessed && { launch: guessed, launchName: "the guessed launch" }),
    lendsMemory: false,
    checks: [...rules, ...RULES_ALWAYS_ON],
  };
  const builds: Build[] = [];
  for (const [index, program] of programs.entries()) {
    const name = options.names?.[index] ?? program.name;
    const prepared = await forBuild(name, prepareRun(program, shared));
    const { call, kernel } = prepared.entry;
    if (options.returns && !call) throw badInput(`${kernel.name} is no callable function, so it returns nothing`);
    const returns = call && (options.returns ?? options.declaredReturns?.get(call.callee.name));
    builds.push(new Build(index, name, prepared, guessed !== undefined, returns));
  }
  return { builds, rules, guess: guessed && { launch: guessed, rulesOff } };
}
