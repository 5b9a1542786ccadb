// What a function does to EXEC and to the lanes that are off, seen by running it in thought with only some lanes on.

import { isDeepStrictEqual } from "node:util";
import { EXEC, registersIn } from "../../../isa/registers.js";
import { CHANGED_EXEC, changedInactiveLanes, mayLoseInactiveLanes } from "../../../isa/rules/call-abi.js";
import type { Node } from "../../dataflow/graph.js";
import type { KnownValues } from "../../dataflow/known-values.js";
import { type Writer, writersIn } from "../../dataflow/writers.js";
import { type Fault, relatedAs, siteOf } from "../fault.js";
import { canReach } from "../waves/paths.js";
import { PROBE_LANES } from "../waves/waves.js";

const ENTRY_MASK = (1 << PROBE_LANES) - 1;
const wordsOfExec = ({ graph }: KnownValues): number[] => (graph.mode.waveSize === 64 ? [0, 1] : [0]);
const atEntry = (word: number): number => (word === 0 ? ENTRY_MASK : 0);

export function execFault(probe: KnownValues, exit: Node): Fault | undefined {
  const { graph } = probe;
  for (const word of wordsOfExec(probe)) {
    const writers = writersIn(graph).reaching(exit, "scalar", EXEC + word);
    function changes(writer: Writer): boolean {
      const left = probe.leftBy(writer, "scalar", EXEC + word);
      // A comparison, or an instruction that saves EXEC, opens a region and never closes one.
      const differs = left === undefined ? writer?.facts.traits.writesExec : left !== atEntry(word);
      return writer !== undefined && differs === true && canReach(probe, writer);
    }
    const writer = writers.find(changes);
    if (!writer) continue;
    return {
      ...CHANGED_EXEC,
      at: siteOf(graph, exit),
      related: relatedAs("write", graph, writer),
      certain: writers.every(changes),
    };
  }
  return undefined;
}

function reachesInactiveLanes(probe: KnownValues, node: Node): boolean {
  const known = probe.before(node);
  const isBeyond = (word: number): boolean => ((known.scalar(EXEC + word) ?? 0) & ~atEntry(word)) !== 0;
  return node.facts.traits.writesOneLane || (node.machine.flow === undefined && wordsOfExec(probe).some(isBeyond));
}

function keepsToEntryLanes(probe: KnownValues, node: Node): boolean {
  const known = probe.before(node);
  return (
    !node.facts.traits.writesOneLane && wordsOfExec(probe).every((word) => known.scalar(EXEC + word) === atEntry(word))
  );
}

/** Whether it may bring back what was put aside: in memory, in another vector register, or in an SGPR from a lane. */
function mayRestore({ graph }: KnownValues, node: Node): boolean {
  const { events, traits, instruction } = node.facts;
  const { src0 } = instruction.operands;
  if (!traits.writesOneLane)
    return events.length > 0 || traits.mayRestore || (traits.copies && src0?.kind === "vector");
  const sources = src0?.kind === "scalar" ? writersIn(graph).reaching(node, "scalar", src0.register) : [];
  return sources.some((source) => source?.facts.traits.readsOneLane);
}

/** A write to inactive lanes of a register that reaches an exit with nothing to undo it. */
function lastingWrite(probe: KnownValues, exit: Node, register: number): Node | undefined {
  const writersBefore = (node: Node): readonly Writer[] => writersIn(probe.graph).reaching(node, "vector", register);
  const writers = new Set(writersBefore(exit));
  for (const writer of writers) {
    if (!writer) continue;
    if (mayRestore(probe, writer) && !keepsToEntryLanes(probe, writer)) continue;
    if (reachesInactiveLanes(probe, writer)) return writer;
    for (const earlier of writersBefore(writer)) writers.add(earlier);
  }
  return undefined;
}

/** A compiler reads a spilled SGPR back from its lane. Any other `v_writelane` of its making, the source asked for. */
function isAskedFor({ graph }: KnownValues, { facts }: Node): boolean {
  const { dst, src1 } = facts.instruction.operands;
  const readsBack = ({ facts: { traits, instruction } }: Node): boolean =>
    traits.readsOneLane && isDeepStrictEqual([instruction.operands.src0, instruction.operands.src1], [dst, src1]);
  return facts.traits.writesOneLane && !graph.nodes.some(readsBack);
}

/** The VGPRs whose inactive lanes the function writes. */
export function writtenBeyondExec(probe: KnownValues, isCompiled: boolean): number[] {
  const { nodes } = probe.graph;
  // Whole-quad mode is there to compute in lanes that are off.
  if (isCompiled && nodes.some(({ facts }) => facts.traits.widensToQuads)) return [];
  const registers = new Set<number>();
  for (const node of nodes) {
    const written = node.facts.writes.filter(({ file }) => file === "vector");
    if (written.length === 0 || !reachesInactiveLanes(probe, node)) continue;
    if (registers.has(written[0].register) && node.facts.traits.writesOneLane) continue;
    if (isCompiled && isAskedFor(probe, node)) continue;
    for (const register of written.flatMap(registersIn)) registers.add(register);
  }
  return [...registers].filter((each) => !mayLoseInactiveLanes(each));
}

export function inactiveLanesFault(probe: KnownValues, exit: Node, registers: readonly number[]): Fault | undefined {
  const { graph } = probe;
  for (const register of registers) {
    const writer = lastingWrite(probe, exit, register);
    if (!writer) continue;
    const related = relatedAs("write", graph, writer);
    // `v_writelane` does no harm if its lane is on.
    const certain = writer.block === exit.block && !writer.facts.traits.writesOneLane;
    return { ...changedInactiveLanes(register), at: siteOf(graph, exit), related, certain };
  }
  return undefined;
}
