import type { Layout } from "./product.js";

// Where the elements of matrices lie in a wave. The lanes form groups, with a lane for each position `across` a
// matrix, and the positions `along` it are dealt out to the groups in runs.

export interface Dealing {
  /** The lanes of one block in one group. */
  readonly width: number;
  /** How many blocks lie side by side in a group. */
  readonly blocks?: number;
  readonly groups: number;
  readonly run: number;
}

export function dealt({ width, blocks = 1, groups, run }: Dealing): Layout {
  return (block, across, along) => {
    const turn = Math.floor(along / run);
    return {
      lane: across + width * (block + blocks * (turn % groups)),
      index: Math.floor(turn / groups) * run + (along % run),
    };
  };
}

/** Lays blocks one after another in the registers, each with `length` elements in a lane. */
export const stacked =
  (layout: Layout, length: number): Layout =>
  (block, across, along) => {
    const { lane, index } = layout(0, across, along);
    return { lane, index: block * length + index };
  };

export const withLanes =
  (layout: Layout, move: (lane: number) => number): Layout =>
  (block, across, along) => {
    const { lane, index } = layout(block, across, along);
    return { lane: move(lane), index };
  };

export const withIndices =
  (layout: Layout, move: (index: number) => number): Layout =>
  (block, across, along) => {
    const { lane, index } = layout(block, across, along);
    return { lane, index: move(index) };
  };

/** Gives the high 32 lanes of a wave64 each lane's elements from `kept` on. */
export const spreadOver64 =
  (layout: Layout, kept: number): Layout =>
  (block, across, along) => {
    const { lane, index } = layout(block, across, along);
    return { lane: index < kept ? lane : lane + 32, index: index % kept };
  };
