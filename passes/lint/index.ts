// Checks every path of every function without running it.

import type { CodeObject } from "../../isa/code-object/types.js";
import { type InstructionSet, loadInstructionSet } from "../../isa/encoding/index.js";
import { findingKey, type Rule, withKindsOf } from "../../isa/finding.js";
import type { Target, WaveSize } from "../../isa/targets.js";
import { FactTable } from "../dataflow/facts.js";
import type { FlowGraph } from "../dataflow/graph.js";
import { jumpsThroughPointer } from "../ir/instruction.js";
import { isEntryPoint } from "../ir/module.js";
import { ADDRESS_PARTS } from "./address-parts.js";
import { BUDGET } from "./budget.js";
import { CACHES } from "./caches/index.js";
import { CallGraph } from "./call-graph.js";
import { CALLEE_SAVED } from "./calls/callee-saved.js";
import { CachingDecoder } from "./code/decoder.js";
import { readCode, type Skipped } from "./code/read.js";
import type { Check, Fault, LintSettings } from "./fault.js";
import { RELEASE } from "./release.js";
import { STACK_OVERFLOW } from "./stack/overflow.js";
import { STACK_OVERLAP } from "./stack/overlap.js";
import { STACK_POINTER_CHECK } from "./stack/pointer.js";
import { WAIT_STATES } from "./wait-states.js";
import { WAITS } from "./waits.js";

export type { Fault, Site } from "./fault.js";

const CHECKS: readonly Check[] = [
  WAITS,
  RELEASE,
  STACK_POINTER_CHECK,
  ADDRESS_PARTS,
  STACK_OVERFLOW,
  STACK_OVERLAP,
  CALLEE_SAVED,
  BUDGET,
  CACHES,
  WAIT_STATES,
];

export const STATIC_RULES: ReadonlySet<Rule> = new Set(CHECKS.flatMap(({ rules }) => rules));

export interface Linted {
  /** One for each rule and instruction, in the order of the code. */
  readonly faults: readonly Fault[];
  readonly functions: number;
  readonly instructions: number;
  readonly skipped: readonly Skipped[];
}

const addressOf = ({ at }: Fault): number => at.instruction.address ?? 0;

/** Several kernels may lead to one fault in a function that they share. */
function withoutRepeats(faults: readonly Fault[]): Fault[] {
  const byPlace = new Map<string, Fault>();
  for (const fault of faults) {
    const place = findingKey(fault.rule, addressOf(fault));
    byPlace.set(place, withKindsOf(byPlace.get(place) ?? fault, [fault]));
  }
  return [...byPlace.values()].sort((a, b) => addressOf(a) - addressOf(b));
}

interface Scope {
  readonly graphs: readonly FlowGraph[];
  readonly skipped: readonly Skipped[];
}

/** A function and all that it may call. A call through a pointer may lead to any function. */
function scopeUnder(root: string, whole: Scope, calls: CallGraph, code: CodeObject): Scope {
  const reached = whole.graphs.filter(({ fn }) => fn.name === root).flatMap((graph) => calls.reachedFrom(graph));
  const usesPointers = reached.some(({ nodes }) => nodes.some(({ machine }) => jumpsThroughPointer(machine)));
  const callees = usesPointers ? whole.graphs.filter(({ fn }) => !isEntryPoint(fn)) : [];
  const graphs = [...new Set([...reached, ...callees])];
  const called = new Set([root, ...graphs.flatMap((graph) => calls.namesCalledBy(graph))]);
  const kernels = new Set(code.kernels.map(({ name }) => name));
  const mayRun = ({ name }: Skipped): boolean => called.has(name) || (usesPointers && !kernels.has(name));
  return { graphs, skipped: whole.skipped.filter(mayRun) };
}

/** Checks the code objects of one target. What it learns of an encoding serves them all. */
export class Linter {
  readonly #decoder: CachingDecoder;
  readonly #facts = new FactTable();

  constructor(readonly isa: InstructionSet) {
    this.#decoder = new CachingDecoder(isa);
  }

  static async load(target: Target): Promise<Linter> {
    return new Linter(await loadInstructionSet(target));
  }

  read(code: CodeObject, waveSize: WaveSize): { calls: CallGraph; skipped: readonly Skipped[] } {
    const read = readCode(code, this.#decoder, waveSize);
    return { calls: new CallGraph(read, this.#facts), skipped: read.skipped };
  }

  /** With a `root`, only that function and those that it calls are checked. */
  lint(code: CodeObject, waveSize: WaveSize, settings: LintSettings, root?: string): Linted {
    const { rules, strict } = settings;
    const { calls, skipped: allSkipped } = this.read(code, waveSize);
    const whole = { graphs: calls.graphs, skipped: allSkipped };
    const { graphs, skipped } = root === undefined ? whole : scopeUnder(root, whole, calls, code);
    const checks = CHECKS.filter((check) => check.rules.some((rule) => rules.has(rule)));
    const faults = graphs.flatMap((graph) => checks.flatMap((check) => check.run(graph, calls, settings)));
    return {
      faults: withoutRepeats(faults.filter((fault) => rules.has(fault.rule) && (strict || !fault.strict))),
      functions: graphs.length,
      instructions: graphs.reduce((sum, { nodes }) => sum + nodes.length, 0),
      skipped,
    };
  }
}
