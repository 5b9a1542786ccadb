import { alignUp } from "../../isa/code-object/byte-reader.js";
import { PRIVATE_APERTURE, SHARED_APERTURE } from "../../isa/semantics/operation.js";
import { QUEUE_OFFSET } from "../code/launch-parameters.js";
import { type AddressOf, type Dispatch, gridSize } from "../state/dispatch.js";

// What the runtime writes for a kernel: its hidden arguments, and the dispatch packet with its queue.

export const PACKET_BYTES = QUEUE_OFFSET + 256;

const AXES = ["x", "y", "z"] as const;

export function kernargSize({ kernel }: Dispatch, explicit: Uint8Array): number {
  return alignUp(Math.max(kernel.descriptor.kernargBytes, kernel.metadata?.kernargBytes ?? 0, explicit.length), 4);
}

function dimensions(dispatch: Dispatch): number {
  if (gridSize(dispatch, 2) > 1) return 3;
  return gridSize(dispatch, 1) > 1 ? 2 : 1;
}

/** HIP and OpenCL start a grid at its origin unless they are told otherwise. */
const isZero = (kind: string): boolean => kind === "hidden_none" || kind.startsWith("hidden_global_offset_");

type HiddenValue = (dispatch: Dispatch, packetAddress: number) => number;

/** Hidden arguments by their `.value_kind`. */
const HIDDEN_VALUES = new Map<string, HiddenValue>([
  ["hidden_grid_dims", dimensions],
  ["hidden_dynamic_lds_size", ({ dynamicLds }) => dynamicLds],
  ["hidden_private_base", () => PRIVATE_APERTURE],
  ["hidden_shared_base", () => SHARED_APERTURE],
  ["hidden_queue_ptr", (_, packetAddress) => packetAddress + QUEUE_OFFSET],
  ...AXES.flatMap((name, axis): [string, HiddenValue][] => [
    [`hidden_block_count_${name}`, (dispatch) => Math.floor(gridSize(dispatch, axis) / dispatch.groupSize[axis])],
    [`hidden_group_size_${name}`, ({ groupSize }) => groupSize[axis]],
    [`hidden_remainder_${name}`, (dispatch) => gridSize(dispatch, axis) % dispatch.groupSize[axis]],
  ]),
]);

/** With no OS, these come before the explicit arguments. */
function writeGridSizes(bytes: Uint8Array, dispatch: Dispatch): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const grid = AXES.map((_, axis) => gridSize(dispatch, axis));
  const groups = grid.map((size, axis) => Math.ceil(size / dispatch.groupSize[axis]));
  for (const [index, size] of [...groups, ...grid, ...dispatch.groupSize].entries())
    view.setUint32(4 * index, size, true);
}

/** One that has no known value leads to a service of the runtime, whose address `serviceOf` gives. */
export function writeHiddenArguments(
  bytes: Uint8Array,
  dispatch: Dispatch,
  packetAddress: number,
  serviceOf: AddressOf,
): void {
  if (dispatch.kernel.argumentOffset) writeGridSizes(bytes, dispatch);
  for (const { kind, offset, size } of dispatch.kernel.metadata?.args ?? []) {
    if (!kind.startsWith("hidden_") || isZero(kind) || offset + size > bytes.length) continue;
    const value = HIDDEN_VALUES.get(kind)?.(dispatch, packetAddress) ?? serviceOf(kind);
    for (let byte = 0; byte < Math.min(size, 8); byte++) bytes[offset + byte] = value / 2 ** (8 * byte);
  }
}

const KERNEL_DISPATCH_PACKET = 2;
const Packet = {
  header: 0,
  setup: 2,
  groupSize: 4,
  gridSize: 12,
  scratch: 24,
  lds: 28,
  kernel: 32,
  kernargs: 40,
} as const;
const Queue = { sharedAperture: QUEUE_OFFSET + 0x40, privateAperture: QUEUE_OFFSET + 0x44 } as const;

export function writePacket(bytes: Uint8Array, dispatch: Dispatch, kernargAddress: number, imageAddress: number): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const { descriptor, descriptorAddress = 0 } = dispatch.kernel;
  view.setUint16(Packet.header, KERNEL_DISPATCH_PACKET, true);
  view.setUint16(Packet.setup, dimensions(dispatch), true);
  for (const axis of AXES.keys()) {
    view.setUint16(Packet.groupSize + 2 * axis, dispatch.groupSize[axis], true);
    view.setUint32(Packet.gridSize + 4 * axis, gridSize(dispatch, axis), true);
  }
  view.setUint32(Packet.scratch, descriptor.scratchBytes, true);
  view.setUint32(Packet.lds, descriptor.ldsBytes + dispatch.dynamicLds, true);
  view.setBigUint64(Packet.kernel, BigInt(imageAddress + descriptorAddress), true);
  view.setBigUint64(Packet.kernargs, BigInt(kernargAddress), true);
  view.setUint32(Queue.sharedAperture, SHARED_APERTURE, true);
  view.setUint32(Queue.privateAperture, PRIVATE_APERTURE, true);
}
