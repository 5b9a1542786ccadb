import { alignUp } from "../../isa/code-object/byte-reader.js";
import type { Wave } from "../state/wave.js";
import type { Service } from "./service.js";

// ROCm's malloc runs on the device. It keeps its books where `hidden_heap_v1` points, and asks the host for large blocks and
// for the slabs from which it cuts small ones. It reuses memory with no acquire, which the race checks would report.

const PAGE_BYTES = 4096;
/** The allocator finds a slab by rounding an address down. */
const SLAB_BYTES = 1 << 21;
/** All zeros are the books of an empty heap. */
const BOOKS_BYTES = 1 << 17;
const HEAP_BYTES = 1 << 30;

export const UNCHECKED_HEAP =
  "a kernel used malloc or new: races and unset values in that memory are not seen, nor are overruns within the allocator's slabs";

interface Block {
  readonly offset: number;
  readonly bytes: Buffer;
}

const pageOf = (offset: number): number => Math.floor(offset / PAGE_BYTES);

/** Their numbers. One more than the bytes need, so that an overrun hits no other block. */
function pagesOf(offset: number, size: number): number[] {
  return Array.from({ length: Math.ceil(size / PAGE_BYTES) + 1 }, (_, index) => pageOf(offset) + index);
}

/** The memory of `malloc` and `new` on the device. It lasts from launch to launch, and an attempt can be taken back. */
export class DeviceHeap implements Service {
  private readonly blockOfPage = new Map<number, Block>();
  /** An address is used again as late as possible, so that a stale pointer hits nothing. */
  private nextOffset = BOOKS_BYTES;
  /** What takes back each step of the present attempt, and the pages that it has saved. */
  private readonly undoing: (() => void)[] = [];
  private readonly savedPages = new Set<number>();

  constructor(private readonly address: number) {}

  get isUsedByAttempt(): boolean {
    return this.undoing.length > 0;
  }

  bytesAt(_: Wave, offset: number, size: number): Uint8Array | undefined {
    if (offset < BOOKS_BYTES && !this.blockOfPage.has(0)) this.add({ offset: 0, bytes: Buffer.alloc(BOOKS_BYTES) });
    const block = this.blockOfPage.get(pageOf(offset));
    if (!block || offset + size > block.offset + block.bytes.length) return undefined;
    for (let page = pageOf(offset); page <= pageOf(offset + size - 1); page++) this.save(block, page);
    return block.bytes.subarray(offset - block.offset, offset - block.offset + size);
  }

  /** Gives the address, or zero if there is no room. */
  allocate(size: number): number {
    const { nextOffset } = this;
    const offset = this.roomFor(size, nextOffset) ?? this.roomFor(size, BOOKS_BYTES);
    if (offset === undefined) return 0;
    this.add({ offset, bytes: Buffer.alloc(size) });
    this.nextOffset = offset + size;
    this.undoing.push(() => {
      this.nextOffset = nextOffset;
    });
    return this.address + offset;
  }

  /** Tells whether a block starts there. */
  free(address: number): boolean {
    const offset = address - this.address;
    const block = this.blockOfPage.get(pageOf(offset));
    if (block?.offset !== offset || offset === 0) return false;
    this.unmap(block);
    this.undoing.push(() => this.map(block));
    return true;
  }

  commit(): void {
    this.undoing.length = 0;
    this.savedPages.clear();
  }

  rollBack(): void {
    for (const undo of this.undoing.reverse()) undo();
    this.commit();
  }

  private roomFor(size: number, from: number): number | undefined {
    const alignment = size === SLAB_BYTES ? SLAB_BYTES : PAGE_BYTES;
    for (let least = Math.max(from, BOOKS_BYTES + PAGE_BYTES); ; ) {
      const offset = alignUp((this.address % alignment) + least, alignment) - (this.address % alignment);
      if (offset + size > HEAP_BYTES) return undefined;
      const taken = pagesOf(offset, size).findLast((page) => this.blockOfPage.has(page));
      if (taken === undefined) return offset;
      least = (taken + 1) * PAGE_BYTES;
    }
  }

  private add(block: Block): void {
    this.map(block);
    this.undoing.push(() => this.unmap(block));
  }

  private map(block: Block): void {
    for (const page of pagesOf(block.offset, block.bytes.length)) this.blockOfPage.set(page, block);
  }

  private unmap(block: Block): void {
    for (const page of pagesOf(block.offset, block.bytes.length)) this.blockOfPage.delete(page);
  }

  /** Once is enough even if the page goes to another block, since taking back then drops that block. */
  private save({ offset, bytes }: Block, page: number): void {
    if (this.savedPages.has(page)) return;
    this.savedPages.add(page);
    const start = page * PAGE_BYTES - offset;
    const saved = Buffer.from(bytes.subarray(start, start + PAGE_BYTES));
    this.undoing.push(() => bytes.set(saved, start));
  }
}
