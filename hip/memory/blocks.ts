import { highWord, type Region, type RegionKind } from "../../emulator/memory/address-space.js";
import { alignUp } from "../../isa/code-object/byte-reader.js";
import { WavesanError } from "../../isa/errors.js";
import { verdict } from "../../isa/rules/kinds.js";
import { type Context, type Origin, originOf } from "../context.js";
import { PAGE_BYTES } from "../host-memory.js";
import type { Runtime } from "../runtime.js";
import { check, fail } from "../status.js";
import type { Pool } from "./pool.js";

/**
 * The host maps `pinned` and `managed` blocks at their device addresses. A `registered` one is the program's own memory,
 * and has another address on the device. `image` is a loaded code object, with its device globals.
 */
export type BlockKind = "device" | "pinned" | "managed" | "registered" | "image";

export interface Block {
  readonly kind: BlockKind;
  readonly region: Region;
  /** Where the host has its bytes, if it does. They are then the true ones, and the device works on a copy. */
  readonly hostAddress: number | undefined;
  readonly origin: Origin;
  /** As the call gave them. */
  readonly flags: number;
  freedBy?: Origin;
  /** Whether the program has asked that calls without `Async` wait for their copies of it. */
  isSynchronous?: boolean;
  pool?: Pool;
  /** While it is there, the block's address is kept for a graph that allocates it at each launch. */
  reservation?: Reservation;
}

export interface Reservation {
  /** Whether an allocation has been submitted, and no free after it. */
  isTaken: boolean;
}

/** An address in or near a block. */
export interface Place {
  readonly block: Block;
  readonly offset: number;
}

const NOUNS: Readonly<Record<Exclude<BlockKind, "image">, string>> = {
  device: "block",
  pinned: "pinned block",
  managed: "managed block",
  registered: "registered block",
};
/** So many addresses are tried, if the host has something of its own there. */
const MOST_TRIES_TO_MAP = 64;

export const isInside = ({ block, offset }: Place, bytes = 1): boolean =>
  !block.freedBy && offset >= 0 && offset + bytes <= block.region.size;

export const deviceAddressOf = ({ block, offset }: Place): number => block.region.address + offset;

/** The allocations of a process. */
export class Blocks {
  /** By the index of their regions. A freed one stays until its address is used again. */
  private readonly byIndex = new Map<number, Block>();
  private readonly registered = new Set<Block>();
  private allocations = 0;
  /** Of all that are not freed. */
  bytesInUse = 0;

  constructor(private readonly runtime: Runtime) {}

  get live(): Block[] {
    return [...this.byIndex.values()].filter(({ freedBy }) => !freedBy);
  }

  ofRegion({ index }: Region): Block | undefined {
    return this.byIndex.get(index);
  }

  /** The block that an address was meant for, which may be freed, and need not hold it. Absent for pageable memory. */
  placeOf(address: number): Place | undefined {
    const region = this.runtime.device.memory.regions.near(address | 0, highWord(address));
    const block = region && this.ofRegion(region);
    return block ? { block, offset: address - block.region.address } : this.registeredAt(address);
  }

  /** The same if a live block holds it. */
  holding(address: number): Place | undefined {
    const place = this.placeOf(address);
    return place && isInside(place) ? place : undefined;
  }

  registeredAt(address: number, bytes = 1): Place | undefined {
    for (const block of this.registered) {
      const offset = address - (block.hostAddress as number);
      if (offset > -bytes && offset < block.region.size) return { block, offset };
    }
    return undefined;
  }

  namedIn(message: string): Block[] {
    const names = new Set(message.match(/(?:(?:pinned|managed|registered) )?block \d+/g));
    return names.size === 0 ? [] : [...this.byIndex.values()].filter(({ region }) => names.has(region.name));
  }

