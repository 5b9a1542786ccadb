import { type Heap, lowBytes } from "../../../state/heap.js";

const wordsOf = (host: number, bytes: number): number[] => [host >>> 2, (host + bytes - 1) >>> 2];

/** Global memory and LDS, as foresight takes them: each word stays as it is, unless some wave may change it. */
export class SharedWords {
  /** Indices into the heap's words. */
  readonly changing = new Set<number>();

  constructor(private readonly heap: Heap) {}

  /** Reads up to four bytes, unless they may change. `seen` takes the words that the answer rests on. */
  read(host: number, bytes: number, seen?: Map<number, number>): number | undefined {
    const words = wordsOf(host, bytes);
    if (words.some((word) => this.changing.has(word))) return undefined;
    for (const word of words) if (seen && !seen.has(word)) seen.set(word, this.heap.words[word]);
    let value = 0;
    for (let byte = 0; byte < bytes; byte++) value |= this.heap.bytes[host + byte] << (8 * byte);
    return value;
  }

  write(host: number, bytes: number, value: number | undefined): void {
    if (value !== undefined && this.read(host, bytes) === (value & lowBytes(bytes))) return;
    for (const word of wordsOf(host, bytes)) this.changing.add(word);
  }
}
