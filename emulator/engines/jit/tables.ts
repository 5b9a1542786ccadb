import { alignUp } from "../../../isa/code-object/byte-reader.js";
import type { Memory } from "../../memory/memory.js";
import { CHUNK_BYTES } from "../../state/wave-code.js";
import type { Code } from "../../wasm/code.js";
import type { Callable, ModuleBuilder } from "../../wasm/module.js";

/**
 * The data of one translated function. Its code holds only offsets from `Code.base`, so each thread has its own copy of
 * the data, and all share the code.
 */
export class Tables {
  private readonly rows = new Map<string, number>();
  private readonly contents: [offset: number, words: readonly number[]][] = [];
  private readonly fills: [offset: number, bytes: number, word: number][] = [];
  private readonly rowCopies: number[] = [];
  private size = 0;
  private base = 0;

  constructor(private readonly memory: Memory) {}

  /** Gives the offset of so many bytes, whose words start as `word`. */
  take(bytes: number, word = 0): number {
    const offset = this.size;
    if (word !== 0) this.fills.push([offset, bytes, word]);
    this.size += alignUp(bytes, CHUNK_BYTES);
    return offset;
  }

  /** Gives the offset of words that start so. */
  add(words: readonly number[]): number {
    const offset = this.take(4 * words.length);
    this.contents.push([offset, words]);
    return offset;
  }

  /** The same for a row that nothing changes. */
  constantRow(values: readonly number[]): number {
    const key = values.join();
    const offset = this.rows.get(key) ?? this.add(values);
    this.rows.set(key, offset);
    return offset;
  }

  /** Room for a copy of a register. Each run uses the same ones again. */
  rowCopy(number: number, bytes: number): number {
    this.rowCopies[number] ??= this.take(bytes);
    return this.rowCopies[number];
  }

  /** Builds the function, once its code is complete. */
  build(module: ModuleBuilder, code: Code, name: string): Callable {
    const { allocator, heap } = this.memory;
    if (this.size > 0) this.base = allocator.allocate(this.size, "translated code");
    for (const [offset, bytes, word] of this.fills) heap.fill(this.addressOf(offset), bytes, word);
    for (const [offset, words] of this.contents) heap.words.set(words, this.addressOf(offset) >>> 2);
    return module.build(code, name, this.base);
  }

  /** After `build`. */
  addressOf(offset: number): number {
    return this.base + offset;
  }
}
