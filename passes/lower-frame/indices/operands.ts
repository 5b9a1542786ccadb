// Which operands an instruction can take, and edits to the one in hand.

import { badInput } from "../../../isa/errors.js";
import { M0, VCC } from "../../../isa/registers.js";
import type { MirInstruction, MirOperand } from "../../ir/mir.js";
import type { MirBuilder } from "../../mir/builder.js";
import type { OperandLayout } from "../../mir/opcode-table.js";
import { explicitOperands, immediate, registerOperands, use } from "../../mir/operands.js";
import { mirName, sgpr } from "../../mir/registers.js";
import { inlineCode } from "../../mir/source-codes.js";
import { type FrameRegister, isRegister } from "../code.js";
import type { Site } from "../site.js";

const LONG_ENCODING_BYTES = 8;
export const ANY_SGPR = use(sgpr(M0));

export const operandOf = (register: FrameRegister, ...flags: string[]): MirOperand =>
  isRegister(register) ? use(register, ...flags) : register;

export const isNumber = (operand: MirOperand, value: number): boolean =>
  operand.kind === "immediate" && operand.value === BigInt(value);

export const isSameRegister = (one: MirOperand, other: MirOperand): boolean =>
  one.kind === "register" && other.kind === "register" && mirName(one) === mirName(other);

export const isDead = (operand: MirOperand | undefined): boolean =>
  operand?.kind === "register" && operand.flags.includes("dead");

export const plus = (operand: MirOperand, amount: number): MirOperand =>
  operand.kind === "immediate" ? immediate(operand.value + BigInt(amount)) : operand;

/** Pseudos, and short carry opcodes that only gfx9 encodes, each with an opcode that takes the same sources. */
const TAKES_ALIKE: ReadonlyMap<string, string> = new Map([
  ["AV_MOV_B32_IMM_PSEUDO", "V_ACCVGPR_WRITE_B32_e64"],
  ["SI_SPILL_S32_TO_VGPR", "V_WRITELANE_B32"],
  ["V_MOV_B64_PSEUDO", "V_MOV_B32_e32"],
  ["V_SET_INACTIVE_B32", "V_CNDMASK_B32_e64"],
  ["V_ADD_CO_U32_e32", "V_ADD_U32_e32"],
  ["V_SUB_CO_U32_e32", "V_SUB_U32_e32"],
  ["V_SUBREV_CO_U32_e32", "V_SUBREV_U32_e32"],
]);

const shapeOf = (mir: MirInstruction, builder: MirBuilder) =>
  builder.opcodeOf({ ...mir, opcode: TAKES_ALIKE.get(mir.opcode) ?? mir.opcode });

export const layoutAt = (mir: MirInstruction, at: number, builder: MirBuilder): OperandLayout | undefined =>
  shapeOf(mir, builder)?.operands[at];

/** What an operand takes of the scalar bus: a name that is the same for the same register or literal. */
function busUse(operand: MirOperand, { constants }: OperandLayout): string | undefined {
  if (operand.kind === "register") return operand.file === "scalar" ? mirName(operand) : undefined;
  if (operand.kind === "text") return operand.text;
  if (!constants || (operand.kind === "immediate" && inlineCode(operand.value, constants) !== undefined)) return;
  return operand.kind === "immediate" ? String(operand.value) : JSON.stringify(operand);
}

const isLiteral = (busName: string): boolean => !busName.includes("$");

/** Whether `operand` can stand at `at`, given the other operands. */
export function isLegal(mir: MirInstruction, at: number, builder: MirBuilder, operand = mir.operands[at]): boolean {
  const shape = shapeOf(mir, builder);
  const layout = shape?.operands[at];
  if (operand.kind === "register" && operand.file === "vector") return !layout || layout.vector !== undefined;
  if (!shape || !layout) return false;
  if (!(operand.kind === "register" || operand.kind === "text" ? layout.scalar : layout.constants)) return false;
  const own = busUse(operand, layout);
  if (own === undefined) return true;
  const others = explicitOperands(mir).flatMap((other, index) => {
    const isSource = index >= shape.definitions && index !== at && index < shape.operands.length;
    return (isSource && busUse(other, shape.operands[index])) || [];
  });
  if (!/^A?V_/.test(mir.opcode)) {
    return !isLiteral(own) || others.every((each) => each === own || !isLiteral(each) || each.includes('"frame"'));
  }
  const implied = registerOperands(mir).filter(
    ({ file, register, isImplicit, isDefinition }) =>
      isImplicit && !isDefinition && file === "scalar" && (register === VCC || register === M0),
  );
  const uses = [...new Set([own, ...others, ...implied.map(mirName)])];
  const limit = builder.target.scalarSourcesPerValu;
  // The targets with a wider bus are also those whose long encodings can have a literal.
  const literalLimit = shape.size < LONG_ENCODING_BYTES || limit > 1 ? 1 : 0;
  return uses.length <= limit && uses.filter(isLiteral).length <= literalLimit;
}

export function mirOf({ subject }: Site): MirInstruction {
  if (!subject?.mir) throw badInput("only MIR can name a frame object");
  return subject.mir;
}

export function rewrite(site: Site, changes: Partial<MirInstruction>): void {
  site.subject = site.subject && site.builder.change(site.subject, mirOf(site), changes);
}

export function setOperand(site: Site, at: number, operand: MirOperand): void {
  rewrite(site, { operands: mirOf(site).operands.with(at, operand) });
}
