import { badInput, limitReached, type WavesanError } from "../../isa/errors.js";

const TOKEN = /[@%c]?"[^"]*"|[@%]?[\w.$+-]+|<\{|\}>|\S/g;
const MAX_DEPTH = 200;

/** The tokens of a type or a constant. */
export class Cursor {
  private readonly tokens: readonly string[];
  private at = 0;

  /** `depth` carries the nesting over when a named type is read from its own text. */
  constructor(
    text: string,
    public depth = 0,
  ) {
    this.tokens = text.match(TOKEN) ?? [];
  }

  /** Gives "" at the end. */
  peek(): string {
    return this.tokens[this.at] ?? "";
  }

  next(): string {
    if (this.peek() === "") throw this.expected("more");
    return this.tokens[this.at++];
  }

  accept(token: string): boolean {
    const isThere = this.peek() === token;
    if (isThere) this.at++;
    return isThere;
  }

  expect(token: string): void {
    if (!this.accept(token)) throw this.expected(token);
  }

  count(): number {
    if (!/^\d{1,15}$/.test(this.peek())) throw this.expected("a number");
    return Number(this.next());
  }

  /** Reads items that commas part, and then the closing bracket. */
  list<T>(closing: string, item: (index: number) => T): T[] {
    const items: T[] = [];
    while (!this.accept(closing)) {
      if (items.length > 0) this.expect(",");
      items.push(this.nested(() => item(items.length)));
    }
    return items;
  }

  nested<T>(read: () => T): T {
    if (++this.depth > MAX_DEPTH) throw limitReached(`a type or constant is nested more than ${MAX_DEPTH} deep`);
    const result = read();
    this.depth--;
    return result;
  }

  expected(what: string): WavesanError {
    return badInput(`expected ${what} in the IR, but found ${this.peek().slice(0, 40) || "the end"}`);
  }
}
