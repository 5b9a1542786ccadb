import { type Duty, dutyUnder, MOST_RESULT_VGPRS } from "../../../isa/rules/conventions.js";
import type { FlowGraph } from "../../dataflow/graph.js";
import { remembered } from "../../remembered.js";
import type { CallGraph } from "../call-graph.js";

/** Up to here, a result may be an argument that is passed on untouched. */
const ARGUMENT_VGPRS = 32;

/** A result fills VGPRs with no gap, so it ends at the latest before the first that nothing writes. */
function mostResultVgprs({ nodes }: FlowGraph): number {
  const writes = [...new Set(nodes.map(({ facts }) => facts))].flatMap((facts) => facts.writes);
  const isWritten = (vgpr: number): boolean =>
    writes.some(({ file, register, count }) => file === "vector" && register <= vgpr && vgpr < register + count);
  let end = ARGUMENT_VGPRS;
  while (end < MOST_RESULT_VGPRS && isWritten(end)) end++;
  return end;
}

const dutiesIn = remembered((calls: CallGraph) =>
  remembered((graph: FlowGraph): readonly Duty[] => {
    const { target } = graph.mode;
    const declaration = calls.declarationOf(graph);
    if (declaration) return [dutyUnder(declaration, target)];
    return calls
      .conventionsOf(graph)
      .filter((convention) => convention !== "chain")
      .map((convention) => {
        const resultVgprs = convention === "amdgpu_gfx" ? mostResultVgprs(graph) : 0;
        return dutyUnder({ convention, resultVgprs }, target);
      });
  }),
);

/** What a function owes at its exits, under each convention that fits it. */
export const dutiesOf = (graph: FlowGraph, calls: CallGraph): readonly Duty[] => dutiesIn(calls)(graph);
