// From variables to SSA, by Braun and others' method: a read looks back through the predecessors, and leaves a phi
// where they join. What no effect depends on is left out.
import { COPY } from "../operations/moves.js";
import { predecessorsOf, reachableBlocks } from "../program/flow.js";
import {
  type Block,
  type Constant,
  constant,
  type Global,
  type Operand,
  operandOf,
  type Routine,
  type Statement,
  type Variable,
} from "../program/program.js";
import type { Type } from "../program/types.js";

export interface Computed {
  readonly kind: "computed";
  readonly statement: Statement;
  operands: readonly Definition[];
}

export interface Phi {
  readonly kind: "phi";
  readonly type: Type;
  readonly block: Block;
  /** One for each edge into the block. */
  operands: readonly Definition[];
}

/** A variable here is a parameter. */
export type Definition = Computed | Phi | Constant | Global | Variable;

export interface SsaBlock {
  readonly block: Block;
  readonly predecessors: readonly Block[];
  readonly phis: readonly Phi[];
  /** Copies are among them, though nothing names one. */
  readonly computed: readonly Computed[];
  /** The terminator's. */
  readonly operand?: Definition;
}

const isSameConstant = (a: Definition, b: Definition): boolean =>
  a.kind === "constant" && b.kind === "constant" && a.value.every((element, index) => element === b.value[index]);

class Builder {
  readonly blocks: readonly Block[];
  readonly predecessors: ReadonlyMap<Block, readonly Block[]>;
  /** In the order in which they were found to be needed. */
  readonly needed = new Map<Statement, Computed>();
  readonly phis: Phi[] = [];
  private readonly atStart = new Map<Block, Map<Variable, Definition>>();
  private readonly replaced = new Map<Definition, Definition>();

  constructor(private readonly routine: Routine) {
    this.blocks = reachableBlocks(routine.blocks);
    this.predecessors = new Map(this.blocks.map((block) => [block, predecessorsOf(this.blocks, block.label)]));
  }

  need(block: Block, index: number): Computed {
    const statement = block.statements[index];
    const known = this.needed.get(statement);
    if (known) return known;
    const computed: Computed = { kind: "computed", statement, operands: [] };
    this.needed.set(statement, computed);
    computed.operands = statement.operands.map((operand) => this.read(operand, block, index));
    return computed;
  }

  /** What an operand holds before the statement at `end`. */
  read(operand: Operand, block: Block, end = block.statements.length): Definition {
    if (operand.kind !== "variable") return operand;
    const index = block.statements.findLastIndex(({ result }, at) => at < end && result === operand);
    return index >= 0 ? this.need(block, index) : this.readAtStart(operand, block);
  }

  private readAtStart(variable: Variable, block: Block): Definition {
    const predecessors = this.predecessors.get(block) ?? [];
    if (predecessors.length === 0)
      return this.routine.parameters.includes(variable) ? variable : constant(variable.type, 0);
    if (predecessors.length === 1) return this.read(variable, predecessors[0]);
    const known = this.atStart.get(block) ?? new Map<Variable, Definition>();
    const found = known.get(variable);
    if (found) return found;
    const phi: Phi = { kind: "phi", type: variable.type, block, operands: [] };
    this.atStart.set(block, known.set(variable, phi));
    this.phis.push(phi);
    phi.operands = predecessors.map((predecessor) => this.read(variable, predecessor));
    return phi;
  }

  /** Looks through copies, and through phis that have been found to have one value. */
  resolve(definition: Definition): Definition {
    const isCopy = definition.kind === "computed" && definition.statement.operation === COPY;
    const next = isCopy ? definition.operands[0] : this.replaced.get(definition);
    return next ? this.resolve(next) : definition;
  }

  /** A web of phis that only one other value enters is that value. */
  private soleSourceOf(phi: Phi): Definition | undefined {
    const web = new Set([phi]);
    let source: Definition | undefined;
    for (const { operands } of web) {
      for (const operand of operands.map((one) => this.resolve(one))) {
        if (operand.kind === "phi") web.add(operand);
        else if (source && source !== operand && !isSameConstant(source, operand)) return undefined;
        else source = operand;
      }
    }
    return source;
  }

  private soleOperandOf(phi: Phi): Definition | undefined {
    const others = new Set(phi.operands.map((operand) => this.resolve(operand)).filter((operand) => operand !== phi));
    return others.size === 1 ? [...others][0] : undefined;
  }

  /** Gives the phis that are left. */
  removeNeedlessPhis(): Phi[] {
    const left = new Set(this.phis);
    for (let before = -1; before !== left.size; ) {
      before = left.size;
      for (const phi of left) {
        const sole = this.soleOperandOf(phi) ?? this.soleSourceOf(phi);
        if (!sole) continue;
        this.replaced.set(phi, sole);
        left.delete(phi);
      }
    }
    return [...left];
  }
}

export function ssaOf(routine: Routine): SsaBlock[] {
  const builder = new Builder(routine);
  const operands = builder.blocks.map((block) => {
    for (const [index, { operation }] of block.statements.entries())
      if (operation.hasEffects) builder.need(block, index);
    const operand = operandOf(block.terminator);
    return operand && builder.read(operand, block);
  });
  const phis = builder.removeNeedlessPhis();
  for (const user of [...phis, ...builder.needed.values()]) {
    user.operands = user.operands.map((operand) => builder.resolve(operand));
  }
  return builder.blocks.map((block, index) => ({
    block,
    predecessors: builder.predecessors.get(block) ?? [],
    phis: phis.filter((phi) => phi.block === block),
    computed: block.statements.flatMap((statement) => builder.needed.get(statement) ?? []),
    operand: operands[index] && builder.resolve(operands[index]),
  }));
}
