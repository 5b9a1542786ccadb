// Runs a program one work-item at a time, by the rules of LLVM IR. It is stricter than they are: poison is undefined as
// soon as it is made, even if nothing uses it.
import { BARRIER } from "../operations/atomics.js";
import { assume, type Step, Undefined, type WorkItem } from "../operations/operation.js";
import { floatValue } from "../program/floats.js";
import {
  type Argument,
  type Block,
  LDS_BYTES,
  LDS_NAME,
  type Operand,
  type Program,
  type Routine,
  type Statement,
  type Terminator,
  type Variable,
} from "../program/program.js";
import { FLAT, GLOBAL, I1, LDS, PRIVATE, type Type, type Value } from "../program/types.js";
import { Memory } from "./memory.js";

export const OUTPUT_BYTES = 2 ** 17;
const MAX_STEPS_PER_ITEM = 4000;
const MAX_CALL_DEPTH = 8;

export interface Evaluation {
  /** For each argument that is a buffer, its final bytes, up to the last that was used. */
  readonly buffers: readonly (Uint8Array | undefined)[];
  /** The first result of each statement that ran. */
  readonly results: ReadonlyMap<Statement, Value>;
  /** The most statements that one work-item ran. */
  readonly steps: number;
}

/** Is told of a statement whose behaviour is undefined, which is then skipped. */
export type OnUndefined = (statement: Statement) => void;

/** It yields at each barrier. */
type Run = Generator<Statement, Value | undefined>;
type Frame = Map<Variable, Value>;

/** Ends the whole evaluation, since to skip one statement would not help. */
class Hopeless extends Error {}

const isNotANumber = (value: Value, { kind, bits }: Type): boolean =>
  kind === "float" && value.some((element) => Number.isNaN(floatValue(element, bits)));

class Evaluator {
  readonly memory = new Memory();
  readonly results = new Map<Statement, Value>();
  readonly addresses = new Map<string, bigint>();
  readonly blocks = new Map<string, Block>();
  steps = 0;

  constructor(
    readonly program: Program,
    readonly onUndefined?: OnUndefined,
  ) {
    this.addresses.set(LDS_NAME, this.memory.create(LDS, LDS_BYTES));
    for (const { name, blocks } of program.routines) {
      this.addresses.set(name, this.memory.create(FLAT, 0));
      for (const block of blocks) this.blocks.set(block.label, block);
    }
  }

  argumentValue(argument: Argument): Value {
    if (argument.kind === "value") return argument.value;
    const bytes = argument.kind === "input" ? argument.bytes : new Uint8Array(OUTPUT_BYTES);
    return [this.memory.create(GLOBAL, bytes.length, bytes, argument.kind === "input")];
  }

  runGroup(args: readonly Value[]): void {
    const { routines, groupSize } = this.program;
    const runs = Array.from({ length: groupSize }, (_, id) => new Item(id, this).run(routines[0], args));
    for (;;) {
      const stops = runs.map((run, id) => {
        this.memory.item = id;
        return run.next().value;
      });
      if (stops.some((stop) => stop !== stops[0])) throw new Hopeless("a barrier that only some work-items reach");
      if (!stops[0]) return;
      this.memory.passBarrier();
    }
  }
}

class Item implements WorkItem {
  readonly memory: Memory;
  private steps = 0;
  private depth = 0;

  constructor(
    readonly id: number,
    private readonly evaluator: Evaluator,
  ) {
    this.memory = evaluator.memory;
  }

  *run({ parameters, blocks }: Routine, args: readonly Value[]): Run {
    const frame: Frame = new Map(parameters.map((parameter, index) => [parameter, args[index]]));
    for (let block: Block | undefined = blocks[0]; block; ) {
      const { statements, terminator }: Block = block;
      this.steps += statements.length + 1;
      this.evaluator.steps = Math.max(this.evaluator.steps, this.steps);
      if (this.steps > MAX_STEPS_PER_ITEM) throw new Hopeless("too many steps");
      for (const statement of statements) {
        if (statement.operation === BARRIER) yield statement;
        else this.execute(statement, frame);
      }
      if (terminator.kind === "return") return terminator.operand && this.valueOf(terminator.operand, frame);
      block = this.evaluator.blocks.get(this.next(terminator, frame) ?? "");
    }
    throw new Hopeless("unreachable is reached");
  }

  call(convention: string, { values: [[address], ...args], types, flags }: Step): Value | undefined {
    const { program, addresses } = this.evaluator;
    const callee = program.routines.find(({ name }) => addresses.get(name) === address);
    assume(callee?.convention === convention, "a call of something else than a function of its convention");
    const isOnStack = ([value]: Value, index: number): boolean =>
      types[index + 1].kind === "pointer" && value !== 0n && this.memory.locate(value)[0].space === PRIVATE;
    assume(!flags.includes("tail") || !args.some(isOnStack), "a tail call that is given the stack");
    if (++this.depth > MAX_CALL_DEPTH) throw new Hopeless("calls that are too deep");
    const { stackDepth } = this.memory;
    const { value, done } = this.run(callee, args).next();
    if (!done) throw new Hopeless("a barrier in a function");
    this.memory.freeStackFrom(stackDepth);
    this.depth--;
    return value;
  }

  private valueOf(operand: Operand, frame: Frame): Value {
    if (operand.kind === "constant") return operand.value;
    if (operand.kind === "global") return [this.evaluator.addresses.get(operand.name) ?? 0n];
    return frame.get(operand) ?? Array(operand.type.length).fill(0n);
  }

  private execute(statement: Statement, frame: Frame): void {
    const { operation, operands, result, flags } = statement;
    const { results, onUndefined } = this.evaluator;
    const values = operands.map((operand) => this.valueOf(operand, frame));
    const types = operands.map(({ type }) => type);
    try {
      const value = operation.evaluate({ values, types, type: result?.type ?? I1, flags, item: this });
      if (!result || !value) return;
      assume(!isNotANumber(value, result.type), "a NaN");
      frame.set(result, value);
      if (!results.has(statement)) results.set(statement, value);
    } catch (error) {
      if (!(error instanceof Undefined && onUndefined)) throw error;
      onUndefined(statement);
    }
  }

  private next(terminator: Terminator, frame: Frame): string | undefined {
    if (terminator.kind === "jump") return terminator.target;
    if (terminator.kind !== "branch" && terminator.kind !== "switch") return undefined;
    const [chosen] = this.valueOf(terminator.operand, frame);
    if (terminator.kind === "branch") return chosen ? terminator.ifTrue : terminator.ifFalse;
    return terminator.cases.find(({ value }) => value === chosen)?.target ?? terminator.otherwise;
  }
}

/** Gives nothing if the program's behaviour is undefined, or if it takes too long. */
export function evaluate(program: Program, onUndefined?: OnUndefined): Evaluation | undefined {
  const evaluator = new Evaluator(program, onUndefined);
  const args = program.args.map((argument) => evaluator.argumentValue(argument));
  try {
    evaluator.runGroup(args);
  } catch (error) {
    if (error instanceof Undefined || error instanceof Hopeless) return undefined;
    throw error;
  }
  const buffers = program.args.map(({ kind }, index) => {
    if (kind === "value") return undefined;
    const [{ bytes, extent }] = evaluator.memory.locate(args[index][0]);
    return bytes.slice(0, extent);
  });
  return { buffers, results: evaluator.results, steps: evaluator.steps };
}
