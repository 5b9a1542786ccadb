// An add of a frame index takes the object's offset into its constant, and the frame's base by an add of its own.

import type { RegisterRange } from "../../../isa/registers.js";
import type { MirInstruction, MirOperand } from "../../ir/mir.js";
import { explicitOperands, immediate, implicitOperands, operandAt, use } from "../../mir/operands.js";
import { printOperand } from "../../mir/print-instruction.js";
import { line, USES_EXEC } from "../code.js";
import type { Address, Site } from "../site.js";
import { scavengeVgpr } from "../spills/borrow.js";
import { isDead, isLegal, isNumber, isSameRegister, mirOf, operandOf, plus, rewrite, setOperand } from "./operands.js";

export const VECTOR_ADD = /^V_ADD_(CO_)?U32_e(32|64)$/;
const INLINE_INTEGERS = { least: -16n, most: 64n };

class VectorAdd {
  private readonly isLong: boolean;
  /** The places of the first source, of the index, and of the other source. */
  private readonly first: number;
  private otherAt: number;
  /** Whether the sum is all that the instruction gives. */
  private readonly isPlain: boolean;
  private spare?: RegisterRange;

  constructor(
    private readonly site: Site,
    private at: number,
  ) {
    const { opcode, operands } = this.mir;
    const hasCarry = opcode.includes("_CO_");
    this.isLong = opcode.endsWith("e64");
    this.first = hasCarry && this.isLong ? 2 : 1;
    this.otherAt = at === this.first ? at + 1 : this.first;
    const clamps = this.isLong && !isNumber(operands[this.first + 2], 0);
    this.isPlain = !clamps && (!hasCarry || isDead(operands[this.isLong ? 1 : 3]));
  }

  private get mir(): MirInstruction {
    return mirOf(this.site);
  }

  private get other(): MirOperand {
    return this.mir.operands[this.otherAt];
  }

  fold({ base, offset }: Address): boolean {
    const { site } = this;
    const sum = plus(this.other, offset);
    if (sum.kind === "immediate") {
      const isInline = sum.value >= INLINE_INTEGERS.least && sum.value <= INLINE_INTEGERS.most;
      if (this.isLong && !isInline && site.builder.target.scalarSourcesPerValu === 1) return false;
      setOperand(site, this.otherAt, sum);
    }
    const rest = sum.kind === "immediate" ? 0 : offset;
    if (base) {
      this.addBase(operandOf(base));
    } else if (rest === 0 && this.isPlain) {
      this.becomeMove();
      return true;
    }
    setOperand(site, this.at, immediate(rest));
    this.legalize();
    if (this.isPlain && isNumber(this.mir.operands[this.at], 0)) site.subject = undefined;
    return true;
  }

  private spareVgpr(): RegisterRange {
    this.spare ??= scavengeVgpr(this.site);
    return this.spare;
  }

  /** Leaves the base plus the other source in the result, which then takes the place of that source. */
  private addBase(base: MirOperand): void {
    const { site, mir, other } = this;
    const { isFlat, scale } = site.plan;
    const result = operandAt(mir, 0, "register");
    if (!isFlat) {
      site.emit`renamable ${this.spareVgpr()} = V_LSHRREV_B32_e64 ${Math.log2(scale)}, ${base}, ${USES_EXEC}`;
    } else if (!this.canAddDirectly(base)) {
      site.emit`${this.spareVgpr()} = V_MOV_B32_e32 ${base}, ${USES_EXEC}`;
    }
    const sources = this.spare
      ? line`${printOperand(other)}, killed ${this.spare}`
      : line`${base}, ${printOperand(other)}`;
    const carry = this.first === 2 ? `, ${printOperand(mir.operands[1], true)}` : "";
    const rest = this.isLong ? ", 0" : mir.opcode.includes("_CO_") ? ", implicit-def dead $vcc" : "";
    site.emit`renamable ${result}${carry} = ${mir.opcode} ${sources}${rest}, ${USES_EXEC}`;
    setOperand(site, this.otherAt, use(result, "killed"));
  }

  private canAddDirectly(base: MirOperand): boolean {
    const { mir, other, first, site } = this;
    const direct = { ...mir, operands: mir.operands.with(first, base).with(first + 1, other) };
    return isLegal(mir, first + 1, site.builder, other) && isLegal(direct, first + 1, site.builder);
  }

  private becomeMove(): void {
    const { site, mir, other } = this;
    const [result] = explicitOperands(mir);
    const kept = implicitOperands(mir).filter((operand) => !isDead(operand));
    if (isSameRegister(result, other)) site.subject = undefined;
    else rewrite(site, { opcode: "V_MOV_B32_e32", operands: [result, other, ...kept] });
  }

  /** Swaps the sources if that helps, and else moves one of them to a VGPR. */
  private legalize(): void {
    const { site, first } = this;
    const { operands } = this.mir;
    const swapped = { ...this.mir, operands: operands.toSpliced(first, 2, operands[first + 1], operands[first]) };
    // The operand that goes first may yet move to a VGPR, so it does not count against the other.
    const alone = { ...swapped, operands: swapped.operands.with(first, immediate(0)) };
    if (!isLegal(this.mir, first + 1, site.builder) && isLegal(alone, first + 1, site.builder)) {
      rewrite(site, swapped);
      [this.at, this.otherAt] = [this.otherAt, this.at];
    }
    const illegal = [this.at, this.otherAt].find((at) => !isLegal(this.mir, at, site.builder));
    if (illegal === undefined) return;
    site.emit`${this.spareVgpr()} = V_MOV_B32_e32 ${printOperand(this.mir.operands[illegal])}, ${USES_EXEC}`;
    setOperand(site, illegal, use(this.spareVgpr(), "killed"));
  }
}

/** Fails if the sum is a literal that the instruction cannot hold. */
export const foldIntoVectorAdd = (site: Site, at: number, address: Address): boolean =>
  new VectorAdd(site, at).fold(address);
