import type { MirOperand } from "../../ir/mir.js";
import { immediate, operandAt, use } from "../../mir/operands.js";
import { printOperand } from "../../mir/print-instruction.js";
import { type FrameRegister, SETS_SCC, SPOILS_SCC } from "../code.js";
import { scalars } from "../registers.js";
import type { Address, Site } from "../site.js";
import { isDead, isNumber, isSameRegister, mirOf, operandOf, plus, rewrite } from "./operands.js";

export const SCALAR_ADD = /^S_ADD_[IU]32$/;
const SCC_AT = 3;

/** An add of 0 whose carry is not read is a move. */
function finish(site: Site, at: number, index: MirOperand, other: MirOperand): void {
  const operands = mirOf(site)
    .operands.with(at, index)
    .with(SCC_AT - at, other);
  const source = isNumber(other, 0) ? index : isNumber(index, 0) ? other : undefined;
  if (!source || !isDead(operands[SCC_AT])) {
    rewrite(site, { operands });
    return;
  }
  const opcode = source.kind === "register" || source.kind === "text" ? "COPY" : "S_MOV_B32";
  rewrite(site, { opcode, operands: operands.toSpliced(1, SCC_AT, source) });
}

/** Takes the object's offset into the add's constant, or adds the base first. Fails if that needs an SGPR and none is free. */
export function foldIntoScalarAdd(site: Site, at: number, { base, offset }: Address): boolean {
  const mir = mirOf(site);
  const result = operandAt(mir, 0, "register");
  const other = mir.operands[SCC_AT - at];
  const isConstant = other.kind === "immediate";
  if (!base) {
    finish(site, at, immediate(isConstant ? 0 : offset), plus(other, offset));
    return true;
  }
  const { isFlat, scale } = site.plan;
  const readsResult = isSameRegister(other, result);
  const free = other.kind === "register" && !readsResult ? result : site.find(scalars());
  const spare = free ?? (readsResult ? undefined : result);
  let unscaled: FrameRegister = base;
  if (!isFlat) {
    if (!spare) return false;
    site.emit`renamable ${spare} = S_LSHR_B32 ${base}, ${Math.log2(scale)}, ${SPOILS_SCC}`;
    unscaled = spare;
  }
  if (isConstant) {
    finish(site, at, operandOf(unscaled), plus(other, offset));
    return true;
  }
  const sum = (isFlat && spare) || result;
  const scc = isDead(mir.operands[SCC_AT]) ? SPOILS_SCC : SETS_SCC;
  site.emit`renamable ${sum} = ${mir.opcode} killed ${unscaled}, ${printOperand(other)}, ${scc}`;
  finish(site, at, immediate(offset), use(sum, "killed", "renamable"));
  return true;
}
