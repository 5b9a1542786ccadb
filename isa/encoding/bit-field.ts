/** An instruction's dwords. The longest, an image instruction with 13 addresses, has five. */
export type Words = Int32Array;

export const MAX_WORDS = 5;
export const WORD_BITS = 32;
export const WORD_BYTES = 4;

export const newWords = (): Words => new Int32Array(MAX_WORDS);

interface Run {
  readonly word: number;
  readonly shift: number;
  readonly width: number;
  readonly mask: number;
}

/** A number kept in some bits of an instruction. */
export class BitField {
  readonly width: number;
  readonly max: number;
  /** The most significant first. */
  private readonly runs: readonly Run[];
  private readonly scale: number;
  private readonly bias: number;

  /**
   * `spec` lists bits as AMD's manuals do, the most significant first: "24:17" or "14,60:59". After them, "*4" says that
   * the bits hold a quarter of the value, and "+1" that they hold one more than it, wrapping round.
   */
  constructor(spec: string) {
    const [, bits, scale = 1, bias = 0] = /^([\d:,]+)(?:\*(\d+))?(?:\+(\d+))?$/.exec(spec) as RegExpExecArray;
    this.runs = bits.split(",").map((run) => {
      const [high, low = high] = run.split(":").map(Number);
      const width = high - low + 1;
      return { word: Math.floor(low / WORD_BITS), shift: low % WORD_BITS, width, mask: -1 >>> (WORD_BITS - width) };
    });
    this.width = this.runs.reduce((sum, run) => sum + run.width, 0);
    this.max = -1 >>> (WORD_BITS - this.width);
    this.scale = Number(scale);
    this.bias = Number(bias);
  }

  read(words: Words): number {
    let bits = 0;
    for (let index = 0; index < this.runs.length; index++) {
      const { word, shift, width, mask } = this.runs[index];
      bits = (bits << width) | ((words[word] >>> shift) & mask);
    }
    return (((bits - this.bias) & this.max) >>> 0) * this.scale;
  }

  write(words: Words, value: number): void {
    let bits = value / this.scale + this.bias;
    for (let index = this.runs.length - 1; index >= 0; index--) {
      const { word, shift, width, mask } = this.runs[index];
      words[word] = (words[word] & ~(mask << shift)) | ((bits & mask) << shift);
      bits >>>= width;
    }
  }

  /** Sets all of this field's bits in `words`. */
  mark(words: Words): void {
    for (const { word, shift, mask } of this.runs) words[word] |= mask << shift;
  }
}
