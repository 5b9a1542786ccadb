import { alignUp } from "../../../isa/code-object/byte-reader.js";
import type { Context } from "../../context.js";
import { check } from "../../status.js";
import { type Definitions, hipFunction, pointer, size, struct, unsigned } from "../define.js";
import { TOTAL_MEMORY } from "../device/properties.js";
import { EXTENT_BYTES, extentAt, PitchedPointer } from "./structs.js";

const PITCH_ALIGNMENT = 256;
const DeviceFlags = { default: 0, fineGrained: 1, signal: 2, uncached: 3, contiguous: 4 } as const;
const HostFlags = { portable: 1, mapped: 2, writeCombined: 4, coherent: 2 ** 30, nonCoherent: 2 ** 31 } as const;
export const Attach = { global: 1, host: 2, single: 4 } as const;
const SIGNAL_BYTES = 8;
const ALL_REGISTER_FLAGS = 15;

async function allocate(
  context: Context,
  kind: "device" | "pinned" | "managed",
  result: number,
  bytes: number,
  flags = 0,
): Promise<void> {
  context.memory.setLong(result, 0);
  if (bytes === 0) return;
  const { region } = await context.runtime.blocks.allocate(context, kind, bytes, flags);
  context.memory.setLong(result, region.address);
}

function allocatePinned(context: Context, result: number, bytes: number, flags = 0): Promise<void> {
  check(!(flags & HostFlags.coherent && flags & HostFlags.nonCoherent));
  return allocate(context, "pinned", result, bytes, flags);
}

function allocateRows(
  context: Context,
  result: number,
  pitchResult: number,
  width: number,
  rows: number,
): Promise<void> {
  const pitch = alignUp(width, PITCH_ALIGNMENT);
  check(pitch < 2 ** 64);
  context.memory.setLong(pitchResult, rows === 0 ? 0 : pitch);
  return allocate(context, "device", result, pitch * rows);
}

export async function free(context: Context, address: number): Promise<void> {
  const { blocks } = context.runtime;
  if (address === 0) return;
  const block = await blocks.toFree(context, address);
  check(block.kind !== "registered");
  await blocks.free(context, block);
}

export const ALLOCATIONS: Definitions = {
  hipMalloc: hipFunction([pointer, size], (context, result, bytes) => allocate(context, "device", result, bytes)),
  hipExtMallocWithFlags: hipFunction([pointer, size, unsigned], (context, result, bytes, flags) => {
    const isSignal = flags === DeviceFlags.signal;
    check(flags <= DeviceFlags.contiguous && (!isSignal || bytes === SIGNAL_BYTES));
    return allocate(context, isSignal ? "pinned" : "device", result, bytes, flags);
  }),
  hipMallocPitch: hipFunction([pointer, pointer, size, size], allocateRows),
  hipMemAllocPitch: hipFunction(
    [pointer, pointer, size, size, unsigned],
    (context, result, pitchResult, width, height, elementBytes) => {
      check(width > 0 && height > 0 && [4, 8, 16].includes(elementBytes));
      return allocateRows(context, result, pitchResult, width, height);
    },
  ),
  hipMalloc3D: hipFunction([pointer, struct(EXTENT_BYTES)], async (context, result, extent) => {
    const [width, height, depth] = extentAt(extent, 0);
    await allocateRows(context, result + PitchedPointer.address, result + PitchedPointer.pitch, width, height * depth);
    context.memory.setLong(result + PitchedPointer.width, width);
    context.memory.setLong(result + PitchedPointer.height, height);
  }),
  hipHostMalloc: hipFunction([pointer, size, unsigned], allocatePinned),
  hipHostAlloc: hipFunction([pointer, size, unsigned], (context, result, bytes, flags) => {
    check(flags <= (HostFlags.portable | HostFlags.mapped | HostFlags.writeCombined));
    return allocatePinned(context, result, bytes, flags);
  }),
  hipMallocHost: hipFunction([pointer, size], allocatePinned),
  hipMemAllocHost: hipFunction([pointer, size], allocatePinned),
  hipMallocManaged: hipFunction([pointer, size, unsigned], (context, result, bytes, flags) => {
    check(bytes > 0 && (flags === Attach.global || flags === Attach.host));
    return allocate(context, "managed", result, bytes);
  }),
  hipFree: hipFunction([pointer], free),
  hipHostFree: hipFunction([pointer], free),
  hipFreeHost: hipFunction([pointer], free),
  hipHostRegister: hipFunction([pointer, size, unsigned], async (context, address, bytes, flags) => {
    const { runtime, memory } = context;
    check(bytes > 0 && flags <= ALL_REGISTER_FLAGS);
    // It fails where nothing is mapped.
    for (const end of [address, address + bytes - 1]) memory.bytes(end, 1);
    await runtime.blocks.register(context, address, bytes, flags);
  }),
  hipHostUnregister: hipFunction([pointer], (context, address) => {
    const { blocks } = context.runtime;
    const place = blocks.registeredAt(address);
    check(address !== 0);
    check(place, "hostMemoryNotRegistered");
    return blocks.free(context, place.block);
  }),
  hipMemGetInfo: hipFunction([pointer, pointer], ({ runtime, memory }, freeResult, totalResult) => {
    if (freeResult) memory.setLong(freeResult, Math.max(TOTAL_MEMORY - runtime.blocks.bytesInUse, 0));
    if (totalResult) memory.setLong(totalResult, TOTAL_MEMORY);
  }),
};
