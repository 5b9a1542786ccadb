// A function stores a byte, a callee or a dynamic allocation overwrites it, and the function reads it again. Only bytes
// at or above the stack pointer of a call or an allocation are at risk, and correct code seldom reads any of those.

import {
  allocatesStack,
  clobbersWithinFrame,
  type FrameRole,
  frameRoleOf,
  overlappedFrame,
  wantsClobbered,
} from "../../../isa/rules/stack.js";
import type { FlowGraph, Node } from "../../dataflow/graph.js";
import { type Analysis, solve } from "../../dataflow/solve.js";
import { makesCalls } from "../../ir/module.js";
import { remembered } from "../../remembered.js";
import type { CallGraph, CallSite } from "../call-graph.js";
import { type Check, type Fault, relatedAs, siteOf } from "../fault.js";
import { canReach } from "../waves/paths.js";
import type { Extent, Frame, ScratchAccess } from "./frames.js";
import { type Span, spanOf, stackReachOf } from "./reach.js";

/** The function's last store to a byte, and what has overwritten it since. */
interface Stored {
  readonly store: Node;
  readonly clobbering?: CallSite & { readonly by: "call" | "allocation" };
}

type Bytes = ReadonlyMap<number, Stored>;

interface Overlap extends Required<Stored> {
  readonly load: Node;
  readonly offset: number;
}

/** None unless all lanes have one address. */
const bytesIn = (extent: Extent | undefined): number[] =>
  extent && extent.lowest === extent.highest
    ? Array.from({ length: extent.bytes }, (_, byte) => extent.lowest + byte)
    : [];

const hasDynamicStack = ({ fn }: FlowGraph): boolean => fn.kernel?.descriptor.usesDynamicStack === true;
const anyHasDynamicStack = remembered(({ graphs }: CallGraph) => graphs.some(hasDynamicStack));
const mayHaveDynamicStack = (graph: FlowGraph, calls: CallGraph): boolean =>
  graph.fn.kernel ? hasDynamicStack(graph) : anyHasDynamicStack(calls);

function allocationsStartOf({ graph, stackPointerAt }: Frame, calls: CallGraph): number {
  const allocates = ({ facts }: Node): boolean => allocatesStack(facts, graph.fn.kind !== "callable");
  const allocations = mayHaveDynamicStack(graph, calls) ? graph.nodes.filter(allocates) : [];
  return Math.min(...allocations.flatMap((node) => stackPointerAt(node) ?? []));
}

class Overlaps implements Analysis<Bytes, Overlap> {
  readonly entry: Bytes = new Map();
  readonly #accesses: ReadonlyMap<Node, ScratchAccess>;
  readonly #roleOf: (node: Node) => FrameRole;

  constructor(
    private readonly frame: Frame,
    private readonly calls: CallGraph,
    private readonly allocationsStart: number,
    /** The bytes at risk that the function reads. */
    private readonly watched: ReadonlySet<number>,
  ) {
    this.#accesses = new Map(frame.accesses.map((access) => [access.node, access]));
    const isInCallee = frame.graph.fn.kind === "callable";
    const hasFramePointer = frame.accesses.some(
      ({ node }) => frameRoleOf(node.facts.instruction, true, false).isSurelyLocal,
    );
    const isAtFrame = isInCallee && !hasFramePointer && !Number.isFinite(allocationsStart);
    this.#roleOf = ({ facts }) => frameRoleOf(facts.instruction, isInCallee, isAtFrame);
  }

  join(a: Bytes, b: Bytes): Bytes {
    const added = [...b].filter(([byte, { clobbering }]) => !a.has(byte) || (clobbering && !a.get(byte)?.clobbering));
    return added.length === 0 ? a : new Map([...a, ...added]);
  }

