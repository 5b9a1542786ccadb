// Moves vector registers to or from a slot. Its offset goes in the immediate if it fits, else in a free SGPR, else in
// a VGPR.

import { badInput } from "../../../isa/errors.js";
import type { RegisterRange } from "../../../isa/registers.js";
import { isAgpr, type NamedRegister, part } from "../../mir/registers.js";
import { type RegisterSet, setOf } from "../../registers/set.js";
import { type FrameRegister, killed, line, SPOILS_SCC, USES_EXEC } from "../code.js";
import { DWORD, fitsImmediate } from "../objects.js";
import { agprCopyOf, numberedScalars } from "../registers.js";
import { type Address, addressOf, type Site } from "../site.js";
import { withVgpr } from "./borrow.js";
import { slotAccessText } from "./pseudos.js";
import { type Piece, piecesOf, standInCopies, type Transfer } from "./stand-ins.js";

const LAST_USE_POLICY = 3;

/** The address operands of the accesses. */
interface Route {
  readonly scalar?: FrameRegister;
  readonly vector?: RegisterRange;
  readonly offset: number;
  /** Whether a register was taken for it, which dies with the last access. */
  readonly isTemporary?: boolean;
}

function vectorRoute(site: Site, { base, offset }: Address, vector: RegisterRange): Route {
  const { isFlat } = site.plan;
  if (!isFlat || !base) {
    site.emit`${vector} = V_MOV_B32_e32 ${offset}, ${USES_EXEC}`;
  } else if (site.builder.target.scalarSourcesPerValu > 1) {
    site.emit`${vector} = V_ADD_U32_e64 ${base}, ${offset}, 0, ${USES_EXEC}`;
  } else {
    site.emit`${vector} = V_MOV_B32_e32 ${base}, ${USES_EXEC}`;
    site.emit`${vector} = V_ADD_U32_e32 ${offset}, ${vector}, ${USES_EXEC}`;
  }
  return { scalar: isFlat ? undefined : base, vector, offset: 0, isTemporary: true };
}

/** `span` is the distance from the first access to the last. */
function scalarRoute(site: Site, { base, offset }: Address, span: number): Route | undefined {
  const { isFlat, scale, builder } = site.plan;
  const lacksRegister = isFlat && !base && builder.target.scratchNeedsAddress;
  const fits = [offset, offset + span].every((each) => fitsImmediate(each, isFlat, builder.target));
  if (fits && !lacksRegister) return { scalar: base, offset };
  const scalar = base && site.isSccLive ? undefined : site.find(numberedScalars());
  if (!scalar) return undefined;
  if (base) site.emit`${scalar} = S_ADD_I32 ${base}, ${offset * scale}, ${SPOILS_SCC}`;
  else site.emit`${scalar} = S_MOV_B32 ${offset * scale}`;
  return { scalar, offset: 0, isTemporary: true };
}

/** The opcode, and the operands that follow the data. */
function accessOf(site: Site, { isSave, isLastUse }: Transfer, data: NamedRegister, route: Route, piece: Piece) {
  const { scalar, vector, isTemporary = false } = route;
  const direction = isSave ? "STORE" : "LOAD";
  const dying = killed(isTemporary && piece.isLast);
  const rest = `${route.offset + DWORD * piece.at}, ${isLastUse ? LAST_USE_POLICY : 0}`;
  if (!site.plan.isFlat) {
    const opcode = `BUFFER_${direction}_DWORD_${vector ? "OFFEN" : "OFFSET"}`;
    const [first, last] = vector ? [line`${dying}${vector}, `, ""] : ["", dying];
    return { opcode, operands: line`${first}${site.plan.descriptor}, ${last}${scalar ?? 0}, ${rest}, 0, ${USES_EXEC}` };
  }
  const address = vector ?? scalar;
  const form = vector ? "" : scalar ? "_SADDR" : "_ST";
  const width = data.half ? `SHORT${isSave ? "" : "_D16"}` : `DWORD${data.count > 1 ? `X${data.count}` : ""}`;
  return {
    opcode: `SCRATCH_${direction}_${width}${form}${data.half ? "_t16" : ""}`,
    operands: `${address ? line`${dying}${address}, ` : ""}${rest}, ${USES_EXEC}, implicit $flat_scr`,
  };
}

