// What a branch tests, in a form that is the same wherever the code tests the same thing.

import { type Application, constant, type Expr } from "../../../isa/semantics/expr.js";
import { rewrite } from "../../../isa/semantics/rewrite.js";
import { fixedMeaningOf } from "../../dataflow/actors.js";
import { dependsOnPlace, type FlowGraph, type Node } from "../../dataflow/graph.js";
import { soleWriterOf } from "../../dataflow/writers.js";
import { remembered } from "../../remembered.js";

/** A comparison of scalar registers, which decides a branch by itself. */
export interface Question {
  /** Equal for equal comparisons. */
  readonly text: string;
  /** The answer for which the branch is taken. */
  readonly takenIf: boolean;
  readonly comparison: Application;
}

export interface Condition {
  readonly branch: Node;
  /** The flag for a taken branch, in terms of the registers at the branch. */
  readonly flag: Expr;
  readonly registers: readonly number[];
  readonly question?: Question;
  /** The blocks that follow if it is taken, and if not. */
  readonly taken: number;
  readonly passed: number;
}

const COMPARISONS = ["eq", "ltS", "ltU"];

/** Innermost first. */
const partsOf = (expr: Expr): Expr[] => (expr.kind === "apply" ? [...expr.args.flatMap(partsOf), expr] : [expr]);
export const registersOf = (expr: Expr): number[] =>
  partsOf(expr).flatMap((part) => (part.kind === "scalar" ? [part.register] : []));

function textOf(expr: Expr): string {
  if (expr.kind === "apply") return `${expr.primitive.name}(${expr.args.map(textOf).join()})`;
  return expr.kind === "scalar" ? `s${expr.register}` : expr.kind === "constant" ? `${expr.value}` : expr.kind;
}

/** What a SALU instruction puts in a register, in terms of the registers before it. */
export function scalarResultOf(node: Node, register: number): Expr | undefined {
  const { instruction, events } = node.facts;
  if (!instruction.format.startsWith("sop") || events.length > 0 || dependsOnPlace(node)) return undefined;
  const write = fixedMeaningOf(node.facts)?.writes.find((each) => each.register === register);
  return write?.kind === "scalar" && !write.when ? write.value : undefined;
}

/** What the block has put in a register, if all that it came from is still there at the branch. */
function sourceOf(graph: FlowGraph, branch: Node, register: number): Expr | undefined {
  const lastWriter = (of: number): Node | undefined => {
    const writer = soleWriterOf(graph, branch, of);
    return writer?.block === branch.block && writer.id < branch.id ? writer : undefined;
  };
  const writer = lastWriter(register);
  const result = writer && scalarResultOf(writer, register);
  return result && registersOf(result).every((source) => (lastWriter(source)?.id ?? -1) < writer.id)
    ? result
    : undefined;
}

const isComparison = (part: Expr): part is Application =>
  part.kind === "apply" && COMPARISONS.includes(part.primitive.name);

function questionIn(flag: Expr): Question | undefined {
  const comparisons = partsOf(flag).filter(isComparison);
  for (const comparison of comparisons) {
    const text = textOf(comparison);
    const ifTrue = rewrite(flag, (part) => (textOf(part) === text ? constant(-1) : undefined));
    const ifFalse = rewrite(flag, (part) => (textOf(part) === text ? constant(0) : undefined));
    if (ifTrue.kind === "constant" && ifFalse.kind === "constant")
      return { text, takenIf: ifTrue.value !== 0, comparison };
  }
  return undefined;
}

function conditionOf(graph: FlowGraph, block: number): Condition | undefined {
  const branch = graph.blocks[block].at(-1);
  const flow = branch?.machine.flow;
  const { successors } = graph.fn.blocks[block];
  if (!branch || flow?.kind !== "branch" || !flow.isConditional || successors.length !== 2) return undefined;
  const control = fixedMeaningOf(branch.facts)?.control;
  const takenIndex = successors.findIndex((next) => graph.fn.blocks[next].label === flow.target);
  if (control?.kind !== "branch" || !control.when || takenIndex < 0) return undefined;
  const flag = rewrite(control.when, (part) =>
    part.kind === "scalar" ? sourceOf(graph, branch, part.register) : undefined,
  );
  const [taken, passed] = [successors[takenIndex], successors[1 - takenIndex]];
  return { branch, flag, registers: registersOf(flag), question: questionIn(flag), taken, passed };
}

/** By block. */
export const conditionsOf = remembered((graph: FlowGraph) => graph.blocks.map((_, block) => conditionOf(graph, block)));
