// Frame indices where `scratch_*` instructions reach the frame, so that its base counts bytes of one lane.

import type { RegisterRange } from "../../../isa/registers.js";
import type { MirOperand } from "../../ir/mir.js";
import { immediate, numberAt, use } from "../../mir/operands.js";
import { type FrameRegister, SETS_SCC, USES_EXEC } from "../code.js";
import { fitsImmediate } from "../objects.js";
import { scalars } from "../registers.js";
import { type Address, noneFree, type Site } from "../site.js";
import { scavengeVgpr } from "../spills/borrow.js";
import { ANY_SGPR, isLegal, mirOf, operandOf, rewrite, setOperand } from "./operands.js";

const SCALAR_FORM = /_(SADDR|SVS)(?=_t16$|$)/;

/** The carry goes into the lowest bit of an even sum, and from there back to SCC. */
function addKeepingScc(site: Site, to: FrameRegister, from: FrameRegister, offset: number, isSumOdd: boolean): void {
  site.emit`${to} = S_ADDC_U32 ${from}, ${offset - Number(isSumOdd)}, ${SETS_SCC}, implicit $scc`;
  site.emit`S_BITCMP1_B32 ${to}, 0, ${SETS_SCC}`;
  site.emit`${to} = S_BITSET${Number(isSumOdd)}_B32 0, ${to}`;
}

function addOffset(site: Site, to: FrameRegister, base: FrameRegister, offset: number): void {
  if (site.isSccLive) addKeepingScc(site, to, base, offset, offset % 2 !== 0);
  else site.emit`${to} = S_ADD_I32 ${base}, ${offset}, ${SETS_SCC}`;
}

function intoVgpr(site: Site, { base, offset }: Address): RegisterRange {
  const vector = scavengeVgpr(site);
  const scalar = base && offset !== 0 ? site.find(scalars()) : undefined;
  if (base && scalar) {
    addOffset(site, scalar, base, offset);
    site.emit`${vector} = V_MOV_B32_e32 killed ${scalar}, ${USES_EXEC}`;
  } else {
    site.emit`${vector} = V_MOV_B32_e32 ${base ?? offset}, ${USES_EXEC}`;
    if (base && offset !== 0) site.emit`${vector} = V_ADD_U32_e32 ${offset}, ${vector}, ${USES_EXEC}`;
  }
  return vector;
}

/** The last resort: the base itself points at the object while the subject runs. */
function moveBase(site: Site, at: number, base: FrameRegister, offset: number): void {
  const { operands } = mirOf(site);
  if (site.subject?.flow || operands.some(({ kind }, index) => kind === "frame" && index !== at)) {
    throw noneFree(site.plan, "SGPR");
  }
  addOffset(site, base, base, offset);
  setOperand(site, at, operandOf(base));
  site.afterwards(() => {
    if (site.isSccLiveAfter) addKeepingScc(site, base, base, -offset, false);
    else site.emit`${base} = S_ADD_I32 ${base}, ${-offset}, ${SETS_SCC}`;
  });
}

/** With no SGPR for its address, an access takes it in a VGPR. */
function accessThroughVgpr(site: Site, at: number, address: Address): void {
  const { opcode, operands } = mirOf(site);
  if (!SCALAR_FORM.test(opcode)) throw noneFree(site.plan, "SGPR");
  const vector = intoVgpr(site, address);
  const own = opcode.includes("_SVS") ? 1 : 0;
  if (own) site.emit`${vector} = V_ADD_U32_e32 ${operands[at - 1]}, ${vector}, ${USES_EXEC}`;
  rewrite(site, {
    opcode: opcode.replace(SCALAR_FORM, ""),
    operands: operands.toSpliced(at - own, own + 1, use(vector)),
  });
}

function inSgpr(site: Site, at: number, address: Address): void {
  const { base, offset } = address;
  const scalar = site.find(scalars());
  if (scalar) {
    if (base) addOffset(site, scalar, base, offset);
    else site.emit`${scalar} = S_MOV_B32 ${offset}`;
    setOperand(site, at, use(scalar, "killed"));
  } else if (base) {
    moveBase(site, at, base, offset);
  } else {
    accessThroughVgpr(site, at, address);
  }
}

function asValue(site: Site, at: number, address: Address): void {
  const { base, offset } = address;
  const takes = (operand: MirOperand): boolean => isLegal(mirOf(site), at, site.builder, operand);
  if (!base && takes(immediate(offset))) setOperand(site, at, immediate(offset));
  else if (!takes(ANY_SGPR)) setOperand(site, at, use(intoVgpr(site, address), "killed"));
  else if (base && offset === 0) setOperand(site, at, operandOf(base));
  else inSgpr(site, at, address);
}

/** The operands of an access are perhaps a VGPR, then the index, then the immediate, which takes all of `offset`. */
function inAccess(site: Site, at: number, { base, offset }: Address): void {
  setOperand(site, at + 1, immediate(offset));
  const { opcode, operands } = mirOf(site);
  const hasVector = opcode.includes("_SVS");
  if (base) setOperand(site, at, operandOf(base));
  else if (!hasVector && site.builder.target.scratchNeedsAddress) inSgpr(site, at, { offset: 0 });
  else
    rewrite(site, { opcode: opcode.replace(SCALAR_FORM, hasVector ? "" : "_ST"), operands: operands.toSpliced(at, 1) });
}

export function resolveFlat(site: Site, at: number, address: Address): void {
  const mir = mirOf(site);
  const hasImmediate = mir.operands[at + 1]?.kind === "immediate";
  const isAccess = mir.opcode.startsWith("SCRATCH_") && SCALAR_FORM.test(mir.opcode) && hasImmediate;
  const offset = address.offset + (isAccess ? numberAt(mir, at + 1) : 0);
  if (isAccess && fitsImmediate(offset, true, site.builder.target)) inAccess(site, at, { ...address, offset });
  else asValue(site, at, address);
}
