// Whether a load and a later instruction can have a lane of a VGPR in common.

import { EXEC } from "../../../isa/registers.js";
import { everyLane, type LaneSet, laneSetOf, lanesUsed } from "../../../isa/rules/lanes.js";
import type { Use } from "../../../isa/semantics/footprint.js";
import { exactActorOf, fixedMeaningOf } from "../../dataflow/actors.js";
import type { FlowGraph, Node } from "../../dataflow/graph.js";
import type { KnownValues } from "../../dataflow/known-values.js";
import { isAlwaysSkipped } from "../../dataflow/skipping.js";
import { remembered } from "../../remembered.js";
import { launchedWave, valuesGiven } from "./waves.js";

/** The lanes that may be on at an instruction. */
export function activeLanes(wave: KnownValues, node: Node): LaneSet {
  if (isAlwaysSkipped(wave.graph, node)) return 0n;
  const known = wave.before(node);
  return laneSetOf(known.scalar(EXEC) ?? -1, known.scalar(EXEC + 1) ?? -1) & everyLane(wave.graph.mode.waveSize);
}

export function sharesLanes(wave: KnownValues, load: Node, user: Node, use: Use): boolean {
  const { waveSize } = wave.graph.mode;
  const fillsAnyLane = exactActorOf(load.facts).writes.some(({ lanes }) => lanes === "any");
  const filled = fillsAnyLane ? everyLane(waveSize) : activeLanes(wave, load);
  const operation = fixedMeaningOf(user.facts);
  const execution = { operation, exec: activeLanes(wave, user), waveSize, known: wave.before(user) };
  return (filled & lanesUsed(use, execution)) !== 0n;
}

/** Each lane of each trial is one assignment of the conditions, so a mask that needs eight of them to agree is met. */
const TRIALS = 32;

function coinFlip(trial: number, { id }: Node, lane: number): number {
  let bits = Math.imul(id + 1, 0x9e3779b1) ^ Math.imul(trial * 64 + lane + 1, 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 15), 0x2c1b3c6d);
  return Math.imul(bits ^ (bits >>> 12), 0x297a2d39) >> 31;
}

const trialsOf = remembered((graph: FlowGraph) =>
  Array.from({ length: TRIALS }, (_, trial) => {
    const entry = launchedWave(graph.mode.waveSize, undefined);
    return valuesGiven(graph, { entry, guess: (comparison, lane) => coinFlip(trial, comparison, lane) });
  }),
);

/**
 * Whether the two stand in opposite arms of a lane-wise condition, whatever that is: their masks share no lane for any
 * of many made-up outcomes of the comparisons. It holds only within one trip of a loop.
 */
export const areInOppositeArms = (graph: FlowGraph, load: Node, user: Node, use: Use): boolean =>
  use.lanes === "active" && trialsOf(graph).every((trial) => !sharesLanes(trial, load, user, use));
