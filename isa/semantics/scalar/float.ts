import type { Instruction } from "../../instruction.js";
import { SCC } from "../../registers.js";
import { bitOfFlag } from "../logic.js";
import type { LoweringContext, Operation, Write } from "../operation.js";
import { lowerVectorAlu } from "../vector/index.js";

const HAS_FLOAT_TYPE = /_f(16|32)/;
const HIGH_HALF_CONVERSION = "s_cvt_hi_f32_f16";

/** The vector instruction with the same operands. Its sources are scalar, so its result is the same in every lane. */
function vectorTwin(instruction: Instruction): Instruction {
  const { mnemonic, operands } = instruction;
  if (mnemonic === HIGH_HALF_CONVERSION) return { ...instruction, mnemonic: "v_cvt_f32_f16", modifiers: { op_sel: 1 } };
  const dst = operands.dst ?? { kind: "scalar", register: SCC, count: 1 };
  return { ...instruction, mnemonic: mnemonic.replace("s_", "v_"), operands: { ...operands, dst } };
}

/** A compare gives SCC where its twin gives a lane mask. */
const asScalar = (write: Write): Write =>
  write.kind === "mask" ? { kind: "scalar", register: write.register, value: bitOfFlag(write.value) } : write;

/** Scalar float instructions mean what their vector twins do. */
export function lowerScalarFloat(instruction: Instruction, context: LoweringContext): Operation | undefined {
  if (!HAS_FLOAT_TYPE.test(instruction.mnemonic)) return undefined;
  const twin = lowerVectorAlu(vectorTwin(instruction), context);
  return twin && { writes: twin.writes.map(asScalar) };
}
