import { MAX_NESTING } from "../limits.js";
import { firstWord, type SourceLine } from "../source-lines.js";
import type { Macro } from "./macros.js";

export const REPEATS = [".rept", ".rep", ".irp", ".irpc"];
export const REPEAT_END = ".endr";

const PLAIN_COUNT = /^\s*\.rept?\s+([1-9]\d*|0x[\da-f]+)\s*$/i;
const PLAIN_LIST = /^\s*\.irp\s+\w+\s*,([\w\s,]+)$/i;
const PLAIN_CHARACTERS = /^\s*\.irpc\s+\w+\s*,\s*(\w+)\s*$/i;
const INVOCATION = /^\s*([\w.$]+)(?![\w.$\\]|\s*[:=])/;
/** A condition or an early exit, after which a line may never be reached. */
const MAY_SKIP = /\.(?:if|exitm|macro|purgem|end\b)/i;

/** Zero unless the rounds of the repeat that starts here can be read off its line. */
function plainRounds({ text }: SourceLine): number {
  const items = PLAIN_LIST.exec(text)?.[1].match(/\w+/g) ?? PLAIN_CHARACTERS.exec(text)?.[1];
  return items?.length ?? Number(PLAIN_COUNT.exec(text)?.[1] ?? 0);
}

/** Counts the lines that are sure to come, so that too many are refused before the work is done. */
export class LeastLines {
  private readonly known = new Map<Macro, number>();

  constructor(private readonly macros: ReadonlyMap<string, Macro>) {}

  /** After a macro has been defined or removed. */
  forget(): void {
    this.known.clear();
  }

  /** The fewest lines that one invocation gives. */
  ofMacro(macro: Macro, depth = 0): number {
    const known = this.known.get(macro);
    if (known !== undefined || depth > MAX_NESTING) return known ?? 0;
    // A macro that invokes itself is left to the limit on nesting.
    this.known.set(macro, 0);
    const lines = this.ofBody(macro.body, depth);
    this.known.set(macro, lines);
    return lines;
  }

  /** The fewest lines that one round gives. */
  ofBody(body: readonly SourceLine[], depth = 0): number {
    let lines = body.length;
    if (body.some(({ text }) => MAY_SKIP.test(text))) return lines;
    const rounds: number[] = [];
    for (const line of body) {
      const word = firstWord(line);
      if (word === REPEAT_END) rounds.pop();
      lines += rounds.at(-1) ?? 0;
      const times = rounds.at(-1) ?? 1;
      const macro = this.macros.get(INVOCATION.exec(line.text)?.[1] ?? "");
      if (macro && times > 0) lines += times * this.ofMacro(macro, depth + 1);
      if (REPEATS.includes(word)) rounds.push(times * plainRounds(line) || 0);
    }
    return lines;
  }
}
