import { badInput, limitReached } from "../../errors.js";
import { parseConstant } from "../expression.js";
import { MAX_EXPANDED_LINES, MAX_EXPANDED_SIZE, MAX_NESTING } from "../limits.js";
import { firstWord, type SourceLine } from "../source-lines.js";
import type { Expansion } from "../statement.js";
import type { SymbolTable } from "../symbols.js";
import type { Tokens } from "../tokens.js";
import { Conditions, isConditional } from "./conditions.js";
import { LeastLines, REPEAT_END, REPEATS } from "./least-lines.js";
import { type Macro, readArgument, readArguments, readParameters, type Substitutions, substitute } from "./macros.js";

/** Lines that are being read: a file, or a body once for each round. */
interface Frame {
  readonly lines: readonly SourceLine[];
  readonly via?: Expansion;
  readonly rounds: number;
  readonly valuesFor?: (round: number) => Substitutions;
  /** The conditions that were open when it began. */
  readonly conditionDepth: number;
  values?: Substitutions;
  round: number;
  next: number;
}

const MACRO_ENDS = [".endm", ".endmacro"];

/** Yields the lines to assemble, and carries out the directives that decide which those are. */
export class Expander {
  private readonly frames: Frame[] = [];
  private readonly macros = new Map<string, Macro>();
  private readonly leastLines = new LeastLines(this.macros);
  private readonly conditions: Conditions;
  private isAlternate = false;
  private invocations = 0;
  private expandedLines = 0;
  private expandedSize = 0;

  constructor(
    lines: readonly SourceLine[],
    private readonly symbols: SymbolTable,
  ) {
    this.conditions = new Conditions(symbols);
    this.frames.push({ lines, rounds: 1, conditionDepth: 0, round: 0, next: 0 });
  }

  nextLine(): SourceLine | undefined {
    for (let frame = this.frames.at(-1); frame; frame = this.frames.at(-1)) {
      const line = this.take(frame);
      if (line && (!this.conditions.isSkipping || isConditional(firstWord(line)))) return line;
      if (!line) this.endRound(frame);
    }
    this.conditions.expectClosed();
    return undefined;
  }

  /** Carries out a statement that starts with `word` if it is one of the expander's, and says whether it was. */
  handle(word: string, tokens: Tokens, line: SourceLine): boolean {
    const directive = word.toLowerCase();
    const macro = this.macros.get(word);
    if (isConditional(directive)) this.conditions.apply(directive, tokens, line);
    else if (macro) this.invoke(macro, tokens, line);
    else if (REPEATS.includes(directive)) this.repeat(directive, tokens, line);
    else if (directive === ".macro") this.define(tokens);
    else if (directive === ".purgem") this.purge(tokens.name());
    else if (directive === ".exitm") this.exit();
    else if (directive === ".altmacro" || directive === ".noaltmacro") this.isAlternate = directive === ".altmacro";
    else if (directive === ".end") this.frames.length = 0;
    else return false;
    return true;
  }

  include(lines: readonly SourceLine[], line: SourceLine): void {
    this.enter(lines, { kind: "include", name: ".include", at: line.origin }, 1);
  }

  private take(frame: Frame): SourceLine | undefined {
    const line: SourceLine | undefined = frame.lines[frame.next++];
    if (!line || !frame.via) return line;
    const text = frame.values ? substitute(line.text, frame.values, this.isAlternate) : line.text;
    this.expandedSize += text.length;
    if (this.expandedSize > MAX_EXPANDED_SIZE)
      throw limitReached(`expansion gives over ${MAX_EXPANDED_SIZE} characters`);
    const origin = { file: line.origin.file, line: line.origin.line, via: frame.via };
    return { text, shown: text === line.text ? line.shown : text, origin };
  }

  private endRound(frame: Frame): void {
    frame.next = 0;
    if (++frame.round < frame.rounds) frame.values = frame.valuesFor?.(frame.round);
    else this.frames.pop();
  }

