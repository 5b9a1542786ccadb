import { type Context, type Origin, originOf } from "../context.js";
import type { Runtime } from "../runtime.js";
import type { Operation, Work } from "../streams/stream.js";
import type { Block, Reservation } from "./blocks.js";
import { Pools } from "./pool.js";

// Allocations and frees in the order of a stream or a graph. Each counts as a write of the whole block, so a use that is
// not ordered between the two is a race.

function claim({ ledger }: Runtime, operation: Operation, block: Block, verb: string): Promise<void> {
  operation.verb = verb;
  return ledger.judgeAndRecord(operation, new Map([[block, { writes: [0, block.region.size] }]]));
}

/** The block is there already, since the call has to give its address. */
export const allocationOf = (context: Context, block: Block): Work => ({
  origin: originOf(context),
  run: (operation) => claim(context.runtime, operation, block, "allocates"),
});

/** Each run gives a fresh block at the same address. */
export class GraphAllocation implements Work {
  private readonly reservation: Reservation = { isTaken: false };
  private hasRun = false;

  private constructor(
    private readonly runtime: Runtime,
    readonly origin: Origin,
    public block: Block,
  ) {
    block.reservation = this.reservation;
  }

  static async reserve(context: Context, bytes: number): Promise<GraphAllocation> {
    const { runtime } = context;
    return new GraphAllocation(runtime, originOf(context), await runtime.blocks.allocate(context, "device", bytes));
  }

  /** Whether the block of its last run is still to be freed. */
  get isOutstanding(): boolean {
    return this.reservation.isTaken && !this.block.freedBy;
  }

  async prepare(): Promise<void> {
    this.reservation.isTaken = true;
  }

  async run(operation: Operation): Promise<void> {
    const { runtime } = this;
    if (!this.block.freedBy) await claim(runtime, operation, this.block, "allocates");
    this.block = runtime.blocks.renew(this.block, this.origin);
    this.hasRun = true;
    runtime.part(Pools).ofGraphs.adopt(this.block);
    await claim(runtime, operation, this.block, "allocates");
  }

  /** No graph will run it again. A block that it has allocated lasts until the program frees it. */
  giveUpAddress(): Promise<void> {
    const { blocks, device, queue } = this.runtime;
    return queue.alone(() => {
      const { block } = this;
      block.reservation = undefined;
      if (block.freedBy) device.memory.regions.releaseIndex(block.region.index);
      else if (!this.hasRun) blocks.retire(block, this.origin);
    });
  }
}

/** Its block is looked up each time, since a graph may run it again. */
export class Release implements Work {
  constructor(
    private readonly runtime: Runtime,
    readonly origin: Origin,
    readonly address: number,
  ) {}

  async prepare(): Promise<void> {
    const { reservation } = this.block ?? {};
    if (reservation) reservation.isTaken = false;
  }

  async run(operation: Operation): Promise<void> {
    const { runtime, origin, block } = this;
    if (!block) return;
    if (block.freedBy) return runtime.blocks.reportSecondFree(block, origin, operation.context);
    await claim(runtime, operation, block, "frees");
    runtime.blocks.retire(block, origin);
  }

  private get block(): Block | undefined {
    return this.runtime.blocks.placeOf(this.address)?.block;
  }
}
