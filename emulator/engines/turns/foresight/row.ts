// Foresight works on words that may be unknown. Those are numbers beyond 32 bits, called symbols. Lanes of one row that
// hold the same symbol are sure to hold the same word, so that they take the same branch.

export const UNKNOWN = 2 ** 32;
/** A row numbers its symbols from `UNKNOWN` on, and has at most one for each lane. */
const FIRST_FRESH = UNKNOWN + 64;

export const isKnown = (word: number): boolean => word < UNKNOWN;
export const knownOrNot = (word: number): number | undefined => (isKnown(word) ? word : undefined);

/** Makes symbols that no row holds: one for each origin. */
export class FreshSymbols {
  private readonly symbols = new Map<string | number, number>();

  for(origin: string | number): number {
    const symbol = this.symbols.get(origin) ?? FIRST_FRESH + this.symbols.size;
    this.symbols.set(origin, symbol);
    return symbol;
  }
}

/** A VGPR or a dword of scratch, in every lane. */
export class Row {
  private knownText: string | undefined;

  /** Takes the array over, and numbers its symbols in the order of the lanes so that equal rows look alike. */
  constructor(readonly words: number[]) {
    const symbols: number[] = [];
    for (let lane = 0; lane < words.length; lane++) {
      if (isKnown(words[lane])) continue;
      if (!symbols.includes(words[lane])) symbols.push(words[lane]);
      words[lane] = UNKNOWN + symbols.indexOf(words[lane]);
    }
  }

  get text(): string {
    this.knownText ??= this.words.map((word, lane) => (word === this.words[lane - 1] ? "" : word)).join();
    return this.knownText;
  }
}
