import type { KernelBlock } from "./directives/kernel.js";
import type { HeaderBlock } from "./directives/kernel-header.js";
import { Expander } from "./expansion/expander.js";
import { type Expression, parseConstant, parseExpression } from "./expression.js";
import type { Includes } from "./includes.js";
import { SectionTable } from "./sections.js";
import { type Place, type SourceLine, startOf } from "./source-lines.js";
import type { AssembleOptions, IncludedFile, Statement } from "./statement.js";
import { SymbolTable } from "./symbols.js";
import type { TargetId } from "./target-id.js";
import type { Tokens } from "./tokens.js";

/** Carries out a directive. The tokens stand after its name, and the caller checks that none are left. */
export type Directive = (tokens: Tokens, assembly: Assembly) => void | Promise<void>;
export type Directives = Readonly<Record<string, Directive>>;

/** The YAML between two directives. It is parsed only when the file is linked. */
export interface MetadataBlock {
  readonly abi: "hsa" | "pal";
  readonly opening: Place;
  readonly lines: SourceLine[];
}

export interface Note {
  readonly owner: string;
  readonly type: number;
  readonly bytes: Uint8Array;
}

/** All that one reading of a file builds up. */
export class Assembly {
  readonly sections = new SectionTable();
  readonly symbols: SymbolTable;
  readonly expander: Expander;
  readonly statements: Statement[] = [];
  readonly kernels: KernelBlock[] = [];
  readonly headers: HeaderBlock[] = [];
  readonly metadata: MetadataBlock[] = [];
  readonly notes: Note[] = [];
  readonly warnings: string[] = [];
  /** The `.amdhsa_kernel` block that has not ended yet. */
  openKernel?: KernelBlock;
  codeObjectVersion?: number;
  /** The start of the statement that is being read. */
  place: Place;

  constructor(
    lines: readonly SourceLine[],
    public targetId: TargetId,
    readonly options: AssembleOptions,
    readonly includes: Includes,
  ) {
    this.symbols = new SymbolTable(targetId.target, this.sections);
    this.expander = new Expander(lines, this.symbols);
    this.place = startOf({ text: "", shown: "", origin: { file: options.fileName, line: 1 } });
  }

  warn(message: string): void {
    const { file, line } = this.place.line.origin;
    this.warnings.push(`${file}:${line}: ${message}`);
  }

  /** The place of the next token. */
  placeOf(tokens: Tokens): Place {
    return { line: this.place.line, column: tokens.peek().column };
  }

  /** Reads an expression whose value may have to wait. */
  expression(tokens: Tokens): Expression {
    return this.symbols.bind(parseExpression(tokens));
  }

  /** Reads a constant that is not negative. */
  count(tokens: Tokens): number {
    const start = tokens.peek();
    const value = parseConstant(tokens, this.symbols);
    if (value < 0n) throw tokens.error(`expected 0 or more, found ${value}`, start);
    return Number(value);
  }

  /** Reads a path, and the file that it names. */
  async file(tokens: Tokens): Promise<IncludedFile> {
    const start = tokens.peek();
    const path = tokens.string();
    const file = await this.includes.find(path, this.place.line.origin.file);
    if (!file) throw tokens.error(`cannot find ${path}`, start);
    return file;
  }
}

/** Gives one directive several names. */
export const aliases = (names: string, directive: Directive): Directives =>
  Object.fromEntries(names.split(" ").map((name) => [name, directive]));

/** Reads each item of a list that is separated by commas, and may be empty. */
export function forEachItem(tokens: Tokens, readItem: () => void): void {
  if (tokens.atEnd) return;
  do readItem();
  while (tokens.accept(","));
}
