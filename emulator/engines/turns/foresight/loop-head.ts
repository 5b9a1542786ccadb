import type { Future } from "./future.js";
import { FreshSymbols, Row, UNKNOWN } from "./row.js";

/** The rows that one register or dword of scratch has held, and the lanes that are no longer followed. */
interface RowHistory {
  readonly texts: Set<string>;
  readonly lanes: Set<number>[];
}

/** Forgets the words that keep taking new values at the head of a loop, such as counters, so that futures repeat. */
export class LoopHead {
  hasForgotten = false;
  private readonly scalars = new Map<number, Set<number>>();
  private readonly rows = new Map<number, RowHistory>();

  /** `mostValues` is how many values of a word are told apart. */
  constructor(private readonly mostValues: number) {}

  visit(future: Future): void {
    for (const [register, word] of future.scalars) {
      const values = this.scalars.get(register) ?? new Set();
      this.scalars.set(register, values);
      if (this.overflows(values.add(word))) future.setScalar(register, UNKNOWN);
    }
    for (const [index, row] of future.rows) {
      const { texts, lanes } = this.historyOf(index, row);
      if (texts.size <= this.mostValues) continue;
      const symbols = new FreshSymbols();
      const words = row.words.map((word, lane) => (this.overflows(lanes[lane]) ? symbols.for(word) : word));
      future.rows.set(index, new Row(words));
    }
  }

  private overflows(values: ReadonlySet<number>): boolean {
    this.hasForgotten ||= values.size > this.mostValues;
    return values.size > this.mostValues;
  }

  private historyOf(index: number, { words, text }: Row): RowHistory {
    const history = this.rows.get(index) ?? { texts: new Set(), lanes: words.map(() => new Set()) };
    this.rows.set(index, history);
    if (!history.texts.has(text)) for (const [lane, word] of words.entries()) history.lanes[lane].add(word);
    history.texts.add(text);
    return history;
  }
}
