// A load fills only the lanes that were active when it issued, so only those lanes of its registers are in flight.

import { evaluate, type Known } from "../semantics/evaluate.js";
import type { Use } from "../semantics/footprint.js";
import type { Operation, Write } from "../semantics/operation.js";
import type { WaveSize } from "../targets.js";

/** A bit for each lane. */
export type LaneSet = bigint;

export const laneSetOf = (low: number, high: number): LaneSet => (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
export const everyLane = (waveSize: WaveSize): LaneSet => (1n << BigInt(waveSize)) - 1n;

/** An instruction about to run. */
export interface Execution {
  /** Absent if wavesan cannot run it. */
  readonly operation: Operation | undefined;
  readonly exec: LaneSet;
  readonly waveSize: WaveSize;
  readonly known: Known;
}

/** The lanes for which a write is computed. */
function lanesComputing(write: Write, { exec, waveSize }: Execution): number[] {
  if (write.kind === "scalar") return [0];
  const lanes = Array.from({ length: waveSize }, (_, lane) => lane);
  return write.ignoresExec ? lanes : lanes.filter((lane) => (exec >> BigInt(lane)) & 1n);
}

/** Follows the meaning lane by lane, to see which lanes of a VGPR it fetches or fills. */
function lanesReached(register: number, operation: Operation, execution: Execution): LaneSet {
  const { waveSize, known } = execution;
  let reached = 0n;
  const watched: Known = {
    scalar: (scalar) => known.scalar(scalar),
    vector(vector, lane) {
      if (vector !== register) return known.vector(vector, lane);
      reached |= lane === undefined ? everyLane(waveSize) : 1n << BigInt(lane);
      return undefined;
    },
  };
  for (const write of operation.writes) {
    for (const lane of lanesComputing(write, execution)) {
      if (write.kind !== "mask" && write.when && evaluate(write.when, lane, waveSize, watched) === 0) continue;
      if (write.kind === "vector" && write.register === register) watched.vector(register, lane);
      evaluate(write.value, lane, waveSize, watched);
    }
  }
  return reached;
}

/** The lanes of a VGPR that an instruction touches. Where that depends on something unknown, it is all that it may. */
export function lanesUsed({ register, lanes }: Use, execution: Execution): LaneSet {
  const { operation, exec, waveSize } = execution;
  if (lanes === "active") return exec;
  if (lanes !== "any") return 1n << BigInt(lanes);
  const isLaneWise = operation && !operation.matrix && !operation.accesses?.length;
  return isLaneWise ? lanesReached(register, operation, execution) : everyLane(waveSize);
}
