import { badInput } from "../../errors.js";
import { parseConstant } from "../expression.js";
import { errorAt, type SourceLine, startOf } from "../source-lines.js";
import type { SymbolTable } from "../symbols.js";
import type { Tokens } from "../tokens.js";

type Test = (tokens: Tokens, symbols: SymbolTable) => boolean;

const comparing =
  (holds: (value: bigint) => boolean): Test =>
  (tokens, symbols) =>
    holds(parseConstant(tokens, symbols));
const not =
  (test: Test): Test =>
  (tokens, symbols) =>
    !test(tokens, symbols);

const isNonZero = comparing((value) => value !== 0n);
const isBlank: Test = (tokens) => tokens.rest() === "";
const isDefined: Test = (tokens, symbols) => symbols.isDefined(tokens.name());

const isSameText: Test = (tokens) => {
  const start = tokens.peek().column;
  while (!tokens.atEnd && tokens.peek().text !== ",") tokens.next();
  const first = tokens.line.slice(start - 1, tokens.peek().column - 1).trim();
  tokens.expect(",");
  return first === tokens.rest();
};

const isSameString: Test = (tokens) => {
  const first = tokens.string();
  tokens.expect(",");
  return first === tokens.string();
};

const TESTS: ReadonlyMap<string, Test> = new Map([
  [".if", isNonZero],
  [".ifne", isNonZero],
  [".ifeq", not(isNonZero)],
  [".ifgt", comparing((value) => value > 0n)],
  [".ifge", comparing((value) => value >= 0n)],
  [".iflt", comparing((value) => value < 0n)],
  [".ifle", comparing((value) => value <= 0n)],
  [".ifb", isBlank],
  [".ifnb", not(isBlank)],
  [".ifc", isSameText],
  [".ifnc", not(isSameText)],
  [".ifeqs", isSameString],
  [".ifnes", not(isSameString)],
  [".ifdef", isDefined],
  [".ifndef", not(isDefined)],
  [".ifnotdef", not(isDefined)],
]);

export const isConditional = (directive: string): boolean =>
  TESTS.has(directive) || directive === ".elseif" || directive === ".else" || directive === ".endif";

interface Block {
  readonly opening: SourceLine;
  /** "waiting" until a branch is taken. A block inside skipped text is "done" from the start. */
  state: "waiting" | "taking" | "done";
  hasElse: boolean;
}

/** A condition that cannot matter is not parsed. */
function skip(tokens: Tokens): Block["state"] {
  tokens.rest();
  return "done";
}

/** The `.if` blocks that are open. */
export class Conditions {
  private readonly blocks: Block[] = [];

  constructor(private readonly symbols: SymbolTable) {}

  get isSkipping(): boolean {
    return this.blocks.length > 0 && this.blocks[this.blocks.length - 1].state !== "taking";
  }

  get depth(): number {
    return this.blocks.length;
  }

  /** `.exitm` leaves the blocks that its macro opened. */
  unwindTo(depth: number): void {
    this.blocks.splice(depth);
  }

  apply(directive: string, tokens: Tokens, line: SourceLine): void {
    const test = TESTS.get(directive);
    if (test) {
      const state = this.isSkipping ? skip(tokens) : this.decide(test, tokens);
      this.blocks.push({ opening: line, state, hasElse: false });
      return;
    }
    const block = directive === ".endif" ? this.blocks.pop() : this.blocks.at(-1);
    if (!block) throw badInput(`${directive} has no .if`);
    if (directive !== ".elseif") tokens.expectEnd();
    if (directive === ".endif") return;
    if (block.hasElse) throw badInput(`${directive} follows .else`);
    block.hasElse = directive === ".else";
    if (block.state !== "waiting") block.state = skip(tokens);
    else block.state = block.hasElse ? "taking" : this.decide(isNonZero, tokens);
  }

  expectClosed(): void {
    const block = this.blocks.at(-1);
    if (block) throw errorAt(startOf(block.opening), "this condition has no .endif");
  }

  private decide(test: Test, tokens: Tokens): Block["state"] {
    const holds = test(tokens, this.symbols);
    tokens.expectEnd();
    return holds ? "taking" : "waiting";
  }
}