  /** The bytes of a `device` block start unset. */
  allocate(context: Context, kind: "device" | "pinned" | "managed", size: number, flags = 0): Promise<Block> {
    return this.runtime.queue.alone(async () => {
      const region = kind === "device" ? this.newRegion(kind, size) : await this.newMappedRegion(context, kind, size);
      if (kind === "device") this.runtime.device.initialize(region, { isUnset: true });
      const hostAddress = kind === "device" ? undefined : region.address;
      return this.add({ kind, region, hostAddress, origin: originOf(context), flags });
    });
  }

  register(context: Context, hostAddress: number, size: number, flags: number, name?: string): Promise<Block> {
    return this.runtime.queue.alone(() => {
      const region = this.newRegion("registered", size, name);
      return this.add({ kind: "registered", region, hostAddress, origin: originOf(context), flags });
    });
  }

  add(block: Block): Block {
    this.byIndex.set(block.region.index, block);
    if (block.kind === "registered") this.registered.add(block);
    this.bytesInUse += block.region.size;
    return block;
  }

  /** The live block that starts at an address. A second free is a finding. */
  async toFree(context: Context, address: number): Promise<Block> {
    const place = this.placeOf(address);
    check(place && place.block.kind !== "image");
    const { block, offset } = place;
    if (block.freedBy) await this.reportSecondFree(block, originOf(context), context);
    check(!block.freedBy && offset === 0);
    return block;
  }

  reportSecondFree({ region }: Block, origin: Origin, context: Context | undefined): Promise<void> {
    const message = `${origin.name} is given ${region.name}, which has been freed already`;
    return this.runtime.reporter.ofHost(verdict("freed-argument", message), origin, context);
  }

  /** Waits for the whole device first, as `hipFree` does. */
  async free(context: Context, block: Block): Promise<void> {
    const { queue, guard } = this.runtime;
    await queue.wait(context, queue.endOfAll);
    await queue.alone(() => this.retire(block, originOf(context)));
    await guard.update(context.thread.host);
    if (block.kind === "pinned" || block.kind === "managed")
      await context.thread.host.call("munmap", block.region.address, alignUp(block.region.size, PAGE_BYTES));
  }

  /** For work that has the device. */
  retire(block: Block, origin: Origin): void {
    if (block.freedBy) return;
    block.freedBy = origin;
    this.registered.delete(block);
    this.bytesInUse -= block.region.size;
    this.runtime.ledger.forget(block);
    block.pool?.noteFree(block.region.size);
    if (block.reservation) this.replaceRegion(block, "freed", 0);
    else this.runtime.device.memory.retire(block.region);
  }

  /** For work that has the device: a fresh block takes the place of a reserved one. */
  renew(block: Block, origin: Origin): Block {
    this.retire(block, origin);
    const region = this.replaceRegion(block, "buffer", block.region.size);
    this.runtime.device.initialize(region, { isUnset: true });
    return this.add({ ...block, region, freedBy: undefined });
  }

  private replaceRegion({ region: { index, name } }: Block, kind: RegionKind, size: number): Region {
    const { memory } = this.runtime.device;
    memory.remove(memory.regions.at(index) as Region);
    return memory.allocateAt(index, name, kind, size);
  }

  private newRegion(kind: keyof typeof NOUNS, size: number, name?: string): Region {
    const { device, session } = this.runtime;
    try {
      return device.memory.allocate(
        name ?? `${NOUNS[kind]} ${++this.allocations}`,
        kind === "device" ? "buffer" : "mapped",
        size,
      );
    } catch (error) {
      if (!(error instanceof WavesanError)) throw error;
      session.notes.add(`an allocation failed: ${error.message}`);
      return fail("outOfMemory");
    }
  }

  private async newMappedRegion({ thread }: Context, kind: keyof typeof NOUNS, size: number): Promise<Region> {
    for (let tries = 0; tries < MOST_TRIES_TO_MAP; tries++) {
      const region = this.newRegion(kind, size);
      const address = await thread.host.call("map", region.address, size);
      if (Number(address) === region.address) return region;
      await thread.host.call("munmap", address, size);
      this.runtime.device.memory.free(region);
    }
    return fail("outOfMemory");
  }
}
