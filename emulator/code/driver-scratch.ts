// Where scratch is behind a buffer descriptor, a PAL shader loads that from its driver's table. The table's address has
// its low word in an SGPR that LLVM also gives to the first argument, so no launch could set it up. The load is
// recognised instead, and gives the descriptor of the wave's own scratch.

import type { Instruction, Operand } from "../../isa/instruction.js";
import { constant, scalar } from "../../isa/semantics/expr.js";
import { type Operation, WAVE_SCRATCH_BASE, type Write } from "../../isa/semantics/operation.js";
import { traitsOf } from "../../isa/semantics/traits/index.js";
import type { KernelCode } from "./kernel-code.js";
import { scratchDescriptor } from "./scratch-descriptor.js";

/** The SGPRs in which a stage may get the table's low word. */
const TABLE_SGPRS = [0, 8];
/** Those of the descriptors for graphics and for compute. */
const DESCRIPTOR_OFFSETS = [0, 16];
const LONGEST_PROLOGUE = 512;

const sgprOf = (operand: Operand | undefined): number | undefined =>
  operand?.kind === "scalar" ? operand.register : undefined;

/** Whether the code before `address` has made a pair of the table's low word, and a high word that is not an argument. */
function pointsToTable({ kernel, locator }: KernelCode, address: number, pair: number): boolean {
  let [hasLow, hasHigh] = [false, false];
  for (let at = kernel.entry; at < address; ) {
    const instruction = locator.instructionAt(at);
    if (!instruction) return false;
    const { readsProgramCounter, copies, setsShortConstant } = traitsOf(instruction);
    const { dst, src0 } = instruction.operands;
    if (sgprOf(dst) === pair) {
      hasHigh ||= readsProgramCounter;
      hasLow = copies && TABLE_SGPRS.includes(sgprOf(src0) ?? -1);
    } else if (sgprOf(dst) === pair + 1) {
      hasHigh = setsShortConstant || (copies && src0?.kind !== "scalar");
    }
    at += instruction.size;
  }
  return hasLow && hasHigh;
}

/** The first SGPR that an instruction fills with the descriptor, or with the address at its start. */
function descriptorLoadedBy(code: KernelCode, address: number, { format, operands, modifiers }: Instruction) {
  const pair = sgprOf(operands.base);
  const isCandidate = format === "smem" && DESCRIPTOR_OFFSETS.includes(modifiers.offset ?? 0);
  // LLVM loads it over the table's address.
  return isCandidate && pair !== undefined && pair === sgprOf(operands.dst) && pointsToTable(code, address, pair)
    ? pair
    : undefined;
}

export function withDriverScratch(
  code: KernelCode,
  address: number,
  instruction: Instruction,
  operation: Operation,
): Operation {
  const { kernel, target } = code;
  if (!kernel.shader || target.scratch !== "buffer" || code.code.abi !== "pal") return operation;
  const isInPrologue = address >= kernel.entry && address < kernel.entry + LONGEST_PROLOGUE;
  const first = isInPrologue ? descriptorLoadedBy(code, address, instruction) : undefined;
  if (first === undefined) return operation;
  const words = [scalar(WAVE_SCRATCH_BASE), ...scratchDescriptor(code).slice(1).map(constant)];
  const loaded = ({ register }: Write): Write => ({ kind: "scalar", register, value: words[register - first] });
  return operation.writes.length <= words.length ? { writes: operation.writes.map(loaded) } : operation;
}
