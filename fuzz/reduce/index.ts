// Makes a program smaller while it still fails. The oracle judges each candidate afresh, so no edit can bring in undefined
// behaviour, and the expected result is always that of the program at hand.
import type { Subject } from "../generate/index.js";
import { evaluate } from "../oracle/evaluate.js";
import { printProgram } from "../print/module.js";
import { type Program, statementsOf } from "../program/program.js";
import * as Blocks from "./blocks.js";
import type { Edits } from "./edit.js";
import { pruned } from "./prune.js";
import * as Routines from "./routines.js";
import * as Statements from "./statements.js";

/** Each group is repeated until it gains nothing. Those that gain most for one run of the compiler come first. */
const ROUNDS: readonly (readonly Edits[])[] = [
  [Routines.shrinkGroup, Statements.removeStatements, Blocks.removeEdges, Routines.inlineCalls],
  [
    Statements.useAnOperand,
    Statements.useAConstant,
    Statements.useAnArgument,
    Statements.removeStatements,
    Blocks.removeEdges,
    Blocks.mergeBlocks,
    Blocks.bypassBlocks,
    Statements.useAnEarlierValue,
    Routines.callDirectly,
    Routines.inlineCalls,
    Routines.shrinkGroup,
  ],
  [Routines.dropParameters, Routines.dropAttributes, Statements.dropFlags, Statements.simplifyConstants],
];

export interface Trial {
  stillFails(subject: Subject): Promise<boolean>;
  /** Ends the reduction with what it has. */
  isOver(): boolean;
}

/** What must get smaller, with the first that differs deciding. */
function sizeOf(program: Program, text: string): number[] {
  const operands = program.routines.flatMap(statementsOf).flatMap((statement) => statement.operands);
  const variables = operands.filter(({ kind }) => kind === "variable");
  return [program.routines.length, text.split("\n").length, program.groupSize, variables.length, text.length];
}

function isSmaller(size: readonly number[], than: readonly number[]): boolean {
  const first = size.findIndex((part, index) => part !== than[index]);
  return first >= 0 && size[first] < than[first];
}

class Reduction {
  private size: number[];
  private readonly rejected = new Set<string>();

  constructor(
    public subject: Subject,
    private readonly trial: Trial,
  ) {
    this.size = sizeOf(subject.program, printProgram(subject.program));
  }

  /** Gives whether any edit was taken. */
  async tryEach(edits: Edits): Promise<boolean> {
    const before = this.subject;
    let list = edits(this.subject);
    for (let next = 0; next < list.length && !this.trial.isOver(); ) {
      if (await this.take(list[next]())) list = edits(this.subject);
      else next++;
    }
    return this.subject !== before;
  }

  async take(edited: Program): Promise<boolean> {
    const program = pruned(edited);
    const text = printProgram(program);
    const [size, key] = [sizeOf(program, text), `${program.groupSize} ${text}`];
    if (!isSmaller(size, this.size) || this.rejected.has(key)) return false;
    const evaluation = evaluate(program);
    if (!evaluation || !(await this.trial.stillFails({ program, evaluation }))) {
      this.rejected.add(key);
      return false;
    }
    [this.subject, this.size] = [{ program, evaluation }, size];
    return true;
  }
}

export async function reduce(subject: Subject, trial: Trial): Promise<Subject> {
  const reduction = new Reduction(subject, trial);
  await reduction.take(subject.program);
  for (const round of ROUNDS) {
    for (let hasGained = true; hasGained; ) {
      hasGained = false;
      for (const edits of round) if (await reduction.tryEach(edits)) hasGained = true;
    }
  }
  return reduction.subject;
}
