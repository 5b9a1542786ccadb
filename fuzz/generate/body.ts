import { COPY } from "../operations/moves.js";
import type { Operation } from "../operations/operation.js";
import {
  type Block,
  type Operand,
  type Routine,
  type Statement,
  type Terminator,
  type Variable,
  variable,
} from "../program/program.js";
import type { Type } from "../program/types.js";
import type { Random } from "../random.js";
import type { Style } from "./style.js";

/** The bytes that a work-item may use behind each pointer of `windows`. */
export const WINDOW_BYTES = 64;
const FLAG_SHARE = 0.2;

/** A routine while it is being written, and what its next statement may use. */
export class Body {
  readonly blocks: Block[] = [];
  /** They are given only uniform values, though control flow can still make them differ. */
  readonly uniform: Variable[] = [];
  readonly varying: Variable[] = [];
  /** Pointers to memory that is set, and is the work-item's own. */
  readonly windows: Variable[] = [];
  /** Pointers to the input. */
  readonly inputs: Variable[] = [];
  /** Pointers to words that all work-items update. */
  readonly totals: Variable[] = [];
  private labels = 0;
  private label: string;
  private statements: Statement[] = [];

  constructor(
    private readonly name: string,
    readonly random: Random,
    readonly style: Style,
    readonly callees: readonly Routine[],
  ) {
    this.label = this.newLabel();
  }

  get variables(): Variable[] {
    return [...this.uniform, ...this.varying];
  }

  newLabel(): string {
    return `${this.name}.${this.labels++}`;
  }

  /** Ends the block, and goes on in the one labelled `next`. */
  endBlock(terminator: Terminator, next = this.newLabel()): void {
    this.blocks.push({ label: this.label, statements: this.statements, terminator });
    [this.label, this.statements] = [next, []];
  }

  /** Flags are handed out blindly. Those that turn out not to hold are taken away again. */
  execute(operation: Operation, operands: readonly Operand[], result?: Variable): void {
    const possible = this.style.has("flags") ? (operation.flags ?? []) : [];
    const flags = possible.filter(() => this.random.chance(FLAG_SHARE));
    this.statements.push({ operation, operands, result, flags });
  }

  compute(operation: Operation, type: Type, ...operands: Operand[]): Variable {
    const result = variable(type);
    this.execute(operation, operands, result);
    return result;
  }

  /** For an operation whose result has the type of its first operand. */
  apply(operation: Operation, ...operands: Operand[]): Variable {
    return this.compute(operation, operands[0].type, ...operands);
  }

  assign(target: Variable, value: Operand): void {
    this.execute(COPY, [value], target);
  }

  /** A new variable that starts with this value. */
  declare(value: Operand): Variable {
    return this.apply(COPY, value);
  }
}
