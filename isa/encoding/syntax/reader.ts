import { parseConstant, type Scope } from "../../assembler/expression.js";
import type { Tokens } from "../../assembler/tokens.js";

/** The tokens of an instruction, with the small phrases that operands and modifiers are made of. */
export class Reader {
  constructor(
    readonly tokens: Tokens,
    readonly scope: Scope,
  ) {}

  /** A token's text in lower case. */
  word(ahead = 0): string {
    return this.tokens.peek(ahead).text.toLowerCase();
  }

  /** Whether a name and an opening parenthesis are next. */
  atCall(name: string): boolean {
    return this.word() === name && this.tokens.peek(1).text === "(";
  }

  /** Takes a name and an opening parenthesis, if they are next. */
  acceptCall(name: string): boolean {
    const found = this.atCall(name);
    if (found) this.tokens.position += 2;
    return found;
  }

  integer(what: string, min: number, max: number): number {
    const start = this.tokens.peek();
    const value = parseConstant(this.tokens, this.scope);
    if (value < min || value > max)
      throw this.tokens.error(`${what} must be from ${min} to ${max}, not ${value}`, start);
    return Number(value);
  }

  /** A 16-bit number, which may be written with a sign. */
  bits16(what: string): number {
    return this.integer(what, -0x8000, 0xffff) & 0xffff;
  }

  /** Takes one of `names` if it is next, in any case, and gives its index. */
  acceptName(names: readonly (string | undefined)[]): number | undefined {
    const word = this.word();
    const index = names.findIndex((name) => name?.toLowerCase() === word);
    if (index < 0) return undefined;
    this.tokens.next();
    return index;
  }

  name(names: readonly (string | undefined)[]): number {
    const index = this.acceptName(names);
    if (index === undefined) throw this.tokens.expected(`one of ${names.filter(Boolean).join(", ")}`);
    return index;
  }

  /** Reads `[a, b, ...]`, with `least` to `most` elements from 0 to `max`. */
  list(what: string, least: number, most: number, max: number): number[] {
    const start = this.tokens.peek();
    const elements: number[] = [];
    this.tokens.expect("[");
    do elements.push(this.integer(`an element of ${what}`, 0, max));
    while (this.tokens.accept(","));
    this.tokens.expect("]");
    if (elements.length >= least && elements.length <= most) return elements;
    throw this.tokens.error(`${what} takes ${least === most ? "" : "at most "}${most} elements`, start);
  }
}

/** Puts numbers of `width` bits side by side, the first lowest. */
export const pack = (elements: readonly number[], width: number): number =>
  elements.reduce((bits, element, index) => bits | (element << (index * width)), 0);

export const unpack = (bits: number, width: number, length: number): number[] =>
  Array.from({ length }, (_, index) => (bits >> (index * width)) & ((1 << width) - 1));
