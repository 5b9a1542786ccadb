import { appendRange, type Ranges } from "../../emulator/memory/ranges.js";
import type { Triple } from "../../emulator/state/dispatch.js";
import { check } from "../status.js";

/** One end of a copy or a set: where its first row starts, and the bytes from row to row and from slice to slice. */
export interface Box {
  readonly address: number;
  readonly pitch: number;
  readonly slicePitch: number;
}

export const lineAt = (address: number): Box => ({ address, pitch: 0, slicePitch: 0 });

/** The bytes of a row, the rows of a slice, and the slices. */
export type Shape = Triple;

export const spanOf = ({ pitch, slicePitch }: Box, [width, height, depth]: Shape): number =>
  (depth - 1) * slicePitch + (height - 1) * pitch + width;

export function* rowsOf({ pitch, slicePitch }: Box, [, height, depth]: Shape): Generator<number> {
  for (let slice = 0; slice < depth; slice++)
    for (let row = 0; row < height; row++) yield slice * slicePitch + row * pitch;
}

export function rangesOf(box: Box, shape: Shape, offset: number): Ranges {
  const ranges: number[] = [];
  for (const row of rowsOf(box, shape)) appendRange(ranges, offset + row, offset + row + shape[0]);
  return ranges;
}

/** An array in memory, as HIP's structs give it. A pitch or a height of 0 stands for that of the shape. */
export interface Layout {
  readonly address: number;
  readonly pitch: number;
  /** The rows of a slice. */
  readonly height: number;
}

/** The part of an array that starts at a byte, a row and a slice. Its rows may not overlap. */
export function boxIn(layout: Layout, [width, height, depth]: Shape, [x, y, z]: Triple = [0, 0, 0]): Box {
  const pitch = layout.pitch || width;
  const slicePitch = pitch * (layout.height || height);
  const isEmpty = width * height * depth === 0;
  check(isEmpty || (layout.address !== 0 && pitch >= width && (depth === 1 || slicePitch >= pitch * height)));
  return { address: layout.address + z * slicePitch + y * pitch + x, pitch, slicePitch };
}
