import { type Evaluation, evaluate } from "../oracle/evaluate.js";
import { mapStatements } from "../program/edit.js";
import type { Program, Statement } from "../program/program.js";
import type { Random } from "../random.js";
import { draftProgram } from "./kernel.js";

/** A program whose behaviour is defined, and what that is. */
export interface Subject {
  readonly program: Program;
  readonly evaluation: Evaluation;
}

/** Takes the flags from each statement that is undefined, or else the statement, until none is. */
function repaired(program: Program): Subject | undefined {
  const faulty = new Set<Statement>();
  const evaluation = evaluate(program, (statement) => faulty.add(statement));
  if (faulty.size === 0) return evaluation && { program, evaluation };
  const mended = (statement: Statement): Statement[] =>
    statement.flags.length > 0 ? [{ ...statement, flags: [] }] : [];
  // What follows from a skipped statement may be innocent, so flags go first.
  const flagged = [...faulty].filter(({ flags }) => flags.length > 0);
  const blamed = flagged.length > 0 ? flagged : [...faulty];
  return repaired(mapStatements(program, (statement) => (blamed.includes(statement) ? mended(statement) : statement)));
}

export function generate(random: Random): Subject {
  for (;;) {
    const subject = repaired(draftProgram(random));
    if (subject) return subject;
  }
}
