import { alignUp } from "../../isa/code-object/byte-reader.js";
import { Code } from "../wasm/code.js";
import { type Callable, ModuleBuilder } from "../wasm/module.js";
import { Op, Type } from "../wasm/opcodes.js";

export const PAGE_BYTES = 65536;
/** WebAssembly addresses are 32 bits. The last page stays free, so that no end address wraps to zero. */
export const HEAP_BYTES = 2 ** 32 - PAGE_BYTES;

const MOST_PAGES = HEAP_BYTES / PAGE_BYTES;
const LEAST_PAGES = 1024;

export const sharedMemory = (pages: number): WebAssembly.Memory =>
  new WebAssembly.Memory({ initial: pages, maximum: MOST_PAGES, shared: true });

/**
 * All of it at once, since growing would spoil every view. Untouched pages cost nothing, but they count against a cap on
 * the process's memory, under which the heap is smaller.
 */
export function reserveMemory(pages = MOST_PAGES): WebAssembly.Memory {
  try {
    return sharedMemory(pages);
  } catch (error) {
    if (pages <= LEAST_PAGES) throw error;
    return reserveMemory(Math.ceil(pages / 2));
  }
}

/** A mask of the low `count` bytes of a word. */
export const lowBytes = (count: number): number => (count >= 4 ? -1 : ~(-1 << (8 * count)));

const toLong = ([low, high]: readonly number[]): bigint => (BigInt(high) << 32n) | BigInt(low >>> 0);

/** The one WebAssembly memory that holds all state, so that engines and threads share it. */
export class Heap {
  readonly bytes: Uint8Array;
  readonly words: Int32Array;
  private readonly longs: BigInt64Array;
  /** `TypedArray.fill` goes word by word on shared memory. */
  private readonly fillBytes: Callable;

  constructor(readonly memory: WebAssembly.Memory) {
    this.bytes = new Uint8Array(memory.buffer);
    this.words = new Int32Array(memory.buffer);
    this.longs = new BigInt64Array(memory.buffer);
    const fill = new Code({ params: [Type.i32, Type.i32, Type.i32] }).get(0).get(1).get(2).op(Op.memoryFill).lane(0);
    this.fillBytes = new ModuleBuilder(memory).build(fill, "fill");
  }

  /** Does some short work while no other thread holds the lock, which is the index of a word. */
  locked<Result>(lock: number, work: () => Result): Result {
    while (Atomics.exchange(this.words, lock, 1) !== 0);
    try {
      return work();
    } finally {
      Atomics.store(this.words, lock, 0);
    }
  }

  /** Reads 8 aligned bytes at once, as their low and high words. */
  loadPair(address: number): number[] {
    const long = Atomics.load(this.longs, address / 8);
    return [Number(BigInt.asIntN(32, long)), Number(long >> 32n)];
  }

  storePair(address: number, words: readonly number[]): void {
    Atomics.store(this.longs, address / 8, toLong(words));
  }

  /** Replaces 4 or 8 aligned bytes if they are as expected, and tells whether they were. Values are low and high words. */
  compareAndSwap(address: number, bytes: number, expected: readonly number[], next: readonly number[]): boolean {
    if (bytes === 4) return Atomics.compareExchange(this.words, address / 4, expected[0], next[0]) === expected[0];
    return Atomics.compareExchange(this.longs, address / 8, toLong(expected), toLong(next)) === toLong(expected);
  }

  /** Fills whole words. */
  fill(address: number, bytes: number, word: number): void {
    if (word === 0 || word === -1) this.fillBytes(address, word, alignUp(bytes, 4));
    else this.words.fill(word, address >>> 2, (address + bytes + 3) >>> 2);
  }
}
