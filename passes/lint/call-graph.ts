import { overlaps } from "../../isa/register-use.js";
import { type RegisterRange, registerName } from "../../isa/registers.js";
import { usesBufferScratch } from "../../isa/rules/stack.js";
import type { Target } from "../../isa/targets.js";
import { FactTable } from "../dataflow/facts.js";
import { type FlowGraph, graphOf, type Node } from "../dataflow/graph.js";
import { isCall, type MachineInstruction } from "../ir/instruction.js";
import type { MachineFunction, MachineModule } from "../ir/module.js";
import { remembered } from "../remembered.js";

export interface CallSite {
  readonly graph: FlowGraph;
  readonly node: Node;
}

const distinctRanges = (ranges: readonly RegisterRange[]): RegisterRange[] => [
  ...new Map(ranges.map((range) => [registerName(range.file, range.register, range.count), range])).values(),
];

function calleeName({ flow }: MachineInstruction): string | undefined {
  return isCall(flow) ? flow.callee : undefined;
}

/** Callable functions reach scratch as the kernels beside them do. With no kernel, their own instructions tell. */
function calleesUseBufferScratch(graphs: readonly FlowGraph[], target: Target): boolean {
  const kernels = graphs.flatMap(({ fn }) => (fn.kind === "kernel" && fn.kernel) || []);
  if (kernels.length > 0) return kernels.some((kernel) => usesBufferScratch(kernel, target));
  const isFlatScratch = ({ facts }: Node): boolean => facts.instruction.format === "scratch";
  return target.scratch === "buffer" && !graphs.some(({ nodes }) => nodes.some(isFlatScratch));
}

/** The functions of a module and the direct calls between them, tail calls included. */
export class CallGraph {
  readonly graphs: readonly FlowGraph[];
  readonly #byName = new Map<string, FlowGraph>();
  readonly #callers = new Map<string, CallSite[]>();
  readonly #calls = new Map<FlowGraph, Node[]>();
  readonly #calleesUseBuffer: boolean;

  constructor(
    readonly module: MachineModule,
    table = new FactTable(),
  ) {
    // The mode is one for a whole compilation, but only kernels record it.
    const isTgSplit = module.functions.some(({ kernel }) => kernel?.descriptor.tgSplit);
    const graphs = module.functions.map((fn) =>
      graphOf(fn, module.target, table, fn.kernel?.descriptor.tgSplit ?? isTgSplit),
    );
    this.#calleesUseBuffer = calleesUseBufferScratch(graphs, module.target);
    const callsOf = ({ nodes }: FlowGraph): Node[] => nodes.filter(({ machine }) => calleeName(machine) !== undefined);
    const calls = graphs.map(callsOf);
    const called = new Set(calls.flat().map(({ machine }) => calleeName(machine)));

    const leavesAlone = (call: Node, register: RegisterRange): boolean => {
      const callee = this.calleeOf(call);
      return callee !== undefined && this.#writtenUnder(callee)?.every((range) => !overlaps(range, register)) === true;
    };
    this.graphs = graphs.map((graph) => ({
      ...(called.has(graph.fn.name) ? graph : withInferredKind(graph)),
      leavesAlone,
    }));
    for (const [index, graph] of this.graphs.entries()) {
      this.#byName.set(graph.fn.name, graph);
      this.#calls.set(graph, calls[index]);
      for (const node of calls[index]) {
        const name = calleeName(node.machine) ?? "";
        const callers = this.#callers.get(name) ?? [];
        callers.push({ graph, node });
        this.#callers.set(name, callers);
      }
    }
  }

  /** The registers that a function and all that it calls write, unless one of those is unknown. */
  readonly #writtenUnder = remembered((root: FlowGraph): RegisterRange[] | undefined => {
    const lists = this.reachedFrom(root).map((graph) => this.#writtenIn(graph));
    return lists.every((list) => list !== undefined) ? distinctRanges(lists.flat()) : undefined;
  });

  readonly #writtenIn = remembered(({ nodes }: FlowGraph): RegisterRange[] | undefined => {
    const isOpaque = (node: Node): boolean =>
      node.facts.traits.indexesRegisters || (isCall(node.machine.flow) && !this.calleeOf(node));
    if (nodes.some(isOpaque)) return undefined;
    return distinctRanges([...new Set(nodes.map(({ facts }) => facts))].flatMap(({ writes }) => writes));
  });

  calleeOf({ machine }: Node): FlowGraph | undefined {
    return this.#byName.get(calleeName(machine) ?? "");
  }

  /** Also those that the module lacks. */
  namesCalledBy(graph: FlowGraph): string[] {
    return (this.#calls.get(graph) ?? []).flatMap(({ machine }) => calleeName(machine) ?? []);
  }

  callersOf({ fn }: FlowGraph): readonly CallSite[] {
    return this.#callers.get(fn.name) ?? [];
  }

  usesBufferScratch({ fn }: FlowGraph): boolean {
    return fn.kernel ? usesBufferScratch(fn.kernel, this.module.target) : this.#calleesUseBuffer;
  }

  /** A function and all that it calls, nearest first. */
  reachedFrom(root: FlowGraph): FlowGraph[] {
    const reached = new Set([root]);
    for (const graph of reached) {
      for (const call of this.#calls.get(graph) ?? []) {
        const callee = this.calleeOf(call);
        if (callee) reached.add(callee);
      }
    }
    return [...reached];
  }
}

/**
 * With no descriptor, nothing marks a kernel or a shader. A function that nothing calls, that never returns, and that
 * does not begin with the wait of the call ABI, is taken for one.
 */
function withInferredKind(graph: FlowGraph): FlowGraph {
  const { fn, nodes } = graph;
  if (fn.kind !== "callable" || nodes[0]?.facts.wait) return graph;
  if (nodes.some(({ machine }) => machine.flow?.kind === "return")) return graph;
  const shader: MachineFunction = { ...fn, kind: "shader" };
  return { ...graph, fn: shader };
}
