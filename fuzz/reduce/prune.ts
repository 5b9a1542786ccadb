import { ssaOf } from "../print/ssa.js";
import { mapRoutines } from "../program/edit.js";
import { type Program, type Routine, statementsOf } from "../program/program.js";

function withoutDeadCode(routine: Routine): Routine {
  const blocks = ssaOf(routine).map(({ block, computed }) => ({
    ...block,
    statements: computed.map(({ statement }) => statement),
  }));
  return { ...routine, blocks };
}

/** Leaves out the blocks, statements and functions that cannot matter. */
export function pruned(program: Program): Program {
  const { routines } = mapRoutines(program, withoutDeadCode);
  const needed = new Set([routines[0]]);
  for (const routine of needed) {
    const named = statementsOf(routine).flatMap(({ operands }) => operands.filter((one) => one.kind === "global"));
    for (const other of routines) if (named.some(({ name }) => name === other.name)) needed.add(other);
  }
  return { ...program, routines: routines.filter((routine) => needed.has(routine)) };
}
