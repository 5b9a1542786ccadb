import { Handles } from "../handles.js";
import type { Block } from "./blocks.js";

/** A `hipMemPool_t`. It keeps no freed memory, so that a stale pointer hits nothing: it reserves just what is in use. */
export class Pool {
  bytesInUse = 0;
  mostUsed = 0;
  mostReserved = 0;
  /** By `hipMemPoolAttr`: what the program has asked for about the reuse of memory. */
  readonly policies = new Map<number, Uint8Array>();

  constructor(readonly maxBytes = Number.POSITIVE_INFINITY) {}

  adopt(block: Block): void {
    block.pool = this;
    this.bytesInUse += block.region.size;
    this.mostUsed = Math.max(this.mostUsed, this.bytesInUse);
    this.mostReserved = Math.max(this.mostReserved, this.bytesInUse);
  }

  noteFree(bytes: number): void {
    this.bytesInUse -= bytes;
  }
}

export class Pools extends Handles<Pool> {
  readonly default = new Pool();
  readonly ofGraphs = new Pool();
  /** The one that `hipMallocAsync` takes from. */
  current = this.default;

  constructor() {
    super("invalidValue");
  }
}
