import type { Instruction } from "../../../instruction.js";
import { M0 } from "../../../registers.js";
import { constant, type Expr, laneId, OPS, vectorAt } from "../../expr.js";
import { constantValue, lowMask, not, testBit } from "../../logic.js";
import type { LoweringContext, Operation } from "../../operation.js";
import { firstActiveLane } from "../../sources.js";
import { B16, B32, type DataType } from "../data-types.js";
import { type Lowering, laneWise, special, valu } from "../definition.js";
import { lowerWithOffsets, type Offsets } from "../indexing.js";
import { type FetchRules, fetchAlong, laneInRow, ROW_LANES, rowStart } from "../lane-fetch.js";
import { hasBit, readElement, readSource, vgprOf } from "../read.js";
import { resultWrites, scalarResult, vectorWrite } from "../write.js";

// Instructions that move data between lanes or registers, and those that do nothing.

const { add, and, countOnes, eq, ltS, maxS, minS, or, select, shl, shrU, sub, xor } = OPS;

const NOTHING: Operation = { writes: [] };

const wordSource = (instruction: Instruction, context: LoweringContext, index: number): Expr =>
  readSource({ instruction, context }, index, B32);

function readLane(instruction: Instruction, lane: Expr): Operation {
  return { writes: scalarResult(instruction, vectorAt(vgprOf(instruction, "src0"), lane)) };
}

/** How many of the 32 lanes from `firstLane` have their bit of `mask` set and come before this lane. */
function countEarlierLanes(mask: Expr, firstLane: number, { waveSize }: LoweringContext): Expr {
  if (firstLane >= waveSize) return constant(0);
  const earlier = firstLane === 0 ? laneId : maxS(sub(laneId, firstLane), 0);
  const mayBeAll = firstLane + 32 < waveSize;
  if (constantValue(mask) === -1) return mayBeAll ? minS(earlier, 32) : earlier;
  return countOnes(and(mask, or(lowMask(earlier), mayBeAll ? ltS(31, earlier) : 0)));
}

type Selector = (instruction: Instruction, context: LoweringContext) => Expr;

/** Two scalar sources hold four bits for each lane of a row. */
const selectorFromScalars: Selector = (instruction, context) => {
  const selectors = select(
    testBit(laneId, 3),
    wordSource(instruction, context, 2),
    wordSource(instruction, context, 1),
  );
  return shrU(selectors, shl(laneInRow, 2));
};

const selectorFromVgpr: Selector = (instruction, context) => wordSource(instruction, context, 1);

/** Each lane takes a chosen lane of its own row, or of the other row of its pair. op_sel holds `fi` and `bound_ctrl`. */
function permuteRows(selector: Selector, rowFlip: number): Lowering {
  return (instruction, context) => {
    const { modifiers } = instruction;
    const lane = or(xor(rowStart, rowFlip), and(selector(instruction, context), ROW_LANES - 1));
    const rules = { fetchesInactive: hasBit(modifiers.op_sel, 0), readsZero: hasBit(modifiers.op_sel, 1) };
    const { read, when } = fetchAlong({ lane }, rules, context);
    return { writes: [vectorWrite(vgprOf(instruction, "dst"), { value: read(vgprOf(instruction, "src0")) }, when)] };
  };
}

/** Swaps the odd groups of lanes of the destination with the even groups of the source. */
function swapGroups(groupLanes: number): Lowering {
  return (instruction, context) => {
    const { modifiers } = instruction;
    const [first, second] = [vgprOf(instruction, "dst"), vgprOf(instruction, "src0")];
    const rules: FetchRules = { fetchesInactive: Boolean(modifiers.fi), readsZero: Boolean(modifiers.bound_ctrl) };
    const { read, when } = fetchAlong({ lane: xor(laneId, groupLanes) }, rules, context);
    const isEven = eq(and(laneId, groupLanes), 0);
    return {
      writes: [
        vectorWrite(first, { value: read(second) }, and(when, not(isEven))),
        vectorWrite(second, { value: read(first) }, and(when, isEven)),
      ],
    };
  };
}

const move = (type: DataType<Expr>): Lowering => laneWise(type, [type], (a) => a);

function swap(type: DataType<Expr>): Lowering {
  const lowerMove = move(type);
  return (instruction, context) => {
    const { dst, src0 } = instruction.operands;
    const reversed = { ...instruction, operands: { dst: src0, src0: dst } };
    return { writes: [...lowerMove(instruction, context).writes, ...lowerMove(reversed, context).writes] };
  };
}

function relative(lower: Lowering, offsets: (m0: number) => Offsets): Lowering {
  return (instruction, context) => lowerWithOffsets(lower, instruction, context, offsets(context.assume(M0, -1)));
}

const separateOffsets = (m0: number): Offsets => ({ src0: m0 & 0x3ff, dst: (m0 >> 16) & 0x3ff });

export const LANES = [
  special(["v_nop", "v_pipeflush", "v_clrexcp"], () => NOTHING),

  special("v_readlane_b32", (instruction, context) => readLane(instruction, wordSource(instruction, context, 1))),
  special("v_readfirstlane_b32", (instruction, context) => readLane(instruction, firstActiveLane(context))),
  special("v_writelane_b32", (instruction, context) => {
    const value = wordSource(instruction, context, 0);
    const when = eq(laneId, and(wordSource(instruction, context, 1), context.waveSize - 1));
    return { writes: [{ ...vectorWrite(vgprOf(instruction, "dst"), { value }, when), ignoresExec: true }] };
  }),
  valu("v_mbcnt_lo_u32_b32", B32, [B32, B32], (mask, count, context) =>
    add(countEarlierLanes(mask, 0, context), count),
  ),
  valu("v_mbcnt_hi_u32_b32", B32, [B32, B32], (mask, count, context) =>
    add(countEarlierLanes(mask, 32, context), count),
  ),

  special("v_permlane16_b32", permuteRows(selectorFromScalars, 0)),
  special("v_permlanex16_b32", permuteRows(selectorFromScalars, ROW_LANES)),
  special("v_permlane16_var_b32", permuteRows(selectorFromVgpr, 0)),
  special("v_permlanex16_var_b32", permuteRows(selectorFromVgpr, ROW_LANES)),
  special("v_permlane16_swap_b32", swapGroups(16)),
  special("v_permlane32_swap_b32", swapGroups(32)),
  special("v_permlane64_b32", (instruction, { waveSize }) => {
    if (waveSize === 32) return NOTHING;
    const value = vectorAt(vgprOf(instruction, "src0"), xor(laneId, 32));
    return { writes: [vectorWrite(vgprOf(instruction, "dst"), { value })] };
  }),

  special("v_swap_b16", swap(B16)),
  special("v_swap_b32", swap(B32)),
  // Unlike other packed forms, each dword comes from a source of its own, and op_sel alone chooses it.
  special("v_pk_mov_b32", (instruction, context) => {
    const site = { instruction, context };
    return { writes: resultWrites(site, [readElement(site, 0, B32, "low"), readElement(site, 1, B32, "low")], 64) };
  }),

  special(
    "v_movrels_b32",
    relative(move(B32), (m0) => ({ src0: m0 })),
  ),
  special(
    "v_movreld_b32",
    relative(move(B32), (m0) => ({ dst: m0 })),
  ),
  special(
    "v_movrelsd_b32",
    relative(move(B32), (m0) => ({ src0: m0, dst: m0 })),
  ),
  special("v_movrelsd_2_b32", relative(move(B32), separateOffsets)),
  special("v_swaprel_b32", relative(swap(B32), separateOffsets)),
];
