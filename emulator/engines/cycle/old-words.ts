/** A line has 32 words. */
const LINE_SHIFT = 5;
const LINE_WORDS = 1 << LINE_SHIFT;
const TABLE_BITS = 13;
const TABLE_SIZE = 1 << TABLE_BITS;

const placeOf = (line: number): number => (line + Math.imul(line >>> TABLE_BITS, 0x9e3779b1)) & (TABLE_SIZE - 1);

interface Line<Write> {
  number: number;
  readonly values: Int32Array;
  readonly writes: (Write | undefined)[];
}

/**
 * The last write to each word of the heap, and the value that it replaced, for as many lines as fit. A line is forgotten
 * whole, so that no 64-bit value is torn.
 */
export class OldWords<Write> {
  private readonly lines: (Line<Write> | undefined)[] = new Array(TABLE_SIZE).fill(undefined);

  record(word: number, value: number, write: Write): void {
    const line = this.claim(word >>> LINE_SHIFT);
    line.values[word % LINE_WORDS] = value;
    line.writes[word % LINE_WORDS] = write;
  }

  lastWriteTo(word: number): Write | undefined {
    const number = word >>> LINE_SHIFT;
    const line = this.lines[placeOf(number)];
    return line?.number === number ? line.writes[word % LINE_WORDS] : undefined;
  }

  /** For a word that has a last write. */
  oldValueOf(word: number): number {
    return this.lines[placeOf(word >>> LINE_SHIFT)]?.values[word % LINE_WORDS] ?? 0;
  }

  forgetAll(): void {
    this.lines.fill(undefined);
  }

  private claim(number: number): Line<Write> {
    const place = placeOf(number);
    let line = this.lines[place];
    if (line?.number === number) return line;
    line ??= { number, values: new Int32Array(LINE_WORDS), writes: new Array(LINE_WORDS) };
    line.number = number;
    line.writes.fill(undefined);
    this.lines[place] = line;
    return line;
  }
}
