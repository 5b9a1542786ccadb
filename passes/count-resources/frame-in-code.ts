import type { Instruction, Operand } from "../../isa/instruction.js";
import type { WaveMode } from "../../isa/register-use.js";
import { FRAME_POINTER, STACK_POINTER } from "../../isa/registers.js";
import { traitsOf } from "../../isa/semantics/traits/index.js";
import { instructionsOf, isEntryPoint, type MachineFunction, type Resources } from "../ir/module.js";
import { stackScale } from "../lower-frame/traits.js";
import { inlineValue } from "../mir/source-codes.js";

// Assembly does not list its frames, so their sizes are read from what the code does with the stack pointer.

const isScalar = (operand: Operand | undefined, register: number): boolean =>
  operand?.kind === "scalar" && operand.register === register;

function setsOrAdds(instruction: Instruction): boolean {
  const { moves, setsShortConstant, addsScalars, addsShortConstant } = traitsOf(instruction);
  return moves || setsShortConstant || addsScalars || addsShortConstant;
}

function constantOf({ format, operands, modifiers }: Instruction): number | undefined {
  if (format === "sopk") return ((modifiers.simm16 ?? 0) << 16) >> 16;
  const source = operands.src1 ?? operands.src0;
  if (source?.kind === "literal") return source.value | 0;
  return source?.kind === "inline" ? Number(inlineValue(source.code, "f32")) : undefined;
}

/** The end of an access at a constant offset from the stack or frame pointer. */
function reachOf({ format, operands, modifiers }: Instruction): number {
  const base = format === "scratch" ? operands.base : format === "mubuf" ? operands.offset : undefined;
  const data = operands.data0 ?? operands.dst;
  const isInFrame = isScalar(base, STACK_POINTER) || isScalar(base, FRAME_POINTER);
  return isInFrame && data?.kind === "vector" ? (modifiers.offset ?? 0) + 4 * data.count : 0;
}

export function frameShownByCode(
  fn: MachineFunction,
  mode: WaveMode,
): Pick<Resources, "scratchBytes" | "hasDynamicStack"> {
  const code = instructionsOf(fn).flatMap(({ real }) => real ?? []);
  const isCalling = instructionsOf(fn).some(({ flow }) => flow?.kind === "call");
  // A kernel that makes no call may use s32 for anything.
  if (isEntryPoint(fn) && !isCalling) return { scratchBytes: 0, hasDynamicStack: false };
  const raises = code
    .filter((instruction) => setsOrAdds(instruction) && isScalar(instruction.operands.dst, STACK_POINTER))
    .map((instruction) => (constantOf(instruction) ?? 0) / stackScale(mode));
  const accesses = isEntryPoint(fn) || isCalling ? [] : code.map(reachOf);
  const scratchBytes = Math.ceil([...raises, ...accesses].reduce((most, bytes) => Math.max(most, bytes), 0));
  return { scratchBytes, hasDynamicStack: false };
}
