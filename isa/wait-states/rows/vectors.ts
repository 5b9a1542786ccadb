// The wait states of gfx9 around VGPRs, outside the matrix core.

import { loadsIntoLds } from "../../counters/index.js";
import type { UsedRange } from "../../register-use.js";
import { isSameOpcode } from "../../semantics/traits/index.js";
import { type Footprint, isMemory, isMemoryOrExport, isValu } from "../footprint.js";
import { where } from "../row.js";
import { party, spaced } from "../spacing.js";
import {
  comparesToExec,
  exec,
  factors,
  inRole,
  isDpp,
  isPlainValu,
  isValuToLlvm,
  VALU_WRITES_VGPR,
  valuInputs,
  vectorReads,
  vectorUses,
  vectorWrites,
} from "./parties.js";

const firstSource = (footprint: Footprint): UsedRange[] => inRole(footprint.vectorReads, "src0");

const DPP_MOVES = party("a DPP instruction reads", isDpp, firstSource);
/** Lanes that it does not write keep the old value of the destination. */
export const DPP_USES = party("a DPP instruction uses", isDpp, vectorUses);
const LOAD_WRITES = party("a load writes", isMemory, vectorWrites);

function isWideStore({ unit, instruction: { format, operands } }: Footprint): boolean {
  return unit === "vmem" && format !== "image" && operands.data0?.kind === "vector" && operands.data0.count > 2;
}
const hasScalarOffset = ({ instruction }: Footprint): boolean => instruction.operands.offset?.kind === "scalar";

const WIDE_STORE = party("a wide store reads", isWideStore, (footprint) => inRole(footprint.vectorReads, "data0"));
const VALU_OVERWRITES = party("a VALU instruction overwrites", isValu, vectorWrites);
const storeData = (waitStates: number) =>
  spaced("store-data", WIDE_STORE, VALU_OVERWRITES, waitStates, { when: (first) => !hasScalarOffset(first) });

const SDWA_WHOLE_DWORD = 6;
const OP_SEL_DESTINATION = 0b1000;
const OP_SEL_DESTINATION_BYTE = 0b1100;

/** Whether its result moves to other bits of the register. A conversion from fp8 has no `dst_sel`. */
function writesPartOfRegister({ traits, instruction: { format, extension, modifiers } }: Footprint): boolean {
  if (extension === "sdwa") return !traits.widensFp8 && modifiers.dst_sel !== SDWA_WHOLE_DWORD;
  const selectors = traits.picksResultByte ? OP_SEL_DESTINATION_BYTE : OP_SEL_DESTINATION;
  return format === "vop3" && ((modifiers.op_sel ?? 0) & selectors) !== 0;
}

/** Whether it may keep some of its destination, which it then reads for the check bits. */
function mergesResult(footprint: Footprint): boolean {
  const { hasShortResult, picksResultByte, alwaysMergesResult } = footprint.traits;
  return hasShortResult || picksResultByte || alwaysMergesResult || writesPartOfRegister(footprint);
}

/** LLVM keeps `op_sel_hi` of the first source in the bit that elsewhere selects the high half of the result. */
const looksPartialToLlvm = ({ instruction: { format, modifiers }, matrix }: Footprint): boolean =>
  format === "vop3p" && !matrix && ((modifiers.op_sel_hi ?? 0) & 1) !== 0;

const WRITES_PART = party("a VALU instruction writes part of", writesPartOfRegister, vectorWrites);
const WRITES_FP4 = party("a conversion to fp4 writes", ({ traits }) => traits.alwaysMergesResult, vectorWrites);
const WRITES_PACKED = party("a packed instruction writes", looksPartialToLlvm, vectorWrites);
const WRITES_TRANS = party("a transcendental writes", ({ traits }) => traits.isTranscendental, vectorWrites);
const VALU_READS = party("a VALU instruction reads", isValu, vectorReads);
const VALU_TAKES = party("a VALU instruction reads", isValu, valuInputs);
const VALU_MERGES = party("a VALU instruction merges into", mergesResult, vectorWrites);
export const TOUCHES = party("this instruction uses", isValuToLlvm, vectorUses);
const DIRECT_LOAD_READS = party("a load into LDS reads", ({ instruction }) => loadsIntoLds(instruction), vectorReads);
const READS_LANE = party("a lane is read from", ({ traits }) => traits.copiesLaneToScalar, vectorReads);

const isVectorButNotMatrix = (footprint: Footprint): boolean => isMemoryOrExport(footprint) || isPlainValu(footprint);
const DOT_WRITES = party("a dot product writes", ({ traits }) => traits.isDotProduct, vectorWrites);
const DOT_MULTIPLIES = party("a dot product multiplies", ({ traits }) => traits.isDotProduct, factors);

const CMPX_WRITES = party("v_cmpx writes", comparesToExec, exec);
const SWAP_RUNS = party("a lane swap runs under", ({ traits }) => traits.permutesLanes, exec);
const SWAP_READS = party("a lane swap reads", ({ traits }) => traits.permutesLanes, vectorReads);

export const VECTOR_ROWS = [
  where("countsWaitStates", [
    spaced("dpp-source", VALU_WRITES_VGPR, DPP_MOVES, 2),
    spaced("dpp-plain-operand", VALU_WRITES_VGPR, DPP_USES, 2),
    spaced("dpp-plain-operand", LOAD_WRITES, DPP_USES, 2),
  ]),
  where(({ target }) => target.countsWaitStates && !target.overlapsValus, [storeData(1)]),
  where("overlapsValus", [
    storeData(2),
    spaced("store-data-with-soffset", WIDE_STORE, VALU_OVERWRITES, 1, { when: hasScalarOffset }),
    spaced("lane-access", VALU_WRITES_VGPR, READS_LANE, 1),
    spaced("trans-forwarding", WRITES_TRANS, VALU_TAKES, 1, { when: (_, second) => !second.traits.isTranscendental }),
    spaced("partial-write", WRITES_PART, VALU_READS, 1),
    spaced("partial-merge", WRITES_PART, VALU_MERGES, 1),
    spaced("partial-merge", WRITES_FP4, VALU_READS, 1),
    spaced("partial-merge", WRITES_FP4, VALU_MERGES, 1),
    spaced("forwarded-result", WRITES_PART, TOUCHES, 1),
    spaced("forwarded-result", WRITES_FP4, TOUCHES, 1),
    spaced("forwarded-result", WRITES_PACKED, TOUCHES, 1),
    spaced("forwarded-result", WRITES_TRANS, DIRECT_LOAD_READS, 1),
  ]),
  where("hasDotResultHazard", [
    spaced("dot-result", DOT_WRITES, party("another opcode uses", isVectorButNotMatrix, vectorUses), 3, {
      when: (first, second) => !isSameOpcode(first.instruction, second.instruction),
    }),
    spaced("dot-result", DOT_WRITES, DOT_MULTIPLIES, 3),
  ]),
  where("hasLaneSwapHazard", [
    spaced("lane-swap", CMPX_WRITES, SWAP_RUNS, 4),
    spaced("lane-swap", VALU_WRITES_VGPR, SWAP_READS, 2),
  ]),
];
