import type { Instruction } from "../instruction.js";
import type { Target, WaveSize } from "../targets.js";
import type { Expression } from "./expression.js";

export interface IncludedFile {
  /** What messages call it, and the `from` of its own includes. */
  readonly fileName: string;
  readonly bytes: Uint8Array;
}

export interface AssembleOptions {
  readonly fileName: string;
  /** A target id such as "gfx90a:xnack-", for a file that names none. */
  readonly target?: string;
  /** For code that no descriptor or metadata gives a wave size. */
  readonly waveSize?: WaveSize;
  /** Symbols that are set before the first line, as by `--defsym`. */
  readonly defsyms?: Readonly<Record<string, number | bigint>>;
  /** Finds the file of an `.include` or `.incbin` that stands in the file `from`. */
  readonly resolveInclude?: (
    path: string,
    from: string,
  ) => IncludedFile | undefined | Promise<IncludedFile | undefined>;
}

/** A line of a file. A line of a macro or repeat is the one in its body. */
export interface Origin {
  readonly file: string;
  readonly line: number;
  /** How the line came to be read, unless it is a plain line of the main file. */
  readonly via?: Expansion;
}

export interface Expansion {
  readonly kind: "macro" | "repeat" | "include";
  /** The macro's name, or the directive. */
  readonly name: string;
  /** The line that invoked it. */
  readonly at: Origin;
}

interface Written {
  /** Without labels or comments, and with macro arguments put in. */
  readonly text: string;
  readonly origin: Origin;
  /** Where `text` starts in its line, counted from 1. */
  readonly column: number;
  /** The name of the section that is current after the statement. */
  readonly section: string;
}

export interface LabelStatement extends Written {
  readonly kind: "label";
  /** A numeric label has a name of its own for each definition, which symbolic operands use too. */
  readonly name: string;
}

/**
 * Macros, repeats, conditions and includes are expanded, so they are never statements. A metadata block or a
 * header for Mesa is one statement with all its lines in `text`. Each line of a kernel descriptor is a statement.
 */
export interface DirectiveStatement extends Written {
  readonly kind: "directive";
  /** In lower case, with its dot. `x = 1` is a ".set". */
  readonly name: string;
}

/** A field that is filled in at link time, and is 0 in the `Instruction`. */
export interface SymbolicOperand {
  readonly field: "branch" | "literal";
  readonly expression: Expression;
}

export interface InstructionStatement extends Written {
  readonly kind: "instruction";
  readonly instruction: Instruction;
  readonly symbolic?: SymbolicOperand;
  readonly waveSize: WaveSize;
}

export type Statement = LabelStatement | DirectiveStatement | InstructionStatement;

/** An assembly file after expansion. The texts of its statements, one a line, assemble to the same code. */
export interface Program {
  readonly target: Target;
  readonly targetId: string;
  readonly statements: readonly Statement[];
}
