import type { Instruction } from "../../instruction.js";
import { FLAT_SCRATCH, M0 } from "../../registers.js";
import { constant, type Expr, laneId, OPS, type Pair, scalar, vector } from "../expr.js";
import { add64, zeroExtend64 } from "../int64.js";
import { operandOf, optionalWord, registerOf } from "../operands.js";
import {
  type AddressParts,
  LOADED_VECTOR,
  type LoweringContext,
  type Operation,
  WAVE_SCRATCH_BASE,
} from "../operation.js";
import { sourcePair } from "../sources.js";
import { type Addressing, addOffset, DWORD, immediateOffset, isCoherent, sequence } from "./addressing.js";
import { lowerPlainAccess } from "./plain.js";
import { GLOBAL_TRANSPOSES, lowerTransposedLoad } from "./transposes.js";

// The flat, global and scratch instructions.

const { add, shl, sub } = OPS;

function inScratch(instruction: Instruction, context: LoweringContext): Addressing {
  const sum = add(optionalWord(instruction, "address", context), optionalWord(instruction, "base", context));
  const isArchitected = context.target.scratch === "architected";
  const waveOffset = isArchitected ? constant(0) : sub(scalar(FLAT_SCRATCH), scalar(WAVE_SCRATCH_BASE));
  return {
    locate: (offset) => ({
      place: { space: "scratch", offset: add(sum, immediateOffset(instruction) + offset), waveOffset },
    }),
  };
}

/** An SGPR base takes a 32-bit offset from each lane. The immediate joins the base, so that it is added only once. */
function partsOf(instruction: Instruction, context: LoweringContext, offset: number): AddressParts {
  const { base } = instruction.operands;
  const immediate = immediateOffset(instruction) + offset;
  const addsLaneId = instruction.mnemonic.includes("addtid");
  if (!base && !addsLaneId) return { base: sourcePair(operandOf(instruction, "address"), context), immediate };
  const laneOffset: Expr = addsLaneId ? shl(laneId, 2) : optionalWord(instruction, "address", context);
  const start = base ? sourcePair(base, context) : zeroExtend64(0);
  return { base: addOffset(start, immediate), offset: laneOffset, immediate: 0 };
}

const sumOf = ({ base, offset, immediate }: AddressParts): Pair =>
  offset ? add64(base, zeroExtend64(offset)) : addOffset(base, immediate);

function addressingOf(instruction: Instruction, context: LoweringContext): Addressing {
  if (instruction.format === "scratch") return inScratch(instruction, context);
  const space = instruction.format === "flat" ? "flat" : "global";
  return {
    locate(offset) {
      const parts = partsOf(instruction, context, offset);
      return { place: { space, address: sumOf(parts) }, parts };
    },
  };
}

const BLOCK_REGISTERS = 32;

/** M0 has a bit for each register of the block that is moved. The others leave gaps in memory. */
function lowerBlock(
  kind: "load" | "store",
  addressing: Addressing,
  instruction: Instruction,
  context: LoweringContext,
): Operation {
  const mask = context.assume(M0, -1);
  const moved = sequence(BLOCK_REGISTERS, (index) => index).filter((index) => (mask >>> index) & 1);
  const first = registerOf(instruction, kind === "load" ? "dst" : "data0");
  const dword = (index: number) => ({
    kind,
    ...addressing.locate(DWORD * index, DWORD),
    bytes: DWORD,
    coherent: isCoherent(instruction, kind),
  });
  if (kind === "store") {
    return { writes: [], accesses: moved.map((index) => ({ ...dword(index), data: [vector(first + index)] })) };
  }
  return {
    accesses: moved.map((index) => ({ ...dword(index), into: LOADED_VECTOR + index })),
    writes: moved.map((index) => ({ kind: "vector", register: first + index, value: vector(LOADED_VECTOR + index) })),
  };
}

export function lowerFlat(instruction: Instruction, context: LoweringContext): Operation | undefined {
  const action = instruction.mnemonic.slice(instruction.format.length + 1).replace("_addtid", "");
  const addressing = addressingOf(instruction, context);
  if (action === "load_block") return lowerBlock("load", addressing, instruction, context);
  if (action === "store_block") return lowerBlock("store", addressing, instruction, context);
  const transpose = GLOBAL_TRANSPOSES[context.waveSize].get(action);
  if (transpose) return lowerTransposedLoad(transpose, addressing, instruction);
  return lowerPlainAccess(action, addressing, instruction, context);
}
