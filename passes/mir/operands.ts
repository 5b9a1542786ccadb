import { badInput } from "../../isa/errors.js";
import type { RegisterRange } from "../../isa/registers.js";
import type { MirInstruction, MirOperand, MirRegister } from "../ir/mir.js";
import type { NamedRegister } from "./registers.js";

export function use({ file, register, count, half }: NamedRegister, ...flags: string[]): MirRegister {
  return { kind: "register", file, register, count, half, isDefinition: false, isImplicit: false, flags };
}

export const define = (range: NamedRegister): MirRegister => ({ ...use(range), isDefinition: true });
export const implicitUse = (range: RegisterRange): MirRegister => ({ ...use(range), isImplicit: true });
export const implicitDefine = (range: RegisterRange): MirRegister => ({ ...define(range), isImplicit: true });
export const immediate = (value: number | bigint): MirOperand => ({ kind: "immediate", value: BigInt(value) });

/** Such as `undef %1.sub0:vreg_64`. */
export const VIRTUAL_REGISTER =
  /^(?<flags>(?:[a-z-]+\s+)*)%(?!(?:bb|stack|fixed-stack|const|ir|ir-block|jump-table|subreg)\.)(?<name>[\w-]+)(?:\.(?<subregister>\w+))?(?:\s*:\s*(?<registerClass>\w+))?/;

export const isImplicit = (operand: MirOperand): boolean =>
  operand.kind === "register"
    ? operand.isImplicit
    : operand.kind === "text" && /^([a-z-]+\s+)*implicit(-def)?\s/.test(operand.text);

export const explicitOperands = ({ operands }: MirInstruction): MirOperand[] =>
  operands.filter((operand) => !isImplicit(operand));

export const implicitOperands = ({ operands }: MirInstruction): MirOperand[] => operands.filter(isImplicit);

export const registerOperands = ({ operands }: MirInstruction): MirRegister[] =>
  operands.filter((operand) => operand.kind === "register");

/** The operand at `index`, which the opcode says is of this kind. */
export function operandAt<Kind extends MirOperand["kind"]>(
  { opcode, operands }: MirInstruction,
  index: number,
  kind: Kind,
): Extract<MirOperand, { kind: Kind }> {
  const operand: MirOperand | undefined = operands[index];
  if (operand?.kind !== kind) throw badInput(`operand ${index} of ${opcode} must be of the kind "${kind}"`);
  return operand as Extract<MirOperand, { kind: Kind }>;
}

export const pick = (mir: MirInstruction, ...indices: number[]): MirOperand[] =>
  indices.map((index) => {
    if (index >= mir.operands.length) throw badInput(`${mir.opcode} lacks operand ${index}`);
    return mir.operands[index];
  });

export const numberAt = (mir: MirInstruction, index: number): number =>
  Number(operandAt(mir, index, "immediate").value);
