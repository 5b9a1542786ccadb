import type { CallingConvention, Declaration } from "../../isa/code-object/types.js";
import { overlaps } from "../../isa/register-use.js";
import { type RegisterRange, registerName } from "../../isa/registers.js";
import { usesBufferScratch } from "../../isa/rules/stack.js";
import { FactTable } from "../dataflow/facts.js";
import { type FlowGraph, graphOf, type Node } from "../dataflow/graph.js";
import { type Flow, isCall, type MachineInstruction } from "../ir/instruction.js";
import type { MachineModule } from "../ir/module.js";
import { type Remembering, remembered } from "../remembered.js";
import { fittingConventions, returns } from "./calls/conventions.js";
import { KIND_OF_CONVENTION } from "./code/claims.js";
import type { ReadCode } from "./code/read.js";
import { type ScratchMode, scratchModeOf } from "./stack/mode.js";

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

/** The functions of a module and the direct calls between them, tail calls included. */
export class CallGraph implements Remembering {
  readonly memo = new Map<object, unknown>();
  readonly graphs: readonly FlowGraph[];
  readonly #byName = new Map<string, FlowGraph>();
  readonly #callers = new Map<string, CallSite[]>();
  readonly #calls = new Map<FlowGraph, Node[]>();
  readonly #conventions = new Map<string, readonly CallingConvention[]>();
  readonly #claims: ReadCode["claims"];
  readonly module: MachineModule;
  readonly scratchMode: ScratchMode;
  readonly isCompiled: boolean;

  constructor({ module, claims, isCompiled }: ReadCode, table = new FactTable()) {
    this.module = module;
    this.isCompiled = isCompiled;
    this.#claims = claims;
    // The mode is one for a whole compilation, but only kernels record it.
    const isTgSplit = module.functions.some(({ kernel }) => kernel?.descriptor.tgSplit);
    const graphs = module.functions.map((fn) =>
      graphOf(fn, module.target, table, fn.kernel?.descriptor.tgSplit ?? isTgSplit),
    );
    this.scratchMode = scratchModeOf(graphs, module);
    const callsOf = ({ jumps }: FlowGraph): Node[] => jumps.filter(({ machine }) => calleeName(machine) !== undefined);
    const calls = graphs.map(callsOf);
    const enteredBy = (nodes: readonly Node[], kind: Flow["kind"]): (string | undefined)[] =>
      nodes.filter(({ machine }) => machine.flow?.kind === kind).map(({ machine }) => calleeName(machine));
    const called = new Set(enteredBy(calls.flat(), "call"));
    const jumpedTo = new Set(enteredBy(calls.flat(), "tail-call"));
    const returning = new Set<string | undefined>(graphs.filter(returns).map(({ fn }) => fn.name));
    for (const [index, graph] of graphs.entries()) {
      const { name } = graph.fn;
      const jumpsToReturning = enteredBy(calls[index], "tail-call").some((callee) => returning.has(callee));
      const uses = { isCalled: called.has(name), isJumpedTo: jumpedTo.has(name), jumpsToReturning };
      this.#conventions.set(name, fittingConventions(graph, claims.get(name)?.conventions ?? [], uses, isCompiled));
    }

    const leavesAlone = (call: Node, register: RegisterRange): boolean => {
      const callee = this.calleeOf(call);
      return callee !== undefined && this.#writtenUnder(callee)?.every((range) => !overlaps(range, register)) === true;
    };
    this.graphs = graphs.map((graph) => {
      const kind = KIND_OF_CONVENTION[this.conventionsOf(graph)[0]];
      return { ...graph, fn: { ...graph.fn, kind }, leavesAlone, memo: new Map() };
    });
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

  /** Those that fit all that is known of a function. There is at least one, and the first gives its kind. */
  conventionsOf({ fn }: FlowGraph): readonly CallingConvention[] {
    return this.#conventions.get(fn.name) ?? [];
  }

  declarationOf({ fn }: FlowGraph): Declaration | undefined {
    return this.#claims.get(fn.name)?.declaration;
  }

  usesBufferScratch({ fn }: FlowGraph): boolean {
    const { target, abi } = this.module;
    return fn.kernel && abi === "hsa" ? usesBufferScratch(fn.kernel, target) : this.scratchMode === "buffer";
  }

  /** A function and all that it calls, nearest first. */
  reachedFrom(root: FlowGraph, follows = (_from: FlowGraph, _call: Node): boolean => true): FlowGraph[] {
    const reached = new Set([root]);
    for (const graph of reached) {
      for (const call of this.#calls.get(graph) ?? []) {
        const callee = this.calleeOf(call);
        if (callee && follows(graph, call)) reached.add(callee);
      }
    }
    return [...reached];
  }
}
