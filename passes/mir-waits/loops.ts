// A loop that uses what was loaded before it can wait once, in its preheader, and not on every trip for its own accesses.

import { LDS_COUNTER, loadsIntoLds } from "../../isa/counters/index.js";
import { traitsOf } from "../../isa/semantics/traits/index.js";
import type { Board } from "./board.js";
import { type Resource, resourcesIn } from "./issues.js";
import { VECTOR_LOAD_COUNTERS } from "./needs.js";
import { addressesOnlyLds, isVector, isVectorMemory, resultsOf, writesMemory } from "./operands.js";
import type { Setting } from "./setting.js";
import type { Step } from "./steps.js";

/** The steps of each block of a loop. */
export type Body = readonly (readonly Step[])[];

const vgprsOf = ({ named }: Step, areDefinitions: boolean): Resource[] =>
  named.filter((each) => isVector(each) && each.isDefinition === areDefinitions).flatMap(resourcesIn);

function readsMemory({ instruction: { real }, named }: Step): boolean {
  return real !== undefined && (resultsOf(named).length > 0 || traitsOf(real).isAtomic || loadsIntoLds(real));
}

const stores = ({ instruction: { real } }: Step): boolean => real !== undefined && writesMemory(real);

/** It pays if the loop's own vector accesses would be awaited too, and nothing in the loop needs them. */
function drainsVectorLoads(steps: readonly Step[], board: Board, setting: Setting): boolean {
  const { target } = setting;
  const accesses = steps.filter(
    ({ instruction }) => isVectorMemory(instruction) && !addressesOnlyLds(instruction, setting),
  );
  const loads = accesses.filter(readsMemory);
  const used = new Set(steps.flatMap((step) => vgprsOf(step, false)));
  if (loads.some((load) => vgprsOf(load, true).some((register) => used.has(register)))) return false;
  if (![...used].some((register) => isLoading(register, board))) return false;
  return loads.length > 0 ? target.loadsWriteInOrder : !target.hasStoreCounter && accesses.some(stores);
}

const isLoading = (register: Resource, board: Board): boolean =>
  VECTOR_LOAD_COUNTERS.some((counter) => board.holds(counter, register));

/** It pays unless the loop must wait for LDS anyway: for a read of the same trip, or for a store that no barrier follows. */
function drainsLdsReads(body: Body, board: Board): boolean {
  const read = new Set<Resource>();
  let usesEarlierRead = false;
  for (const steps of body) {
    let hasStore = false;
    for (const step of steps) {
      const { real, mir } = step.instruction;
      const used = vgprsOf(step, false);
      if (used.some((register) => read.has(register))) return false;
      usesEarlierRead ||= used.some((register) => board.holds(LDS_COUNTER, register) && !isLoading(register, board));
      if (mir?.opcode === "S_BARRIER") hasStore = false;
      if (real?.format !== "ds" || traitsOf(real).bypassesLds) continue;
      if (stores(step)) hasStore = true;
      else for (const register of vgprsOf(step, true)) read.add(register);
    }
    if (hasStore) return false;
  }
  return usesEarlierRead;
}

/** The counters to drain before a loop that is entered with `board` pending. */
export function drainedBefore(body: Body, board: Board, setting: Setting): number[] {
  // LLVM sees a bundle only by its header.
  const outer = body.map((steps) => steps.filter(({ instruction }) => !instruction.mir?.isBundled));
  return [
    ...(drainsVectorLoads(outer.flat(), board, setting) ? VECTOR_LOAD_COUNTERS : []),
    ...(setting.target.hasSplitCounters && drainsLdsReads(outer, board) ? [LDS_COUNTER] : []),
  ];
}
