// The wait states that the hardware does not interlock, as a pure automaton over the instructions that a wave issues.
// An instruction opens windows, later ones age and close them, and one that falls into an open window is a hazard.
// A checker asks for nothing that LLVM 22 does not supply.

import type { Instruction } from "../instruction.js";
import type { RegisterUse, WaveMode } from "../register-use.js";
import type { RegisterRange } from "../registers.js";
import type { Cure } from "./cures.js";
import { rulesOf } from "./families.js";
import { type History, hasHistory, historyAfter, withEveryPairRead } from "./history.js";
import { type HazardContext, type HazardRule, NONE, type Step, type Violation, type Window } from "./rule.js";
import { HazardState } from "./state.js";
import { type Traits, traitsOf } from "./traits.js";

export { hasHistory } from "./history.js";
export { type MatrixTiming, matrixTiming } from "./matrix-timing.js";
export type { HazardContext } from "./rule.js";
export { HazardState, INITIAL_STATE, STATE_AFTER_UNKNOWN_CODE } from "./state.js";

export interface Hazard {
  /** The address of the instruction that this one follows too closely. */
  readonly producer: number;
  readonly message: string;
  /** The assembly to put before the instruction, one instruction on each line. */
  readonly cure: string;
}

export interface Transition {
  /** As if each hazard had been cured, so that one cause is reported once. */
  readonly state: HazardState;
  readonly hazards: readonly Hazard[];
}

/** An instruction with the windows that it opens, for a caller that steps over it many times. */
export interface Prepared {
  readonly traits: Traits;
  readonly opens: readonly { readonly rule: HazardRule; readonly registers: readonly RegisterRange[] }[];
}

/** Whether the target has any rule at all. */
export const needsWaitStates = (mode: WaveMode): boolean => rulesOf(mode).length > 0;

export function prepare(instruction: Instruction, mode: WaveMode, use?: RegisterUse): Prepared {
  const traits = traitsOf(instruction, mode, use);
  const opens = [];
  for (const rule of rulesOf(mode)) {
    const registers = rule.opens(traits);
    if (registers.length > 0) opens.push({ rule, registers });
  }
  return { traits, opens };
}

function advanceAll(windows: readonly Window[], next: Step, context: HazardContext, history: History): Window[] {
  const open: Window[] = [];
  for (const window of windows) {
    const advanced = window.rule.advance(window, next, context, history);
    if (advanced && (advanced.rule.crossesCalls || !next.traits.is.leavesFunction)) open.push(advanced);
  }
  return open;
}

const lengthOf = (cure: readonly Cure[], mode: WaveMode): number =>
  cure.reduce((sum, { instruction }) => sum + traitsOf(instruction, mode).waitStates, 0);

/** The violation with the longest cure, which often cures the others too. */
function worstViolation(windows: readonly Window[], next: Traits, context: HazardContext) {
  let worst: (Violation & { readonly producer: number }) | undefined;
  for (const window of windows) {
    const violation = window.rule.check(window, next, context);
    if (violation && (!worst || lengthOf(violation.cure, context) >= lengthOf(worst.cure, context))) {
      worst = { ...violation, producer: window.address };
    }
  }
  return worst;
}

export function stepPrepared(
  state: HazardState,
  { traits, opens }: Prepared,
  address: number,
  context: HazardContext,
): Transition {
  if (state.windows.length === 0 && opens.length === 0 && !hasHistory(context)) return { state, hazards: NONE };
  let { windows } = state;
  let hazards: readonly Hazard[] = NONE;
  for (let found = worstViolation(windows, traits, context); found; found = worstViolation(windows, traits, context)) {
    const { producer, message, cure } = found;
    hazards = [...hazards, { producer, message, cure: cure.map(({ text }) => text).join("\n") }];
    for (const { instruction } of cure) {
      windows = advanceAll(windows, { traits: traitsOf(instruction, context), address }, context, state.history);
    }
  }

  const open = advanceAll(windows, { traits, address }, context, state.history);
  const remembered = historyAfter(state.history, traits, context);
  const history =
    context.cautious && traits.is.leavesFunction && hasHistory(context) ? withEveryPairRead(remembered) : remembered;
  for (const { rule, registers: named } of opens) {
    const registers = rule.atStake?.(named, history) ?? named;
    if (registers.length > 0) open.push({ rule, producer: traits, address, registers, age: 0, trail: NONE });
  }
  const isUnchanged = open.length === 0 && state.windows.length === 0 && history === state.history;
  return { state: isUnchanged ? state : new HazardState(open, history), hazards };
}

/** Issues one instruction. `address` only has to tell instructions apart. */
export function step(
  state: HazardState,
  instruction: Instruction,
  address: number,
  context: HazardContext,
  use?: RegisterUse,
): Transition {
  return stepPrepared(state, prepare(instruction, context, use), address, context);
}
