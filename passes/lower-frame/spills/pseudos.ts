import type { RegisterRange } from "../../../isa/registers.js";
import type { MachineInstruction } from "../../ir/instruction.js";
import type { MirInstruction, MirOperand, MirRegister } from "../../ir/mir.js";
import type { MirBuilder } from "../../mir/builder.js";
import { implicitDefine, implicitUse, numberAt, operandAt } from "../../mir/operands.js";
import { frameName } from "../../mir/print-instruction.js";
import { isAgpr } from "../../mir/registers.js";
import { type FrameRegister, instructionFrom, line, USES_EXEC } from "../code.js";
import type { Transfer } from "./stand-ins.js";

/** One of the pseudos `SI_SPILL_*_SAVE` and `SI_SPILL_*_RESTORE`. */
export interface Spill extends Required<Transfer> {
  readonly data: MirRegister;
  /** It moves every lane, whatever EXEC holds. */
  readonly isWholeWave: boolean;
}

const SPILL = /^SI_SPILL_(WWM_)?(S|V|A|AV)\d+_(SAVE|RESTORE)$/;
/** A flag that llc reads and ignores here. It tells that the implicit vector operands of a spill are its stand-ins. */
const HAS_STAND_INS = "nomerge";

const isImplicitVector = (operand: MirOperand): operand is MirRegister =>
  operand.kind === "register" && operand.isImplicit && operand.file === "vector";

export function spillOf({ mir, memory }: MachineInstruction): Spill | undefined {
  const [, wholeWave, bank, direction] = SPILL.exec(mir?.opcode ?? "") ?? [];
  if (!mir || !direction) return undefined;
  const data = operandAt(mir, 0, "register");
  return {
    isSave: direction === "SAVE",
    isWholeWave: wholeWave !== undefined,
    data,
    isKill: data.flags.includes("killed"),
    slot: operandAt(mir, 1, "frame").id,
    offset: bank === "S" ? 0 : numberAt(mir, 3),
    standIns: mir.flags.includes(HAS_STAND_INS) ? mir.operands.filter(isImplicitVector).slice(-data.count) : [],
    isLastUse: memory.some(({ text }) => text.includes("amdgpu-last-use")),
  };
}

/** SGPRs go in the lanes of one dword. */
export const dwordsOf = ({ data }: Spill): number => (data.file === "scalar" ? 1 : data.count);

export const touchesMemory = (spill: Spill): boolean => spill.standIns.length < dwordsOf(spill);

export function withStandIns(mir: MirInstruction, isSave: boolean, standIns: readonly RegisterRange[]): MirInstruction {
  const operands = mir.operands.filter((operand) => !isImplicitVector(operand));
  const flags = [...new Set([...mir.flags, HAS_STAND_INS])];
  return { ...mir, flags, operands: [...operands, ...standIns.map(isSave ? implicitDefine : implicitUse)] };
}

export function slotAccessText(isSave: boolean, slot: number, offset: number, bits: number): string {
  const place = `${frameName(slot)}${offset > 0 ? ` + ${offset}` : ""}${bits === 32 ? "" : ", align 4"}`;
  return `(${isSave ? "store" : "load"} (s${bits}) ${isSave ? "into" : "from"} ${place}, addrspace 5)`;
}

/** A pseudo that saves or restores one register. */
export function makeSpill(
  { isSave, slot, data }: Transfer,
  sp: FrameRegister,
  builder: MirBuilder,
): MachineInstruction {
  const isScalar = data.file === "scalar";
  const opcode = `SI_SPILL_${isScalar ? "S" : isAgpr(data) ? "A" : "V"}32`;
  const start = isSave ? line`${opcode}_SAVE killed ${data},` : line`${data} = ${opcode}_RESTORE`;
  const rest = isScalar ? `${USES_EXEC}, implicit $sgpr32` : line`${sp}, 0, ${USES_EXEC}`;
  return instructionFrom(`${start} ${frameName(slot)}, ${rest} :: ${slotAccessText(isSave, slot, 0, 32)}`, builder);
}
