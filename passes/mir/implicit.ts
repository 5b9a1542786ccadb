import type { Instruction } from "../../isa/instruction.js";
import { registerUse, type WaveMode } from "../../isa/register-use.js";
import { EXEC, NULL_REGISTER, type RegisterRange, VCC } from "../../isa/registers.js";
import type { ImplicitRegister } from "../ir/instruction.js";
import type { MirInstruction, MirRegister } from "../ir/mir.js";
import { registerOperands } from "./operands.js";

const holds = (outer: RegisterRange, { file, register, count }: RegisterRange): boolean =>
  outer.file === file && outer.register <= register && register + count <= outer.register + outer.count;

/** MIR names all of VCC and EXEC in implicit operands, though a wave32 uses only their low halves. */
function implicitRegister(
  { file, register, count, isDefinition, flags }: MirRegister,
  mode: WaveMode,
): ImplicitRegister {
  const isMask = file === "scalar" && (register === VCC || register === EXEC);
  const narrowed = isMask ? Math.min(count, mode.waveSize / 32) : count;
  return { file, register, count: narrowed, isWritten: isDefinition, isUndefined: flags.includes("undef") };
}

/** An encoding does not hold the size of a mask that was written for wave64, say, or a source that an export leaves out. */
function isEncodedBy(real: Instruction, mode: WaveMode): (operand: MirRegister) => boolean {
  const { reads, writes } = registerUse(real, mode);
  const named = [...writes, ...reads];
  return (operand) =>
    (operand.file === "scalar" && operand.register === NULL_REGISTER) ||
    (!operand.isDefinition && operand.flags.includes("undef")) ||
    (operand.isDefinition ? writes : named).some((range) => holds(range, operand));
}

/** The implicit operands, and the explicit ones that `real` does not name in full. */
export function implicitRegistersOf(
  mir: MirInstruction,
  real: Instruction | undefined,
  mode: WaveMode,
): ImplicitRegister[] {
  const isEncoded = real && isEncodedBy(real, mode);
  return registerOperands(mir)
    .filter((operand) => operand.isImplicit || !isEncoded?.(operand))
    .map((operand) => implicitRegister(operand, mode));
}
