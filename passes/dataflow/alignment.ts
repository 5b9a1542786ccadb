// Whether the code itself suggests that a scalar load is not aligned to its size. A pointer of unknown origin is taken
// to be aligned, as a compiler may have known it to be.

import type { Operand } from "../../isa/instruction.js";
import { overlaps } from "../../isa/register-use.js";
import { isMisaligned } from "../../isa/wait-states/index.js";
import { inlineValue } from "../mir/source-codes.js";
import type { FlowGraph, Node } from "./graph.js";

const DEEPEST_SUM = 6;
/** Enough to put a dword at each place in 16 bytes. */
const INDICES = [0, 1, 2, 3];

function writerOf(graph: FlowGraph, reader: Node, register: number): Node | undefined {
  const range = { file: "scalar", register, count: 1 } as const;
  const writes = ({ facts }: Node): boolean => facts.writes.some((written) => overlaps(written, range));
  return graph.blocks[reader.block].findLast((node) => node.id < reader.id && writes(node));
}

/** A value that an SGPR can have if each pointer is 0 and each index is 1, as far as its own block shows. */
function sampleValue(graph: FlowGraph, reader: Node, register: number, depth = 0): number {
  const writer = depth < DEEPEST_SUM && writerOf(graph, reader, register);
  if (!writer) return 0;
  const { dst, src0, src1 } = writer.facts.instruction.operands;
  if (dst?.kind !== "scalar" || dst.register !== register) return 0;
  if (writer.facts.traits.shiftsScalarLeft)
    return src1?.kind === "inline" ? 1 << Number(inlineValue(src1.code, "f32")) : 0;
  if (!writer.facts.traits.addsScalars) return 0;
  const term = (source?: Operand): number =>
    source?.kind === "scalar" ? sampleValue(graph, writer, source.register, depth + 1) : 0;
  return term(src0) | term(src1);
}

export const mayBeMisaligned = (graph: FlowGraph, load: Node): boolean =>
  INDICES.some((index) =>
    isMisaligned(load.facts.instruction, (register) => index * sampleValue(graph, load, register)),
  );
