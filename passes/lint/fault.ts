import type { Rule } from "../../isa/finding.js";
import type { Verdict } from "../../isa/rules/kinds.js";
import type { FlowGraph, Node } from "../dataflow/graph.js";
import type { RealInstruction } from "../ir/instruction.js";
import type { MachineFunction } from "../ir/module.js";
import type { CallGraph } from "./call-graph.js";

export interface Site {
  readonly fn: MachineFunction;
  readonly instruction: RealInstruction;
}

/** A finding in terms of the machine IR. */
export type Fault = Verdict & {
  readonly at: Site;
  readonly related: readonly (Site & { readonly role: string })[];
  /** Whether every path that reaches the instruction shows the fault. */
  readonly certain: boolean;
  /** The branches that are taken on a path that shows it. */
  readonly path?: readonly Site[];
};

export interface LintSettings {
  readonly rules: ReadonlySet<Rule>;
  /** Also reports what LLVM avoids but the hardware is not known to need. */
  readonly strict: boolean;
}

export interface Check {
  readonly rules: readonly Rule[];
  run(graph: FlowGraph, calls: CallGraph, settings: LintSettings): Fault[];
}

export const siteOf = ({ fn }: FlowGraph, { machine }: Node): Site => ({ fn, instruction: machine });

export function relatedAs(role: string, graph: FlowGraph, node: Node | undefined): Fault["related"] {
  return node ? [{ ...siteOf(graph, node), role }] : [];
}

/** The branch by which a path of blocks leaves each of them, where it does not just fall through. */
export function branchesOn(graph: FlowGraph, path: readonly number[] = []): Site[] {
  return path.slice(1).flatMap((next, step) => {
    const { label } = graph.fn.blocks[next];
    const taken = graph.blocks[path[step]].find(
      ({ machine: { flow } }) => flow?.kind === "branch" && flow.target === label,
    );
    return taken ? [siteOf(graph, taken)] : [];
  });
}