  private enter(lines: readonly SourceLine[], via: Expansion, rounds: number, valuesFor?: Frame["valuesFor"]): void {
    if (this.frames.length > MAX_NESTING) throw limitReached(`macros and includes nest over ${MAX_NESTING} deep`);
    this.expandedLines += lines.length * rounds;
    this.expectRoomFor(0);
    if (rounds === 0 || lines.length === 0) return;
    const conditionDepth = this.conditions.depth;
    this.frames.push({ lines, via, rounds, valuesFor, values: valuesFor?.(0), conditionDepth, round: 0, next: 0 });
  }

  private expectRoomFor(lines: number): void {
    if (this.expandedLines + lines <= MAX_EXPANDED_LINES) return;
    throw limitReached(`expansion gives over ${MAX_EXPANDED_LINES} lines`);
  }

  private readBody(openings: readonly string[], ends: readonly string[]): SourceLine[] {
    const frame = this.frames[this.frames.length - 1];
    const body: SourceLine[] = [];
    let depth = 0;
    for (let line = this.take(frame); line; line = this.take(frame)) {
      const word = firstWord(line);
      if (openings.includes(word)) depth++;
      if (ends.includes(word) && depth-- === 0) return body;
      body.push(line);
    }
    throw badInput(`this block has no ${ends[0]}`);
  }

  private define(tokens: Tokens): void {
    const name = tokens.name();
    if (this.macros.has(name)) throw badInput(`macro ${name} is already defined`);
    const parameters = readParameters(tokens);
    this.macros.set(name, { name, parameters, body: this.readBody([".macro"], MACRO_ENDS), uses: 0 });
    this.leastLines.forget();
  }

  private purge(name: string): void {
    if (!this.macros.delete(name)) throw badInput(`macro ${name} is not defined`);
    this.leastLines.forget();
  }

  private invoke(macro: Macro, tokens: Tokens, line: SourceLine): void {
    const values = readArguments(tokens, macro, this.isAlternate ? this.symbols : undefined);
    values.set("@", String(this.invocations++)).set("+", String(macro.uses++));
    this.expectRoomFor(this.leastLines.ofMacro(macro));
    this.enter(macro.body, { kind: "macro", name: macro.name, at: line.origin }, 1, () => values);
  }

  /** Leaves the innermost macro or repeat. */
  private exit(): void {
    const index = this.frames.findLastIndex(({ via }) => via && via.kind !== "include");
    if (index < 0) throw badInput(".exitm is outside any macro");
    this.conditions.unwindTo(this.frames.splice(index)[0].conditionDepth);
  }

  private repeat(directive: string, tokens: Tokens, line: SourceLine): void {
    const list = directive.startsWith(".irp") ? readList(tokens, directive === ".irpc") : undefined;
    const rounds = list?.items.length ?? Number(parseConstant(tokens, this.symbols));
    if (rounds < 0) throw badInput("the count is negative");
    tokens.expectEnd();
    const invocation = String(this.invocations);
    const body = this.readBody(REPEATS, [REPEAT_END]);
    if (rounds > 0) this.expectRoomFor(rounds * this.leastLines.ofBody(body));
    this.enter(body, { kind: "repeat", name: directive, at: line.origin }, rounds, (round) => {
      const values = new Map([["+", String(round)]]);
      return list ? values.set(list.name, list.items[round]).set("@", invocation) : values;
    });
  }
}

/** Reads the parameter of `.irp` or `.irpc`, and the values that it takes in turn. */
function readList(tokens: Tokens, byCharacter: boolean): { name: string; items: string[] } {
  const name = tokens.name();
  const items: string[] = [];
  for (tokens.accept(","); !tokens.atEnd; tokens.accept(",")) items.push(readArgument(tokens));
  return { name, items: byCharacter ? [...items.join("")] : items };
}
