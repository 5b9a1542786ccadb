import type { RegisterRange } from "../../isa/registers.js";
import type { MachineInstruction } from "../ir/instruction.js";
import type { MirRegister } from "../ir/mir.js";
import type { MirBuilder } from "../mir/builder.js";
import { numberAt, operandAt } from "../mir/operands.js";
import { parseInstruction } from "../mir/parse-instruction.js";
import { frameName } from "../mir/print-instruction.js";
import { isAgpr, mirName } from "../mir/registers.js";

/** One of the pseudos `SI_SPILL_*_SAVE` and `SI_SPILL_*_RESTORE`. */
export interface Spill {
  readonly isSave: boolean;
  /** It moves every lane, whatever EXEC holds. */
  readonly isWholeWave: boolean;
  readonly data: MirRegister;
  readonly slot: number;
  /** In bytes, from the start of the slot. */
  readonly offset: number;
}

const SPILL = /^SI_SPILL_(WWM_)?(S|V|A|AV)\d+_(SAVE|RESTORE)$/;

export function spillOf({ mir }: MachineInstruction): Spill | undefined {
  const [, wholeWave, bank, direction] = SPILL.exec(mir?.opcode ?? "") ?? [];
  if (!mir || !direction) return undefined;
  return {
    isSave: direction === "SAVE",
    isWholeWave: wholeWave !== undefined,
    data: operandAt(mir, 0, "register"),
    slot: operandAt(mir, 1, "frame").id,
    offset: bank === "S" ? 0 : numberAt(mir, 3),
  };
}

export function slotAccessText(isSave: boolean, slot: number, offset: number, bits: number): string {
  const place = `${frameName(slot)}${offset > 0 ? ` + ${offset}` : ""}`;
  return `(${isSave ? "store" : "load"} (s${bits}) ${isSave ? "into" : "from"} ${place}, align 4, addrspace 5)`;
}

/** A pseudo that spills or restores VGPRs or AGPRs. */
export function makeSpill(
  { isSave, slot, offset }: Pick<Spill, "isSave" | "slot" | "offset">,
  data: RegisterRange,
  builder: MirBuilder,
): MachineInstruction {
  const bits = 32 * data.count;
  const opcode = `SI_SPILL_${isAgpr(data) ? "A" : "V"}${bits}`;
  const start = isSave ? `${opcode}_SAVE ${mirName(data)},` : `${mirName(data)} = ${opcode}_RESTORE`;
  const operands = `${frameName(slot)}, $sgpr32, ${offset}, implicit $exec`;
  const { mir, memory } = parseInstruction(`${start} ${operands} :: ${slotAccessText(isSave, slot, offset, bits)}`);
  return builder.fromMir(mir, { memory });
}
