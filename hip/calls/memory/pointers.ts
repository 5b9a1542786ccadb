import type { Context } from "../../context.js";
import { bytesOfLong } from "../../host-memory.js";
import { type Block, deviceAddressOf, type Place } from "../../memory/blocks.js";
import { check, fail, HipError } from "../../status.js";
import { type Definitions, hipFunction, int, pointer, unsigned } from "../define.js";
import { DeviceId, isBeforeHip6, memoryTypesOf } from "./enums.js";

/** `hipPointerAttribute_t`. */
const Summary = { type: 0, device: 4, devicePointer: 8, hostPointer: 16, isManaged: 24, flags: 28, bytes: 32 } as const;

interface Attribute {
  /** How many HIP writes, which may be fewer than CUDA does. */
  readonly bytes: number;
  /** With none, the call writes 0 and fails. */
  of(place: Place, context: Context): number | undefined;
}

const isOfHost = ({ hostAddress }: Block): boolean => hostAddress !== undefined;
const startOf = ({ hostAddress, region }: Block): number => hostAddress ?? region.address;
const hostPointerOf = ({ block, offset }: Place): number | undefined =>
  isOfHost(block) ? startOf(block) + offset : undefined;

const SYNC_MEMOPS = 6;
const LAST_ATTRIBUTE = 17;

/** By `hipPointer_attribute`. HIP supports no others. */
const ATTRIBUTES: Readonly<Record<number, Attribute | undefined>> = {
  /* MEMORY_TYPE */ 2: {
    bytes: 4,
    of: ({ block }, context) => memoryTypesOf(context)[isOfHost(block) ? "host" : "device"],
  },
  /* DEVICE_POINTER */ 3: { bytes: 8, of: deviceAddressOf },
  /* HOST_POINTER */ 4: { bytes: 8, of: hostPointerOf },
  [SYNC_MEMOPS]: { bytes: 1, of: ({ block }) => Number(block.isSynchronous === true) },
  /* BUFFER_ID */ 7: { bytes: 4, of: ({ block }, { runtime }) => runtime.part(BufferIds).of(block) },
  /* IS_MANAGED */ 8: { bytes: 1, of: ({ block }) => Number(block.kind === "managed") },
  /* DEVICE_ORDINAL */ 9: { bytes: 4, of: () => 0 },
  /* RANGE_START_ADDR */ 11: { bytes: 8, of: ({ block }) => startOf(block) },
  /* RANGE_SIZE */ 12: { bytes: 4, of: ({ block }) => block.region.size },
  /* MAPPED */ 13: { bytes: 1, of: () => 1 },
  /* ACCESS_FLAGS */ 16: { bytes: 4, of: ({ block }) => block.flags },
};

/** No two blocks get the same, even at one address. */
class BufferIds {
  private readonly ids = new WeakMap<Block, number>();
  private last = 0;

  of(block: Block): number {
    if (!this.ids.has(block)) this.ids.set(block, ++this.last);
    return this.ids.get(block) as number;
  }
}

const placeHolding = ({ runtime }: Context, address: number): Place =>
  runtime.blocks.holding(address) ?? fail("invalidValue");

function getAttribute(context: Context, result: number, which: number, address: number): void {
  check(address !== 0 && which >= 1 && which <= LAST_ATTRIBUTE);
  const attribute = ATTRIBUTES[which] ?? fail("notSupported");
  const place = context.runtime.blocks.holding(address);
  const value = place && attribute.of(place, context);
  context.memory.setBytes(result, bytesOfLong(value ?? 0, attribute.bytes));
  check(value !== undefined);
}

function summarize(context: Context, result: number, address: number): void {
  const { runtime, memory } = context;
  const place = runtime.blocks.holding(address);
  check(place || (address !== 0 && !isBeforeHip6(context)));
  memory.setBytes(result, new Uint8Array(Summary.bytes));
  memory.setInt(result + Summary.device, place ? 0 : DeviceId.invalid);
  if (!place) return;
  const { block } = place;
  const isManaged = block.kind === "managed";
  const types = memoryTypesOf(context);
  memory.setInt(result + Summary.type, isManaged ? types.managed : types[isOfHost(block) ? "host" : "device"]);
  memory.setLong(result + Summary.devicePointer, deviceAddressOf(place));
  memory.setLong(result + Summary.hostPointer, hostPointerOf(place) ?? 0);
  memory.setInt(result + Summary.isManaged, Number(isManaged));
  memory.setInt(result + Summary.flags, block.flags);
}

export const POINTERS: Definitions = {
  hipPointerGetAttribute: hipFunction([pointer, int, pointer], getAttribute),
  hipPointerGetAttributes: hipFunction([pointer, pointer], summarize),
  hipDrvPointerGetAttributes: hipFunction(
    [unsigned, pointer, pointer, pointer],
    (context, count, attributes, results, address) => {
      const { memory } = context;
      check(count > 0 && address !== 0);
      for (let index = 0; index < count; index++) {
        try {
          getAttribute(context, memory.long(results + 8 * index), memory.int(attributes + 4 * index), address);
        } catch (error) {
          // HIP goes on to the next.
          if (!(error instanceof HipError)) throw error;
        }
      }
    },
  ),
  hipPointerSetAttribute: hipFunction([pointer, int, pointer], ({ runtime, memory }, value, which, address) => {
    const isOn = memory.int(value);
    check(address !== 0 && which === SYNC_MEMOPS && (isOn === 0 || isOn === 1));
    const { block } = runtime.blocks.holding(address) ?? fail("invalidDevicePointer");
    block.isSynchronous = isOn === 1;
  }),
  hipHostGetDevicePointer: hipFunction([pointer, pointer, unsigned], (context, result, address, flags) => {
    check(flags === 0);
    context.memory.setLong(result, deviceAddressOf(placeHolding(context, address)));
  }),
  hipHostGetFlags: hipFunction([pointer, pointer], (context, result, address) => {
    const { block } = placeHolding(context, address);
    check(block.kind === "pinned" || block.kind === "managed");
    context.memory.setInt(result, block.flags);
  }),
  hipMemPtrGetInfo: hipFunction([pointer, pointer], (context, address, result) =>
    context.memory.setLong(result, placeHolding(context, address).block.region.size),
  ),
  hipMemGetAddressRange: hipFunction([pointer, pointer, pointer], ({ runtime, memory }, start, bytes, address) => {
    const { block, offset } = runtime.blocks.holding(address) ?? fail("notFound");
    if (start) memory.setLong(start, address - offset);
    if (bytes) memory.setLong(bytes, block.region.size);
  }),
};
