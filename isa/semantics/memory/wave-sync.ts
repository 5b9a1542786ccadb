import type { Instruction } from "../../instruction.js";
import { M0 } from "../../registers.js";
import { constant, OPS, scalar, vectorAt } from "../expr.js";
import { registerOf } from "../operands.js";
import { type LoweringContext, type Operation, WAVE_SYNC_RESOURCES, type WaveSyncAction } from "../operation.js";
import { firstActiveLane } from "../sources.js";
import { immediateOffset } from "./addressing.js";

// Global wave sync (GWS): barriers and semaphores that the waves of all work-groups share.

const { add, and, shrU } = OPS;

interface Meaning {
  readonly action: WaveSyncAction;
  /** Absent if the first active lane gives it. */
  readonly count?: number;
}

/** By what follows `ds_` in the mnemonic. */
export const WAVE_SYNCS: ReadonlyMap<string, Meaning> = new Map<string, Meaning>([
  ["gws_init", { action: "init" }],
  ["gws_barrier", { action: "barrier" }],
  ["gws_sema_v", { action: "raise", count: 1 }],
  ["gws_sema_br", { action: "raise" }],
  ["gws_sema_p", { action: "take", count: 1 }],
  ["gws_sema_release_all", { action: "release-all", count: 0 }],
]);

export function lowerWaveSync(meaning: Meaning, instruction: Instruction, context: LoweringContext): Operation {
  const resource = and(add(shrU(scalar(M0), 16), immediateOffset(instruction)), WAVE_SYNC_RESOURCES - 1);
  const count =
    meaning.count === undefined
      ? vectorAt(registerOf(instruction, "address"), firstActiveLane(context))
      : constant(meaning.count);
  return { writes: [], control: { kind: "wave-sync", action: meaning.action, resource, count } };
}
