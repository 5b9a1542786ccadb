import { alignUp } from "../../isa/code-object/byte-reader.js";
import { WavesanError } from "../../isa/errors.js";
import { HEAP_BYTES, type Heap } from "../state/heap.js";
import { DeviceWord } from "../state/heap-map.js";
import { PAGE_LOCKS_END } from "./page-locks.js";

// Any thread may need a block in the middle of a launch, so the list of free ranges lies in the heap, under a lock. It
// is sorted by address, and neighbours are joined. Blocks go by first fit, which keeps the touched part of the heap small.

/** A range is two words: its start and its end. */
const FREE_LIST = PAGE_LOCKS_END / 4;
const MOST_RANGES = 1 << 19;
const FIRST_BLOCK = PAGE_LOCKS_END + 8 * MOST_RANGES;

/** The first word of a block's header is the size of both. */
const HEADER_BYTES = 256;
/** Keeps large blocks, whose sizes are often powers of two, from competing for the same cache sets. */
const SKEW = 1024;
const LARGE_BLOCK = 1 << 16;

const inMiB = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)} MiB`;

export class OutOfRoom extends WavesanError {
  constructor(purpose: string, bytes: number, heapBytes: number) {
    const limit = heapBytes === HEAP_BYTES ? "4 GiB" : `${inMiB(heapBytes)}, since the process may take no more memory`;
    super(
      "limit",
      `${purpose} would take ${inMiB(bytes)} more, and the limit for buffers and the checks' records is ${limit}`,
    );
  }
}

export class Allocator {
  constructor(private readonly heap: Heap) {}

  /** How much of the heap has ever been handed out. */
  get touchedBytes(): number {
    return Math.max(this.wordAt(DeviceWord.firstUntouched) - FIRST_BLOCK, 0);
  }

  /** Frees everything. `touchedBytes` are those of the heap's last use. */
  reset(touchedBytes: number): void {
    const { words } = this.heap;
    words[DeviceWord.firstUntouched] = FIRST_BLOCK + touchedBytes;
    words[DeviceWord.freeRanges] = 1;
    words.set([FIRST_BLOCK, this.heap.bytes.length], FREE_LIST);
  }

  /** Gives the heap address of so many zeros. `purpose` is for the message if they do not fit. */
  allocate(bytes: number, purpose: string): number {
    const { heap } = this;
    const size = HEADER_BYTES + alignUp(bytes, HEADER_BYTES) + (bytes >= LARGE_BLOCK ? SKEW : 0);
    const [start, firstUntouched] = heap.locked(DeviceWord.allocatorLock, () => {
      const [start, firstUntouched] = [this.take(size), this.wordAt(DeviceWord.firstUntouched)];
      if (start === undefined) throw new OutOfRoom(purpose, bytes, heap.bytes.length);
      heap.words[DeviceWord.firstUntouched] = Math.max(start + size, firstUntouched);
      return [start, firstUntouched];
    });
    // Pages that nothing has touched are zero, and cost no memory until something does.
    if (start < firstUntouched) heap.fill(start, Math.min(size, firstUntouched - start), 0);
    heap.words[start >>> 2] = size;
    return start + HEADER_BYTES;
  }

  free(address: number): void {
    const start = address - HEADER_BYTES;
    this.heap.locked(DeviceWord.allocatorLock, () => this.giveBack(start, start + this.wordAt(start >>> 2)));
  }

  private take(size: number): number | undefined {
    for (let range = 0; range < this.ranges; range++) {
      const [start, end] = [this.startOf(range), this.endOf(range)];
      if (end - start < size) continue;
      this.replace(range, 1, end - start > size ? [start + size, end] : []);
      return start;
    }
    return undefined;
  }

  private giveBack(start: number, end: number): void {
    let next = 0;
    while (next < this.ranges && this.startOf(next) < start) next++;
    const first = next > 0 && this.endOf(next - 1) === start ? next - 1 : next;
    const last = next < this.ranges && this.startOf(next) === end ? next : next - 1;
    const joined = [first < next ? this.startOf(first) : start, last === next ? this.endOf(last) : end];
    this.replace(first, last + 1 - first, joined);
  }

  /** Puts one range, or none, in the place of `count` of them. */
  private replace(first: number, count: number, range: readonly number[]): void {
    const { words } = this.heap;
    const at = FREE_LIST + 2 * first;
    if (range.length !== 2 * count) words.copyWithin(at + range.length, at + 2 * count, FREE_LIST + 2 * this.ranges);
    words.set(range, at);
    words[DeviceWord.freeRanges] += range.length / 2 - count;
  }

  private get ranges(): number {
    return this.wordAt(DeviceWord.freeRanges);
  }

  private startOf(range: number): number {
    return this.wordAt(FREE_LIST + 2 * range);
  }

  private endOf(range: number): number {
    return this.wordAt(FREE_LIST + 2 * range + 1);
  }

  private wordAt(index: number): number {
    return this.heap.words[index] >>> 0;
  }
}
