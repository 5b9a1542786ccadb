import type { Instruction } from "../../instruction.js";
import { constant, type Expr, laneId, OPS, type Value, vector, vectorAt } from "../expr.js";
import { reverseBits } from "../logic.js";
import { registerOf } from "../operands.js";
import type { LoweringContext } from "../operation.js";
import { isActive } from "../vector/lane-fetch.js";
import { immediateOffset, sequence } from "./addressing.js";

// DS instructions that move data between lanes and touch no LDS. An inactive lane supplies zero.

const { add, and, countOnes, eq, or, select, shl, shrU, xor } = OPS;

type Exchange = (instruction: Instruction, context: LoweringContext) => Expr;

const fromActiveLane = (register: number, lane: Expr, context: LoweringContext): Expr =>
  and(isActive(lane, context), vectorAt(register, lane));

/** The lane with that number among the same 32 as `own`. */
function inSameHalf(lane: Expr, own: Value, { waveSize }: LoweringContext): Expr {
  return waveSize === 64 ? select(31, lane, own) : and(lane, 31);
}

/** The lane that the byte address of lane `own` names. A wave64 on gfx10 and gfx11 permutes each half by itself. */
function addressedLane(address: Expr, own: Value, instruction: Instruction, context: LoweringContext): Expr {
  const lane = shrU(add(address, immediateOffset(instruction)), 2);
  return context.target.permutesWithinHalves ? inSameHalf(lane, own, context) : and(lane, context.waveSize - 1);
}

const gatheredLane: Exchange = (instruction, context) =>
  addressedLane(vector(registerOf(instruction, "address")), laneId, instruction, context);

/** Each lane sends its data to the lane that it names. Of several senders, the highest wins. */
const scatter: Exchange = (instruction, context) => {
  const [address, data] = [registerOf(instruction, "address"), registerOf(instruction, "data0")];
  return sequence(context.waveSize, (sender) => sender).reduce((received, sender) => {
    const receiver = addressedLane(vectorAt(address, sender), sender, instruction, context);
    return select(and(isActive(sender, context), eq(receiver, laneId)), vectorAt(data, sender), received);
  }, constant(0));
};

const FFT_MODE = 0xe000;
const ROTATE_MODE = 0xc000;
const QUAD_MODE = 0x8000;
const ROTATE_RIGHT = 0x400;

/** Only the low five bits of the result count. */
function swizzledLane(pattern: number): Expr {
  const [first, second, third] = [0, 5, 10].map((offset) => (pattern >> offset) & 31);
  if (pattern >= FFT_MODE) return or(shrU(shrU(reverseBits(laneId), 27), countOnes(first)), and(laneId, first));
  if (pattern >= ROTATE_MODE) return select(first, laneId, add(laneId, pattern & ROTATE_RIGHT ? -second : second));
  if (pattern >= QUAD_MODE) return select(3, shrU(pattern, shl(and(laneId, 3), 1)), laneId);
  return xor(or(and(laneId, first), second), third);
}

const swizzle: Exchange = (instruction, context) => {
  const lane = inSameHalf(swizzledLane(immediateOffset(instruction)), laneId, context);
  return fromActiveLane(registerOf(instruction, "address"), lane, context);
};

/** The value that each gives a lane, by what follows `ds_` in the mnemonic. */
export const LANE_EXCHANGES: ReadonlyMap<string, Exchange> = new Map<string, Exchange>([
  ["swizzle_b32", swizzle],
  ["permute_b32", scatter],
  [
    "bpermute_b32",
    (instruction, context) =>
      fromActiveLane(registerOf(instruction, "data0"), gatheredLane(instruction, context), context),
  ],
  [
    "bpermute_fi_b32",
    (instruction, context) => vectorAt(registerOf(instruction, "data0"), gatheredLane(instruction, context)),
  ],
]);