/** The ends of a tuple name all of it, which tells LLVM's verifier that parts may be undefined. */
function tupleOperands({ isSave, data, isKill = false }: Transfer, piece: Piece): { opening: string; rest: string } {
  const isPart = piece.inMemory < data.count;
  const isMixed = piece.inMemory < piece.count;
  const opening = isPart && isSave && piece.isFirst && !isMixed ? line`, implicit-def ${data}` : "";
  if (!isPart || !(piece.isFirst || (piece.isLast && isSave))) return { opening, rest: "" };
  if (isSave) return { opening, rest: line`, implicit ${killed(isKill && piece.isLast)}${data}` };
  return { opening, rest: line`, implicit-def ${data}${isMixed ? line`, implicit ${data}` : ""}` };
}

function accessMemory(site: Site, whole: Transfer, route: Route, piece: Piece, keeps: RegisterSet): void {
  const { isSave, isKill = false, slot, offset = 0 } = whole;
  const own = { ...part(whole.data, piece.at, piece.inMemory), half: whole.data.half };
  const through = isAgpr(own) ? agprCopyOf(site.plan.fn, site.builder.target) : undefined;
  const data = through ?? own;
  const { opcode, operands } = accessOf(site, whole, data, route, piece);
  const { opening, rest } = tupleOperands(whole, piece);
  const memory = slotAccessText(isSave, slot, offset + DWORD * piece.at, own.half ? 16 : 32 * own.count);
  if (isSave && through) {
    const tuple = opening + rest.replace("killed ", "");
    site.emit`${through} = V_ACCVGPR_READ_B32_e64 ${killed(isKill)}${own}, ${USES_EXEC}${tuple}`;
    site.emit`${opcode} ${killed(isKill)}${through}, ${operands}${rest} :: ${memory}`;
  } else if (isSave) {
    site.emit`${opcode} ${killed(isKill)}${data}, ${operands}${opening}${rest} :: ${memory}`;
  } else if (through) {
    site.emit`${through} = ${opcode} ${operands} :: ${memory}`;
    site.emit`${own} = V_ACCVGPR_WRITE_B32_e64 killed ${through}, ${USES_EXEC}${rest}`;
  } else {
    const tied = keeps & setOf(data) ? line`, implicit ${data}(tied-def 0)` : "";
    site.emit`${data} = ${opcode} ${operands}${rest}${tied} :: ${memory}`;
  }
}

/** `keeps` are results of the function: a load of their inactive lanes must be seen to leave the others alone. */
export function transfer(site: Site, whole: Transfer, keeps = 0n): void {
  const { plan, builder } = site;
  if (whole.data.half && !plan.isFlat) throw badInput("half a VGPR can be spilled only with flat scratch");
  const pieces = piecesOf(whole, plan.isFlat && !(isAgpr(whole.data) && builder.target.accumulators === "separate"));
  const { base, offset } = addressOf(plan, whole.slot);
  const address = { base, offset: pieces[0].inMemory > 0 ? offset + (whole.offset ?? 0) : 0 };
  const moveBy = (route: Route): void => {
    for (const piece of pieces) {
      for (const copy of standInCopies(whole, piece)) site.emit`${copy}`;
      if (piece.inMemory > 0) accessMemory(site, whole, route, piece, keeps);
    }
  };
  const route = scalarRoute(site, address, DWORD * pieces[pieces.length - 1].at);
  if (route) moveBy(route);
  else site.pinning(setOf(whole.data), () => withVgpr(site, (vector) => moveBy(vectorRoute(site, address, vector))));
}
