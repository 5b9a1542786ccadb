import type { Context } from "../../context.js";
import { boxIn, type Layout, type Shape } from "../../memory/boxes.js";
import { type Fill, fillOf } from "../../memory/copies.js";
import { check } from "../../status.js";
import { type Definitions, int, planned, pointer, size, struct } from "../define.js";
import { EXTENT_BYTES, extentAt, PitchedPointer, pitchedPointerAt } from "./structs.js";
import { inNullStream, inStream, type TransferParameters } from "./submission.js";

/** Each element gets the low bytes of `value`. Pageable memory cannot be set. */
export function fillIn(context: Context, layout: Layout, shape: Shape, value: number, elementBytes: number): Fill {
  check(shape.includes(0) || context.runtime.blocks.placeOf(layout.address));
  return fillOf(context, boxIn(layout, shape), shape, new Uint8Array(Int32Array.of(value).buffer, 0, elementBytes));
}

const linear = (elementBytes: number): TransferParameters =>
  planned([pointer, int, size], (context, address, value, count) =>
    fillIn(context, { address, pitch: 0, height: 0 }, [count * elementBytes, 1, 1], value, elementBytes),
  );

/** Unlike CUDA, HIP takes the width in bytes. */
const rows = (elementBytes: number): TransferParameters =>
  planned([pointer, size, int, size, size], (context, address, pitch, value, width, height) =>
    fillIn(context, { address, pitch, height }, [width, height, 1], value, elementBytes),
  );

const SLICES = planned([struct(PitchedPointer.bytes), int, struct(EXTENT_BYTES)], (context, array, value, extent) =>
  fillIn(context, pitchedPointerAt(array, 0), extentAt(extent, 0), value, 1),
);

export const SETS: Definitions = {
  hipMemset: inNullStream(linear(1)),
  hipMemsetAsync: inStream(linear(1)),
  hipMemsetD8: inNullStream(linear(1)),
  hipMemsetD8Async: inStream(linear(1)),
  hipMemsetD16: inNullStream(linear(2)),
  hipMemsetD16Async: inStream(linear(2)),
  hipMemsetD32: inNullStream(linear(4)),
  hipMemsetD32Async: inStream(linear(4)),
  hipMemset2D: inNullStream(rows(1)),
  hipMemset2DAsync: inStream(rows(1)),
  hipMemsetD2D8: inNullStream(rows(1)),
  hipMemsetD2D8Async: inStream(rows(1)),
  hipMemsetD2D16: inNullStream(rows(2)),
  hipMemsetD2D16Async: inStream(rows(2)),
  hipMemsetD2D32: inNullStream(rows(4)),
  hipMemsetD2D32Async: inStream(rows(4)),
  hipMemset3D: inNullStream(SLICES),
  hipMemset3DAsync: inStream(SLICES),
};
