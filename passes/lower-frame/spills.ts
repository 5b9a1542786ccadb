import { badInput } from "../../isa/errors.js";
import type { RegisterRange } from "../../isa/registers.js";
import { copyRegisters } from "../expand/copies.js";
import { use } from "../mir/operands.js";
import { isAgpr, type NamedRegister, part, partsOf, vgpr } from "../mir/registers.js";
import { setOf } from "../registers/set.js";
import { accessSlot, withVgpr } from "./addressing.js";
import { DWORD } from "./objects.js";
import type { Site } from "./site.js";
import type { Spill } from "./spill-opcodes.js";

const WIDEST_SCRATCH_ACCESS = 4;
const ALL_LANES = -1;

/** Where AGPRs have a file of their own, memory instructions cannot name them. */
function moveThroughVgpr(site: Site, { isSave, slot }: Spill, agpr: RegisterRange, offset: number): void {
  const move = (through: RegisterRange): void => {
    if (isSave) site.code.push(...copyRegisters(through, agpr, site.builder));
    accessSlot(site, isSave, through, slot, offset);
    if (!isSave) site.code.push(...copyRegisters(agpr, through, site.builder));
  };
  const agprCopy = site.plan.fn.mir?.agprCopy;
  if (agprCopy) move(agprCopy);
  else withVgpr(site, 0n, move);
}

function moveVectors(site: Site, spill: Spill): void {
  const { isSave, data, slot } = spill;
  const { scratch, accumulators } = site.builder.target;
  const widest = scratch === "buffer" ? 1 : WIDEST_SCRATCH_ACCESS;
  for (let at = 0; at < data.count; at += widest) {
    const piece: NamedRegister = { ...part(data, at, Math.min(widest, data.count - at)), half: data.half };
    const offset = spill.offset + DWORD * at;
    if (isAgpr(data) && accumulators === "separate") moveThroughVgpr(site, spill, piece, offset);
    else accessSlot(site, isSave, data.flags.includes("undef") ? use(piece, "undef") : piece, slot, offset, data);
  }
}

/** Each SGPR goes through a lane of a VGPR. Those lanes may be off and hold values, so the VGPR is always saved. */
function moveScalars(site: Site, { isSave, data, slot }: Spill): void {
  const { scavengingSlot = slot } = site.plan;
  const through = vgpr(0);
  const lanes = data.count < 32 ? 2 ** data.count - 1 : ALL_LANES;
  site.withLanes(lanes, () => {
    site.isScavengingSlotBusy = true;
    accessSlot(site, true, use(through, "undef"), scavengingSlot);
    if (!isSave) accessSlot(site, false, through, slot);
    for (const [lane, register] of partsOf(data).entries()) {
      if (isSave) site.emit("V_WRITELANE_B32", through, register, lane, lane === 0 ? use(through, "undef") : through);
      else site.emit("V_READLANE_B32", register, through, lane);
    }
    if (isSave) accessSlot(site, true, through, slot);
    accessSlot(site, false, through, scavengingSlot);
    site.isScavengingSlotBusy = false;
  });
}

export function lowerSpill(site: Site, spill: Spill): void {
  const { data, isWholeWave } = spill;
  if (data.half && site.builder.target.scratch === "buffer") throw badInput("this target cannot spill half a VGPR");
  site.briefly(() => {
    if (data.file === "scalar") moveScalars(site, spill);
    else if (isWholeWave) site.withLanes(ALL_LANES, () => moveVectors(site, spill));
    else moveVectors(site, spill);
  }, setOf(data));
}
