import { M0, MODE, TTMP0 } from "../../registers.js";
import { constant, type Expr, OPS, scalar } from "../expr.js";
import { registerOf, scalarWrites } from "../operands.js";
import { pickedByM0 } from "../register-index.js";
import { INDEX_MODE_ENABLED } from "../vector/indexing.js";
import { type Definition, type Inputs, type Outcome, salu, writeBits } from "./meaning.js";

// Registers that M0 picks: SGPRs by `s_movrel*`, and VGPRs by gfx9's index mode.

const { or, shl, and } = OPS;

const INDEX_IN_M0 = 0xff;

/** An indexed source that is out of range reads s0, and such a destination is not written. */
function moveRelative(inputs: Inputs, dwords: number, sourceIndex: number, targetIndex: number): Outcome {
  const source = registerOf(inputs.instruction, "src0") + sourceIndex;
  const first = sourceIndex > 0 && source + dwords > TTMP0 ? 0 : source;
  return moveTo(
    inputs,
    targetIndex,
    Array.from({ length: dwords }, (_, index) => scalar(first + index)),
  );
}

function moveTo({ instruction, context }: Inputs, index: number, words: readonly Expr[]): Outcome {
  const first = registerOf(instruction, "dst") + index;
  if (index > 0 && first + words.length > TTMP0) return {};
  return { writes: pickedByM0(scalarWrites(first, words), INDEX_IN_M0, context) };
}

const wholeIndex = ({ context }: Inputs): number => context.assume(M0, -1) >>> 0;
const moveToIndexed = (inputs: Inputs, words: readonly Expr[]): Outcome => moveTo(inputs, wholeIndex(inputs), words);

function moveWithTwoIndices(inputs: Inputs): Outcome {
  const indices = inputs.context.assume(M0, 0x03ff03ff);
  return moveRelative(inputs, 1, indices & 0xffff, indices >>> 16);
}

/** Which of src0, src1, src2 and dst are indexed. */
const OPERANDS_IN_M0 = 0xf000;

const indexedOperands = ({ immediate }: Inputs): Expr => shl(immediate, 12);

export const INDEXING: readonly Definition[] = [
  salu("s_movrels_b32", (inputs) => moveRelative(inputs, 1, wholeIndex(inputs), 0)),
  salu("s_movrels_b64", (inputs) => moveRelative(inputs, 2, wholeIndex(inputs), 0)),
  salu("s_movreld_b32", (inputs) => moveToIndexed(inputs, [inputs.a])),
  salu("s_movreld_b64", (inputs) => moveToIndexed(inputs, [inputs.a64.low, inputs.a64.high])),
  salu("s_movrelsd_2_b32", moveWithTwoIndices),

  salu("s_set_gpr_idx_on", (inputs) => ({
    writes: [
      writeBits(MODE, INDEX_MODE_ENABLED, constant(-1)),
      writeBits(M0, INDEX_IN_M0 | OPERANDS_IN_M0, or(and(inputs.a, INDEX_IN_M0), indexedOperands(inputs))),
    ],
  })),
  salu("s_set_gpr_idx_off", () => ({ writes: [writeBits(MODE, INDEX_MODE_ENABLED, constant(0))] })),
  salu("s_set_gpr_idx_idx", ({ a }) => ({ writes: [writeBits(M0, INDEX_IN_M0, a)] })),
  salu("s_set_gpr_idx_mode", (inputs) => ({ writes: [writeBits(M0, OPERANDS_IN_M0, indexedOperands(inputs))] })),
];
