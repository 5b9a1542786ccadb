import type { Segment } from "../../../isa/code-object/types.js";
import type { InstructionSet } from "../../../isa/encoding/index.js";
import type { Instruction } from "../../../isa/instruction.js";
import { traitsOf } from "../../../isa/semantics/traits/index.js";
import type { WaveSize } from "../../../isa/targets.js";

export const WORD_BYTES = 4;

/** Instructions by their words, one level for each. */
type Trie = Map<number, Trie | Instruction>;

export interface Word {
  readonly address: number;
  /** Absent if the bytes are no instruction. */
  readonly instruction: Instruction | undefined;
}

/** Decodes each distinct encoding once, and gives the same object wherever it comes again. */
export class CachingDecoder {
  readonly #tries: Record<WaveSize, Trie> = { 32: new Map(), 64: new Map() };

  constructor(readonly isa: InstructionSet) {}

  /** Every instruction from `start` up to `end`, which lie in the segment. */
  decodeRange(segment: Segment, start: number, end: number, waveSize: WaveSize): Word[] {
    const bytes = segment.bytes.subarray(start - segment.address, end - segment.address);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const words: Word[] = [];
    for (let offset = 0; offset + WORD_BYTES <= bytes.length; ) {
      const instruction = this.#known(view, offset, waveSize) ?? this.#decode(bytes, view, offset, waveSize);
      words.push({ address: start + offset, instruction });
      offset += instruction?.size ?? WORD_BYTES;
    }
    return words;
  }

  #known(view: DataView, offset: number, waveSize: WaveSize): Instruction | undefined {
    let found: Trie | Instruction | undefined = this.#tries[waveSize];
    for (let at = offset; found instanceof Map; at += WORD_BYTES) {
      found = at + WORD_BYTES <= view.byteLength ? found.get(view.getInt32(at, true)) : undefined;
    }
    return found;
  }

  #decode(bytes: Uint8Array, view: DataView, offset: number, waveSize: WaveSize): Instruction | undefined {
    const instruction = this.isa.decode(bytes, offset, waveSize);
    // The first half of a scaled MFMA is also an instruction by itself.
    if (!instruction || traitsOf(instruction).prefixesMatrixProduct) return instruction;
    const last = offset + instruction.size - WORD_BYTES;
    let trie = this.#tries[waveSize];
    for (let at = offset; at < last; at += WORD_BYTES) {
      const word = view.getInt32(at, true);
      const next = trie.get(word);
      const level: Trie = next instanceof Map ? next : new Map();
      trie.set(word, level);
      trie = level;
    }
    trie.set(view.getInt32(last, true), instruction);
    return instruction;
  }
}
