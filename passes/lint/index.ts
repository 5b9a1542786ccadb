// Checks every path of every function without running it.

import type { Rule } from "../../isa/finding.js";
import type { MachineModule } from "../ir/module.js";
import { BUDGET } from "./budget.js";
import { CallGraph } from "./call-graph.js";
import { CALLEE_SAVED } from "./callee-saved.js";
import type { Check, Fault } from "./fault.js";
import { RELEASE } from "./release.js";
import { STACK } from "./stack.js";
import { WAIT_STATES } from "./wait-states.js";
import { WAITS } from "./waits.js";

export type { Fault, Site } from "./fault.js";

const CHECKS: readonly Check[] = [WAITS, RELEASE, STACK, CALLEE_SAVED, BUDGET, WAIT_STATES];

/** The rules that need no run. */
export const LINT_RULES: readonly Rule[] = CHECKS.flatMap(({ rules }) => rules);

/** One fault for each rule and instruction, in the order of the code. */
export function lintModule(module: MachineModule, rules: ReadonlySet<Rule> = new Set(LINT_RULES)): Fault[] {
  const calls = new CallGraph(module);
  const checks = CHECKS.filter((check) => check.rules.some((rule) => rules.has(rule)));
  const faults = calls.graphs.flatMap((graph) => checks.flatMap((check) => check.run(graph, calls)));

  const seen = new Map(LINT_RULES.map((rule) => [rule, new Set()]));
  const isFirst = ({ rule, at }: Fault): boolean => {
    const reported = seen.get(rule);
    return !reported?.has(at.instruction) && reported?.add(at.instruction) !== undefined;
  };
  const placeOf = ({ at: { instruction } }: Fault): number => instruction.address ?? instruction.line ?? 0;
  return faults.filter((fault) => rules.has(fault.rule) && isFirst(fault)).sort((a, b) => placeOf(a) - placeOf(b));
}
