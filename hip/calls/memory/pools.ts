import { type Context, originOf } from "../../context.js";
import { allocationOf, GraphAllocation, Release } from "../../memory/ordered.js";
import { Pool, Pools } from "../../memory/pool.js";
import { check, fail } from "../../status.js";
import type { Stream } from "../../streams/stream.js";
import { type Definitions, hipFunction, int, pointer, size } from "../define.js";
import { checkDevice } from "../device/devices.js";
import { free } from "./allocations.js";
import { LocationType } from "./enums.js";

/** `hipMemPoolProps`, in which a location is a type and an id. */
export const PoolProperties = { allocationType: 0, location: 8, maxBytes: 24, bytes: 88 } as const;
/** `hipMemAccessDesc`. */
const AccessDescription = { type: 0, device: 4, flags: 8 } as const;
export const PINNED_ALLOCATION = 1;
const Access = { none: 0, readWrite: 3 } as const;

const PoolAttribute = { reserved: 5, mostReserved: 6, used: 7, mostUsed: 8 } as const;
/** The other attributes, with their first values: three switches for reuse, and the release threshold. */
const POLICIES: Readonly<Record<number, Uint8Array | undefined>> = {
  1: Uint8Array.of(1, 0, 0, 0),
  2: Uint8Array.of(1, 0, 0, 0),
  3: Uint8Array.of(1, 0, 0, 0),
  4: new Uint8Array(8),
};
/** By `hipGraphMemAttributeType`. */
const GRAPH_ATTRIBUTES = [
  PoolAttribute.used,
  PoolAttribute.mostUsed,
  PoolAttribute.reserved,
  PoolAttribute.mostReserved,
];

const poolsOf = ({ runtime }: Context): Pools => runtime.part(Pools);

function checkLocation({ memory }: Context, address: number): void {
  check(memory.int(address) === LocationType.device && memory.int(address + 4) === 0);
}

export function checkPoolProperties(context: Context, address: number): void {
  check(context.memory.int(address + PoolProperties.allocationType) === PINNED_ALLOCATION);
  checkLocation(context, address + PoolProperties.location);
}

async function allocateIn(context: Context, pool: Pool, stream: Stream, bytes: number): Promise<number> {
  const { blocks, queue } = context.runtime;
  if (stream.capture) {
    const allocation = await GraphAllocation.reserve(context, bytes);
    await queue.submit(context, stream, allocation);
    return allocation.block.region.address;
  }
  check(pool.bytesInUse + bytes <= pool.maxBytes, "outOfMemory");
  const block = await blocks.allocate(context, "device", bytes);
  pool.adopt(block);
  await queue.submit(context, stream, allocationOf(context, block));
  return block.region.address;
}

async function allocate(context: Context, result: number, bytes: number, pool: Pool, handle: number): Promise<void> {
  const stream = context.runtime.queue.streamOf(context, handle, "invalidHandle");
  context.memory.setLong(result, 0);
  if (bytes > 0) context.memory.setLong(result, await allocateIn(context, pool, stream, bytes));
}

/** A graph's own block may be allocated again before the free runs. */
export async function releaseOf(context: Context, address: number): Promise<Release> {
  const { runtime } = context;
  const place = runtime.blocks.placeOf(address);
  const isReserved = place?.block.reservation && place.offset === 0;
  check(isReserved || (await runtime.blocks.toFree(context, address)).kind === "device");
  return new Release(runtime, originOf(context), address);
}

async function freeInStream(context: Context, address: number, handle: number): Promise<unknown> {
  const { blocks, queue } = context.runtime;
  const stream = queue.streamOf(context, handle, "invalidHandle");
  const block = blocks.placeOf(address)?.block;
  if (stream.capture || block?.pool || block?.reservation)
    return queue.submit(context, stream, await releaseOf(context, address));
  // HIP frees what is of no pool as `hipFree` does.
  check(address !== 0);
  return free(context, address);
}

function getAttribute({ memory }: Context, pool: Pool, attribute: number, result: number): void {
  if (attribute === PoolAttribute.used || attribute === PoolAttribute.reserved) memory.setLong(result, pool.bytesInUse);
  else if (attribute === PoolAttribute.mostUsed) memory.setLong(result, pool.mostUsed);
  else if (attribute === PoolAttribute.mostReserved) memory.setLong(result, pool.mostReserved);
  else memory.setBytes(result, pool.policies.get(attribute) ?? POLICIES[attribute] ?? fail("invalidValue"));
}

