// What is left in a reduced program is what its failure needs, so failures with the same traits count as one.
import { ssaOf } from "./print/ssa.js";
import { graphOf, hasCycle, isIrreducible } from "./program/flow.js";
import { type Program, type Routine, type Statement, statementsOf } from "./program/program.js";
import { I1, isVector } from "./program/types.js";

/** Nearly every program needs these, to get its input and to show its result. */
const PLUMBING = ["copy", "getelementptr", "load", "store", "amdgcn.workitem.id.x"];
/** And any with control flow needs some of these. */
const COUNTING = ["add", "sub", "mul", "and", "or", "xor", "icmp", "select", "zext", "sext", "trunc", "asm"];

function nameOf({ operation, result, operands }: Statement): string {
  const hasVector = [result, ...operands].some((value) => value && isVector(value.type));
  return hasVector && !PLUMBING.includes(operation.name) ? `vector ${operation.name}` : operation.name;
}

function allocatesWhileRunning(routine: Routine): boolean {
  return ssaOf(routine).some(({ computed }, index) =>
    computed.some(
      ({ statement, operands: [size] }) =>
        statement.operation.name === "alloca" && (index > 0 || size.kind !== "constant"),
    ),
  );
}

export function traitsOf({ routines }: Program): string {
  const graphs = routines.map(({ blocks }) => graphOf(blocks));
  if (graphs.some(isIrreducible)) return "a cycle with several entries";
  if (routines.some(allocatesWhileRunning)) return "a dynamic alloca";
  const hasLoop = graphs.some(hasCycle);
  const hasBranch = graphs.some((graph) => [...graph.values()].some((successors) => successors.length > 1));
  const hasFlagPhi = routines.flatMap(ssaOf).some(({ phis }) => phis.some(({ type }) => type === I1));
  const common = hasBranch ? [...PLUMBING, ...COUNTING] : PLUMBING;
  const operations = new Set(routines.flatMap(statementsOf).map(nameOf));
  const flow = hasLoop ? "a loop" : hasBranch && "branches";
  const notable = [...operations].filter((name) => !common.includes(name)).sort();
  return [flow, hasFlagPhi && "a phi of i1", ...notable].filter(Boolean).join(", ") || "loads and stores";
}
