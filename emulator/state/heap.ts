const PAGE_BYTES = 65536;
/** WebAssembly addresses are 32 bits. The last page stays free, so that no end address wraps to zero. */
export const HEAP_LIMIT = 2 ** 32 - PAGE_BYTES;

export const alignUp = (value: number, alignment: number): number => Math.ceil(value / alignment) * alignment;

/** The one WebAssembly memory that holds all state, so that engines and threads share it. Untouched pages cost nothing. */
export class Heap {
  readonly bytes: Uint8Array;
  readonly words: Int32Array;
  readonly view: DataView;

  constructor(readonly memory: WebAssembly.Memory) {
    this.bytes = new Uint8Array(memory.buffer);
    this.words = new Int32Array(memory.buffer);
    this.view = new DataView(memory.buffer);
  }

  static ofSize(bytes: number): Heap {
    const pages = Math.ceil(bytes / PAGE_BYTES);
    return new Heap(new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true }));
  }

  /** Fills whole words. */
  fill(address: number, bytes: number, word: number): void {
    this.words.fill(word, address >>> 2, (address + bytes + 3) >>> 2);
  }
}
