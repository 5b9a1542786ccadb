import { countOnes } from "../../isa/semantics/primitives.js";

/** A set of lanes, as the two words of a lane mask. In wave32 the high word is zero. */
export interface Lanes {
  readonly low: number;
  readonly high: number;
}

export const NO_LANES: Lanes = { low: 0, high: 0 };
export const ALL_LANES: Lanes = { low: -1, high: -1 };

export const hasLane = ({ low, high }: Lanes, lane: number): boolean => (((lane < 32 ? low : high) >>> lane) & 1) === 1;
export const isEmpty = ({ low, high }: Lanes): boolean => (low | high) === 0;
export const intersect = (a: Lanes, b: Lanes): Lanes => ({ low: a.low & b.low, high: a.high & b.high });
export const without = (a: Lanes, b: Lanes): Lanes => ({ low: a.low & ~b.low, high: a.high & ~b.high });
export const unite = (a: Lanes, b: Lanes): Lanes => ({ low: a.low | b.low, high: a.high | b.high });
export const oneLane = (lane: number): Lanes => (lane < 32 ? { low: 1 << lane, high: 0 } : { low: 0, high: 1 << lane });

const lowBits = (count: number): number => (count >= 32 ? -1 : ~(-1 << Math.max(count, 0)));
export const firstLanes = (count: number): Lanes => ({ low: lowBits(count), high: lowBits(count - 32) });

export function listLanes(lanes: Lanes): number[] {
  const list: number[] = [];
  for (let lane = 0; lane < 64; lane++) if (hasLane(lanes, lane)) list.push(lane);
  return list;
}

export const countLanes = ({ low, high }: Lanes): number => countOnes(low) + countOnes(high);