function setAttribute({ memory }: Context, pool: Pool, attribute: number, value: number): void {
  const policy = POLICIES[attribute];
  if (policy) pool.policies.set(attribute, memory.bytes(value, policy.length));
  else if (attribute === PoolAttribute.mostUsed && memory.long(value) === 0) pool.mostUsed = 0;
  else if (attribute === PoolAttribute.mostReserved && memory.long(value) === 0) pool.mostReserved = 0;
  else fail("invalidValue");
}

export const POOLS: Definitions = {
  hipMallocAsync: hipFunction([pointer, size, pointer], (context, result, bytes, stream) =>
    allocate(context, result, bytes, poolsOf(context).current, stream),
  ),
  hipMallocFromPoolAsync: hipFunction([pointer, size, pointer, pointer], (context, result, bytes, pool, stream) =>
    allocate(context, result, bytes, poolsOf(context).get(pool), stream),
  ),
  hipFreeAsync: hipFunction([pointer, pointer], freeInStream),
  hipDeviceGetDefaultMemPool: hipFunction([pointer, int], (context, result, device) => {
    checkDevice(device);
    context.memory.setLong(result, poolsOf(context).add(poolsOf(context).default));
  }),
  hipDeviceGetMemPool: hipFunction([pointer, int], (context, result, device) => {
    check(device === 0);
    context.memory.setLong(result, poolsOf(context).add(poolsOf(context).current));
  }),
  hipDeviceSetMemPool: hipFunction([int, pointer], (context, device, pool) => {
    check(device === 0);
    poolsOf(context).current = poolsOf(context).get(pool);
  }),
  hipMemPoolCreate: hipFunction([pointer, pointer], (context, result, properties) => {
    checkPoolProperties(context, properties);
    const pool = new Pool(context.memory.long(properties + PoolProperties.maxBytes) || undefined);
    context.memory.setLong(result, poolsOf(context).add(pool));
  }),
  hipMemPoolDestroy: hipFunction([pointer], (context, handle) => {
    const pools = poolsOf(context);
    const pool = pools.get(handle);
    check(pool !== pools.default);
    if (pools.current === pool) pools.current = pools.default;
    pools.delete(pool);
  }),
  // No pool keeps anything to trim.
  hipMemPoolTrimTo: hipFunction([pointer], (context, pool) => poolsOf(context).get(pool)),
  hipDeviceGraphMemTrim: hipFunction([int], (_, device) => checkDevice(device)),
  hipMemPoolGetAttribute: hipFunction([pointer, int, pointer], (context, pool, attribute, result) =>
    getAttribute(context, poolsOf(context).get(pool), attribute, result),
  ),
  hipMemPoolSetAttribute: hipFunction([pointer, int, pointer], (context, pool, attribute, value) =>
    setAttribute(context, poolsOf(context).get(pool), attribute, value),
  ),
  hipDeviceGetGraphMemAttribute: hipFunction([int, int, pointer], (context, device, attribute, result) => {
    checkDevice(device);
    getAttribute(context, poolsOf(context).ofGraphs, GRAPH_ATTRIBUTES[attribute], result);
  }),
  hipDeviceSetGraphMemAttribute: hipFunction([int, int, pointer], (context, device, attribute, value) => {
    checkDevice(device);
    setAttribute(context, poolsOf(context).ofGraphs, GRAPH_ATTRIBUTES[attribute], value);
  }),
  // A pool's own device always has all access, and there is no other.
  hipMemPoolSetAccess: hipFunction([pointer, pointer, size], (context, pool, descriptions, count) => {
    check(poolsOf(context).get(pool) && descriptions !== 0);
    check(count <= 1, "invalidDevice");
    if (count === 0) return;
    const [type, device, flags] = Object.values(AccessDescription).map((offset) =>
      context.memory.int(descriptions + offset),
    );
    check(type === LocationType.device);
    check(device === 0 && flags !== Access.none, "invalidDevice");
    check(flags <= Access.readWrite);
  }),
  hipMemPoolGetAccess: hipFunction([pointer, pointer, pointer], (context, result, pool, location) => {
    poolsOf(context).get(pool);
    checkLocation(context, location);
    context.memory.setInt(result, Access.readWrite);
  }),
};