  transfer(nodes: readonly Node[], before: Bytes, notes: Overlap[]): Bytes {
    const bytes = new Map(before);
    for (const node of nodes) {
      const access = this.#accesses.get(node);
      if (node.machine.flow?.kind === "call") this.#call(node, bytes);
      else if (access?.stores) this.#store(access, bytes);
      else if (access) notes.push(...this.#load(access, bytes));
    }
    return bytes;
  }

  #call(call: Node, bytes: Map<number, Stored>): void {
    const { callee, stackPointer } = this.frame.calls.find(({ node }) => node === call) ?? {};
    if (!callee || stackPointer === undefined || bytes.size === 0) return;
    const live = [...bytes.keys()];
    const meetsLive = ({ start, end }: Span): boolean => live.some((byte) => start <= byte && byte < end);
    for (const { graph, node, stores, extent } of stackReachOf(this.calls).find(callee, stackPointer, meetsLive)) {
      for (const byte of stores ? bytesIn(extent) : []) {
        const old = bytes.get(byte);
        if (old && !old.clobbering) bytes.set(byte, { store: old.store, clobbering: { graph, node, by: "call" } });
      }
    }
  }

  #store({ node, extent }: ScratchAccess, bytes: Map<number, Stored>): void {
    const written = bytesIn(extent);
    // A store to an unknown place may have filled a clobbered byte anew.
    if (written.length === 0) for (const [byte, { clobbering }] of bytes) if (clobbering) bytes.delete(byte);
    for (const byte of written.filter((each) => this.watched.has(each))) {
      const old = bytes.get(byte);
      const clobbers =
        old && byte >= this.allocationsStart && clobbersWithinFrame(this.#roleOf(node), this.#roleOf(old.store));
      const clobbering = { graph: this.frame.graph, node, by: "allocation" } as const;
      bytes.set(byte, clobbers ? { store: old.store, clobbering } : { store: node });
    }
  }

  #load({ node: load, extent }: ScratchAccess, bytes: Bytes): Overlap[] {
    return bytesIn(extent).flatMap((offset) => {
      const { store, clobbering } = bytes.get(offset) ?? {};
      if (!store || !clobbering) return [];
      const isWanted = clobbering.by === "call" || wantsClobbered(this.#roleOf(load), this.#roleOf(store));
      return isWanted ? { store, clobbering, load, offset } : [];
    });
  }
}

function run(graph: FlowGraph, calls: CallGraph): Fault[] {
  if (!makesCalls(graph.fn) && !mayHaveDynamicStack(graph, calls)) return [];
  const reach = stackReachOf(calls);
  const frame = reach.frameOf(graph);
  const allocationsStart = allocationsStartOf(frame, calls);
  const floor = frame.calls.reduce((lowest, { node, callee, stackPointer }) => {
    const returns = node.machine.flow?.kind === "call";
    return returns && callee && stackPointer !== undefined
      ? Math.min(lowest, stackPointer + reach.spanUnder(callee).start)
      : lowest;
  }, allocationsStart);
  const loads = frame.accesses.filter(({ stores, extent }) => !stores && extent && spanOf(extent).end > floor);
  if (loads.length === 0) return [];

  const watched = new Set(loads.flatMap(({ extent }) => bytesIn(extent)));
  const overlaps = solve(graph, new Overlaps(frame, calls, allocationsStart, watched));
  const first = overlaps.find(({ store, load }) => canReach(frame.wave, store) && canReach(frame.wave, load));
  if (!first) return [];
  const { store, clobbering, load, offset } = first;
  return [
    {
      ...overlappedFrame(
        clobbering.by,
        graph.fn.kind !== "callable" ? `${offset}` : `${offset} from the s32 that ${graph.fn.name} was given`,
      ),
      at: siteOf(clobbering.graph, clobbering.node),
      related: [...relatedAs("store", graph, store), ...relatedAs("load", graph, load)],
      certain: store.block === load.block,
    },
  ];
}

export const STACK_OVERLAP: Check = { rules: ["stack-overlap"], run };
