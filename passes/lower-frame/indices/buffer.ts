// Frame indices where buffer instructions reach the frame. Its base then counts bytes of the wave, and a pointer those
// of one lane.

import type { RegisterRange } from "../../../isa/registers.js";
import { EXEC } from "../../../isa/registers.js";
import type { MirOperand } from "../../ir/mir.js";
import { explicitOperands, immediate, implicitUse, numberAt, operandAt, use } from "../../mir/operands.js";
import { sgpr } from "../../mir/registers.js";
import { type FrameRegister, SETS_SCC, SPOILS_SCC, USES_EXEC } from "../code.js";
import { fitsImmediate } from "../objects.js";
import { scalars } from "../registers.js";
import { type Address, noneFree, type Site } from "../site.js";
import { scavengeVgpr } from "../spills/borrow.js";
import { isBottomOfStack } from "../traits.js";
import { isLegal, layoutAt, mirOf, operandOf, rewrite, setOperand } from "./operands.js";

const PLAIN_ACCESS = /^BUFFER_(LOAD|STORE)_(DWORD(X[234])?|[US]?(BYTE|SHORT)(_D16(_HI)?)?)_OFFEN$/;
const MOVE = /^(S_MOV_B32|V_MOV_B32_e(32|64))$/;

const shiftOf = (site: Site): number => Math.log2(site.plan.scale);
const takesOnlyScalars = (site: Site, at: number): boolean => {
  const layout = layoutAt(mirOf(site), at, site.builder);
  return layout !== undefined && !layout.vector;
};

function constantInRegister(site: Site, at: number, offset: number): MirOperand {
  const isScalar = takesOnlyScalars(site, at);
  const register = isScalar ? site.find(scalars()) : scavengeVgpr(site);
  if (!register) throw noneFree(site.plan, "SGPR");
  if (isScalar) site.emit`${register} = S_MOV_B32 ${offset}`;
  else site.emit`${register} = V_MOV_B32_e32 ${offset}, ${USES_EXEC}`;
  return use(register, "killed");
}

function asConstant(site: Site, at: number, offset: number): void {
  const fits = isLegal(mirOf(site), at, site.builder, immediate(offset));
  setOperand(site, at, fits ? immediate(offset) : constantInRegister(site, at, offset));
}

/** The operands are the index, the descriptor, an SGPR offset of 0, and the immediate. */
function inAccess(site: Site, at: number, { base, offset }: Address): void {
  if (base) setOperand(site, at + 2, operandOf(base));
  const mir = mirOf(site);
  const sum = offset + numberAt(mir, at + 3);
  if (!PLAIN_ACCESS.test(mir.opcode) || !fitsImmediate(sum, false, site.builder.target)) {
    asConstant(site, at, offset);
    return;
  }
  const operands = explicitOperands(mir)
    .with(at + 3, immediate(sum))
    .toSpliced(at, 1);
  rewrite(site, {
    opcode: mir.opcode.replace("_OFFEN", "_OFFSET"),
    operands: [...operands, implicitUse(sgpr(EXEC, 2))],
  });
}

function vectorPointer(site: Site, to: RegisterRange, base: FrameRegister, offset: number): void {
  site.emit`${to} = V_LSHRREV_B32_e64 ${shiftOf(site)}, ${base}, ${USES_EXEC}`;
  if (offset !== 0) site.emit`${to} = V_ADD_U32_e32 ${offset}, killed ${to}, ${USES_EXEC}`;
}

/** Scalar arithmetic would change SCC, so where that is live the sum is made in a VGPR. */
function scalarPointer(site: Site, to: FrameRegister, base: FrameRegister, offset: number): void {
  if (site.isSccLive) {
    const vector = scavengeVgpr(site);
    vectorPointer(site, vector, base, offset);
    site.emit`${to} = V_READFIRSTLANE_B32 ${vector}, ${USES_EXEC}`;
    return;
  }
  site.emit`${to} = S_LSHR_B32 ${base}, ${shiftOf(site)}, ${offset === 0 ? SPOILS_SCC : SETS_SCC}`;
  if (offset !== 0) site.emit`${to} = S_ADD_I32 killed ${to}, ${offset}, ${SETS_SCC}`;
}

/** The last resort: the base itself holds the pointer while the subject runs. */
function moveBase(site: Site, at: number, base: FrameRegister, offset: number): void {
  const hasOtherIndex = mirOf(site).operands.some(({ kind }, index) => kind === "frame" && index !== at);
  if (site.isSccLive || site.isSccLiveAfter || site.subject?.flow || hasOtherIndex) throw noneFree(site.plan, "SGPR");
  scalarPointer(site, base, base, offset);
  setOperand(site, at, operandOf(base));
  site.afterwards(() => {
    if (offset !== 0) site.emit`${base} = S_ADD_I32 ${base}, ${-offset}, ${SPOILS_SCC}`;
    site.emit`${base} = S_LSHL_B32 ${base}, ${shiftOf(site)}, ${SPOILS_SCC}`;
  });
}

function asPointer(site: Site, at: number, base: FrameRegister, offset: number): void {
  const mir = mirOf(site);
  const isScalar = takesOnlyScalars(site, at);
  const isMove = MOVE.test(mir.opcode);
  const register = isMove ? operandAt(mir, 0, "register") : isScalar ? site.find(scalars()) : scavengeVgpr(site);
  if (!register) {
    moveBase(site, at, base, offset);
    return;
  }
  (isScalar ? scalarPointer : vectorPointer)(site, register, base, offset);
  if (isMove) site.subject = undefined;
  else setOperand(site, at, use(register, "killed"));
}

export function resolveBuffer(site: Site, at: number, address: Address): void {
  const { opcode, operands } = mirOf(site);
  const isAccess = /^BUFFER_.*_OFFEN/.test(opcode) && operands[at + 2]?.kind === "immediate";
  if (isAccess) inAccess(site, at, address);
  else if (address.base && !isBottomOfStack(site.plan.fn)) asPointer(site, at, address.base, address.offset);
  else asConstant(site, at, address.offset);
}
