/** A change to one line of the input, whose lines are counted from 1. */
export interface Change {
  readonly kind: "insert" | "replace";
  /** The line that is replaced, or before which `text` is inserted. */
  readonly line: number;
  readonly text: string;
  readonly reason: string;
}

export interface Insertion {
  readonly instructions: readonly string[];
  readonly reason: string;
}

interface Line {
  readonly text: string;
  /** With its line break, if it has one. */
  readonly ending: string;
  /** Its number in the input. An inserted line has that of the line after it. */
  readonly number: number;
}

/** What may stand before the instruction on a line: the end of a block comment, and labels. */
const BEFORE_INSTRUCTION = /^\uFEFF?(?:(?:(?!;|\/\/|\/\*).)*\*\/)?(?:\s*\/\*.*?\*\/|\s*(?:"[^"]*"|[^\s:;/]+)\s*:)*\s*/;
const UP_TO_COMMENT = /^.*?(?=\s*(?:;|\/\/|\/\*|$))/;

/** Assembly that is edited line by line. Whatever no edit names stays as it is, line breaks included. */
export class AssemblyText {
  readonly changes: Change[] = [];
  #lines: Line[];

  constructor(source: string) {
    const parts = source.split(/(\r\n|\n|\r)/);
    this.#lines = Array.from({ length: Math.ceil(parts.length / 2) }, (_, at) => ({
      text: parts[2 * at],
      ending: parts[2 * at + 1] ?? "",
      number: at + 1,
    }));
  }

  toString(): string {
    return this.#lines.map(({ text, ending }) => text + ending).join("");
  }

  /** The number that a line of the present text has in the input. */
  inputLine(line: number): number {
    return this.#lines[line - 1].number;
  }

  #split(line: number): [before: string, instruction: string, after: string] {
    const { text } = this.#lines[line - 1];
    const before = BEFORE_INSTRUCTION.exec(text)?.[0] ?? "";
    const instruction = UP_TO_COMMENT.exec(text.slice(before.length))?.[0] ?? "";
    return [before, instruction, text.slice(before.length + instruction.length)];
  }

  instructionOn(line: number): string {
    return this.#split(line)[1];
  }

  replace(line: number, text: string, reason: string): void {
    const [before, , after] = this.#split(line);
    this.#lines[line - 1] = { ...this.#lines[line - 1], text: before + text + after };
    this.changes.push({ kind: "replace", line: this.inputLine(line), text, reason });
  }

  /** A label that shares the instruction's line must come before what is inserted, and so gets a line of its own. */
  insert(insertions: ReadonlyMap<number, Insertion>): void {
    const ending = this.#lines[0].ending || "\n";
    this.#lines = this.#lines.flatMap((line, at) => {
      const insertion = insertions.get(at + 1);
      if (!insertion) return line;
      const { instructions, reason } = insertion;
      const { number } = line;
      for (const text of instructions) this.changes.push({ kind: "insert", line: number, text, reason });

      const [before, instruction, after] = this.#split(at + 1);
      const hasLabel = /[^ \t]/.test(before);
      const indent = hasLabel ? "\t" : before;
      const added = [...(hasLabel ? [before.trimEnd()] : []), ...instructions.map((text) => indent + text)];
      return [...added.map((text) => ({ text, ending, number })), { ...line, text: indent + instruction + after }];
    });
  }
}
