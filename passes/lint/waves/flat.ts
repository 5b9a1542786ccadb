// The memories that a flat access can address. The upper word of the address picks one.

import type { Operand } from "../../../isa/instruction.js";
import { registersIn } from "../../../isa/registers.js";
import { PRIVATE_APERTURE, SHARED_APERTURE } from "../../../isa/semantics/operation.js";
import type { FlowGraph, Node } from "../../dataflow/graph.js";
import { MOST_WRITERS, writersIn } from "../../dataflow/writers.js";
import { activeLanes } from "./lanes.js";
import { fullWavesOf } from "./waves.js";

type FlatMemory = "global" | "lds" | "scratch";

const ANY: readonly FlatMemory[] = ["global", "lds", "scratch"];
const LONGEST_DERIVATION = 64;

const memoryAt = (upperWord: number): FlatMemory =>
  upperWord === SHARED_APERTURE ? "lds" : upperWord === PRIVATE_APERTURE ? "scratch" : "global";

const isSpecial = (operand: Operand | undefined): boolean => operand?.kind === "special";

/** Whether a VGPR is computed from scalar loads, constants and what a kernel starts with. No aperture comes from those. */
function comesFromArguments(graph: FlowGraph, access: Node, register: number): boolean {
  if (graph.fn.kind !== "kernel") return false;
  const writers = writersIn(graph);
  const sources = new Set(writers.reaching(access, "vector", register));
  if (sources.has(undefined)) return false;
  for (const source of sources) {
    if (!source) continue;
    const { instruction, events, traits, reads } = source.facts;
    if (instruction.format === "smem") continue;
    const isOpaque =
      events.length > 0 ||
      traits.calls ||
      traits.dealsWithOutside ||
      Object.values(instruction.operands).some(isSpecial);
    if (isOpaque || sources.size > LONGEST_DERIVATION) return false;
    // Masks and carries, which have no role, hold no address.
    for (const range of reads.filter(({ role }) => role !== undefined)) {
      const earlier = registersIn(range).flatMap((each) => writers.reaching(source, range.file, each));
      if (earlier.length > MOST_WRITERS) return false;
      for (const writer of earlier) sources.add(writer);
    }
  }
  return true;
}

export function memoriesOfFlat(graph: FlowGraph, access: Node): readonly FlatMemory[] {
  const { address } = access.facts.instruction.operands;
  if (address?.kind !== "vector") return ANY;
  const upper = address.register + 1;
  if (comesFromArguments(graph, access, upper)) return ["global"];
  const memories = new Set<FlatMemory>();
  for (const wave of fullWavesOf(graph)) {
    const active = activeLanes(wave, access);
    for (let lane = 0; lane < graph.mode.waveSize; lane++) {
      if (((active >> BigInt(lane)) & 1n) === 0n) continue;
      const word = wave.before(access).vector(upper, lane);
      if (word === undefined) return ANY;
      memories.add(memoryAt(word));
    }
  }
  return [...memories];
}
