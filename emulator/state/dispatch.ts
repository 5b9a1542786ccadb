import type { Kernel } from "../../isa/code-object/types.js";

export type Triple = readonly [number, number, number];

export const volumeOf = ([x, y, z]: Triple): number => x * y * z;

/** The index of a point in a box, with x changing fastest, and the point at an index. */
export const indexIn = (point: Triple, size: Triple): number => point[0] + size[0] * (point[1] + size[1] * point[2]);
export function pointAt(index: number, { 0: width, 1: height }: Triple): Triple {
  const row = Math.floor(index / width);
  return [index % width, row % height, Math.floor(row / height)];
}

/** The guest address of a buffer, by name. */
export type AddressOf = (buffer: string) => number;

export interface RegisterValue {
  readonly file: "scalar" | "vector";
  readonly register: number;
  /** For a scalar register, `workItem` is the first of the wave. */
  value(group: Triple, workItem: Triple, addressOf: AddressOf): number;
}

/** What a graphics driver would set up for a shader. */
export interface ShaderState {
  readonly registers: readonly RegisterValue[];
  /** The lanes that start active, in every wave. */
  readonly exec?: bigint;
  /** The first bytes of LDS in each work-group, which hold a pixel shader's attributes. */
  lds?(group: Triple): Uint8Array;
  /** The buffers that take exports, by export target: four dwords for each work-item of the grid. */
  readonly exports?: ReadonlyMap<number, string>;
}

/** All groups are resident at once, and may meet at grid barriers. A `multi-grid` has this one device. */
export type Cooperation = "grid" | "multi-grid";

/** A sample of a grid, which is given in `onlyGroups`. */
export interface SampleFacts {
  /** It is dealt to so many. */
  readonly units: number;
  /** The work of the whole grid over the sample's. */
  readonly scale: number;
  /** The work that a unit has in the whole grid over that which it has here. */
  readonly scaleOfUnit: number;
}

/** What the cycle engine is told of a grid that has been surveyed. */
export interface LargeGrid {
  /** By the index of a region: the share of a unit's lines that no other unit fetches for it. */
  readonly missShares: ReadonlyMap<number, number>;
  readonly sample?: SampleFacts;
}

/** What to launch. */
export interface Dispatch {
  readonly kernel: Kernel;
  readonly groups: Triple;
  readonly groupSize: Triple;
  /** The size of the last group in each dimension, where the grid is not a whole number of groups. */
  readonly lastGroupSize?: Triple;
  /** The work-groups of a cluster in each dimension, if there are clusters. The grid is a whole number of them. */
  readonly clusterSize?: Triple;
  /** LDS bytes after the kernel's own, `__local` arguments included. */
  readonly dynamicLds: number;
  /** Scratch bytes for each lane that are added if the kernel has a dynamic stack. */
  readonly dynamicStack: number;
  /** The explicit arguments at their offsets. The emulator adds the hidden ones. */
  argumentBytes(addressOf: AddressOf): Uint8Array;
  /** Runs only these work-groups, numbered with x changing fastest. It has whole clusters, one after another. */
  readonly onlyGroups?: readonly number[];
  readonly cooperation?: Cooperation;
  readonly shader?: ShaderState;
  /** Whether to record which bytes it touches. */
  readonly keepsFootprints?: boolean;
  readonly largeGrid?: LargeGrid;
}

export const groupCount = ({ groups, onlyGroups }: Pick<Dispatch, "groups" | "onlyGroups">): number =>
  onlyGroups?.length ?? volumeOf(groups);

/** In work-items. */
export function gridSize({ groups, groupSize, lastGroupSize = groupSize }: Dispatch, axis: number): number {
  return (groups[axis] - 1) * groupSize[axis] + lastGroupSize[axis];
}

export const workItemCount = (dispatch: Dispatch): number =>
  gridSize(dispatch, 0) * gridSize(dispatch, 1) * gridSize(dispatch, 2);

export const wavesPerGroup = ({ groupSize, kernel }: Dispatch): number =>
  Math.ceil(volumeOf(groupSize) / kernel.waveSize);

export const ldsBytesOf = ({ kernel, dynamicLds }: Dispatch): number => kernel.descriptor.ldsBytes + dynamicLds;

/** For each lane. */
export const scratchBytesOf = ({ kernel: { descriptor }, dynamicStack }: Dispatch): number =>
  descriptor.scratchBytes + (descriptor.usesDynamicStack ? dynamicStack : 0);
