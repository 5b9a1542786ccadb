// The loops that do nothing but read one address, and that go on for as long as they find the same value there.

import type { UsedRange } from "../../../isa/register-use.js";
import { isInExec, registersIn } from "../../../isa/registers.js";
import type { FlowGraph, Node } from "../../dataflow/graph.js";
import { MOST_WRITERS, writersIn } from "../../dataflow/writers.js";
import { type Accesses, makesCall, readsMemory } from "./accesses.js";

export interface PollingLoop {
  /** A load, or an atomic that returns a value. */
  readonly poll: Node;
  readonly nodes: ReadonlySet<Node>;
}

/** In instructions. Longer loops do other work, or spill as at -O0. */
const LONGEST_LOOP = 64;

/** For each header of a loop, the blocks that branch back to it. */
function latchesOf({ order, fn }: FlowGraph): Map<number, number[]> {
  const latches = new Map<number, number[]>();
  const earlier = new Uint8Array(fn.blocks.length);
  for (const block of order) {
    earlier[block] = 1;
    for (const header of fn.blocks[block].successors)
      if (earlier[header]) latches.set(header, [...(latches.get(header) ?? []), block]);
  }
  return latches;
}

/** Nothing, if the loop is too long for one that polls, or can be entered beside its header. */
function nodesOfLoop({ blocks, predecessors }: FlowGraph, header: number, latches: readonly number[]): Node[] {
  const members = new Set([header, ...latches]);
  let length = 0;
  for (const block of members) {
    length += blocks[block].length;
    if (length > LONGEST_LOOP || (block === 0 && header !== 0)) return [];
    if (block !== header) for (const predecessor of predecessors[block]) members.add(predecessor);
  }
  return [...members].flatMap((block) => blocks[block]);
}

/** Whether it keeps or fetches some state that its registers do not show. */
function hidesState(node: Node): boolean {
  const { traits, instruction, writes } = node.facts;
  if (traits.dealsWithOutside) return !traits.sleeps;
  const writesVector = writes.some(({ file }) => file === "vector");
  const keepsOldBits = traits.writesOneLane || writes.some(({ half }) => half) || instruction.extension !== undefined;
  return makesCall(node) || traits.indexesRegisters || traits.permutesLanes || (writesVector && keepsOldBits);
}

/** EXEC only says which lanes take part, unless an instruction branches on it or picks a lane by it. */
function inputsOf({ facts: { reads, traits } }: Node): readonly UsedRange[] {
  if (traits.branches || traits.copiesLaneToScalar || traits.combinesMasks) return reads;
  return reads.filter(({ file, register, role }) => role !== undefined || file !== "scalar" || !isInExec(register));
}

/** Traces where the values in a loop come from. */
class Origins {
  /** Whether a trace has led to the poll. */
  hasMetPoll = false;
  readonly #traced = new Set<string>();

  constructor(
    private readonly graph: FlowGraph,
    private readonly loop: PollingLoop,
  ) {}

  /**
   * Whether an instruction's inputs are the same on each trip on which the poll finds the same. On the way to a branch,
   * `mayGather` lets one thing pass from trip to trip: the masks that gather the lanes that have left.
   */
  isSteady(node: Node, mayGather: boolean): boolean {
    const key = `${node.id} ${mayGather}`;
    if (this.#traced.has(key)) return true;
    this.#traced.add(key);
    return inputsOf(node).every((range) =>
      registersIn(range).every((register) => this.#holdsSteady(node, range.file, register, mayGather)),
    );
  }

  #holdsSteady(reader: Node, file: UsedRange["file"], register: number, mayGather: boolean): boolean {
    const { poll, nodes } = this.loop;
    const writers = writersIn(this.graph).reaching(reader, file, register);
    if (writers.length > MOST_WRITERS) return false;
    const inLoop = writers.flatMap((writer) => (writer && nodes.has(writer) ? writer : []));
    const isFromEarlierTrip = inLoop.length < writers.length;
    return inLoop.every((writer) => {
      this.hasMetPoll ||= writer === poll;
      if (writer === poll) return true;
      const gathers = mayGather && writer.facts.traits.combinesMasks;
      return (gathers || !isFromEarlierTrip) && this.isSteady(writer, gathers);
    });
  }
}

function onlyPolls(graph: FlowGraph, loop: PollingLoop): boolean {
  const ofAddress = new Origins(graph, loop);
  if (!ofAddress.isSteady(loop.poll, false) || ofAddress.hasMetPoll) return false;
  const ofBranches = new Origins(graph, loop);
  const branches = [...loop.nodes].filter(({ facts }) => facts.traits.branchesOnCondition);
  return branches.every((branch) => ofBranches.isSteady(branch, true)) && ofBranches.hasMetPoll;
}

export function pollingLoopsOf(accesses: Accesses): PollingLoop[] {
  const { graph, invalidates, writeBacks } = accesses;
  const isAccess = (node: Node): boolean =>
    node.facts.events.length > 0 && !invalidates.has(node) && !writeBacks.has(node);
  return [...latchesOf(graph)].flatMap(([header, latches]) => {
    const nodes = nodesOfLoop(graph, header, latches);
    const [poll, ...others] = nodes.filter(isAccess);
    if (!poll || others.length > 0 || !readsMemory(poll) || nodes.some(hidesState)) return [];
    const loop = { poll, nodes: new Set(nodes) };
    return onlyPolls(graph, loop) && accesses.isSurelyGlobal(poll) ? [loop] : [];
  });
}
