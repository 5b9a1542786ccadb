// Follows code addresses through the SALU, from `s_getpc_b64` and calls to the jumps that use them. Only low words matter.

import type { Instruction } from "../../../isa/instruction.js";
import { registerUse, type WaveMode } from "../../../isa/register-use.js";
import { registersIn, SCC } from "../../../isa/registers.js";
import { evaluate, meaningOf } from "../../../isa/semantics/evaluate.js";
import type { Expr } from "../../../isa/semantics/expr.js";
import { readsOf } from "../../../isa/semantics/footprint.js";
import { traitsOf } from "../../../isa/semantics/traits/index.js";

/** One constant, or any of some addresses. */
interface Held {
  readonly isAddress: boolean;
  readonly values: readonly number[];
}

/** By SGPR. One that is not listed holds something unknown. */
export type Holdings = ReadonlyMap<number, Held>;

const MOST_VALUES = 64;

function heldBy(expr: Expr, holdings: Holdings, { waveSize }: WaveMode): Held | undefined {
  const sources = readsOf([{ kind: "scalar", register: 0, value: expr }], waveSize).map(({ register }) => register);
  let choices = [new Map<number, number>()];
  for (const register of sources) {
    const values = holdings.get(register)?.values;
    if (values) choices = choices.flatMap((chosen) => values.map((value) => new Map(chosen).set(register, value)));
    if (choices.length > MOST_VALUES) return undefined;
  }
  const values = new Set<number>();
  for (const chosen of choices) {
    const value = evaluate(expr, 0, waveSize, { scalar: (register) => chosen.get(register), vector: () => undefined });
    if (value === undefined) return undefined;
    values.add(value);
  }
  return { isAddress: sources.some((register) => holdings.get(register)?.isAddress), values: [...values] };
}

export interface Effect {
  readonly after: Holdings;
  /** Where a jump or a call can go, if that is known. */
  readonly targets?: readonly number[];
  /** Whether a conditional branch is taken, if that is known. */
  readonly isTaken?: boolean;
}

/** `lacksLiteral` is for one that a linker has yet to fill in, so that the result is unknown. */
export function effectOf(
  instruction: Instruction,
  address: number,
  before: Holdings,
  mode: WaveMode,
  lacksLiteral: boolean,
): Effect {
  const written = registerUse(instruction, mode)
    .writes.filter(({ file }) => file === "scalar")
    .flatMap(registersIn);
  const isScalar = instruction.format.startsWith("sop");
  if (!isScalar && !written.some((register) => before.has(register))) return { after: before };
  const after = new Map(before);
  for (const register of written) after.delete(register);
  const operation =
    isScalar && !lacksLiteral
      ? meaningOf(instruction, { ...mode, address, loadAddress: 0, assume: () => 0 })
      : undefined;
  const { readsProgramCounter, calls } = traitsOf(instruction);
  for (const write of operation?.writes ?? []) {
    const held = write.kind === "scalar" && !write.when ? heldBy(write.value, before, mode) : undefined;
    const isAddress = write.register !== SCC && (readsProgramCounter || calls || held?.isAddress === true);
    if (held && (isAddress || held.values.length === 1)) after.set(write.register, { isAddress, values: held.values });
  }
  const control = operation?.control;
  if (control?.kind === "jump" || control?.kind === "call") {
    const target = heldBy(control.target.low, before, mode);
    return {
      after,
      targets: target && (target.isAddress || instruction.format !== "sop1") ? target.values : undefined,
    };
  }
  if (control?.kind !== "branch") return { after };
  const flags = control.when && heldBy(control.when, before, mode)?.values;
  return { after, targets: [control.target], isTaken: flags?.length === 1 ? flags[0] !== 0 : undefined };
}

/** What is held where two paths meet. Gives `a` itself if `b` changes nothing. An address outlives a path that sets none. */
export function joinHoldings(a: Holdings, b: Holdings, isCode: (address: number) => boolean): Holdings {
  if (a === b) return a;
  const joined = new Map(a);
  let hasChanged = false;
  for (const register of new Set([...a.keys(), ...b.keys()])) {
    const [old, other] = [a.get(register), b.get(register)];
    const kept = old?.isAddress ? old.values : [];
    const added = other?.isAddress ? other.values.filter((value) => isCode(value) && !kept.includes(value)) : [];
    if (added.length > 0 && kept.length < MOST_VALUES)
      joined.set(register, { isAddress: true, values: [...kept, ...added] });
    else if (old && !old.isAddress && old.values[0] !== other?.values[0]) joined.delete(register);
    hasChanged ||= joined.get(register) !== old;
  }
  return hasChanged ? joined : a;
}
