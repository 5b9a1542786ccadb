// The prologue and epilogues of a function that has a caller.

import { BASE_POINTER, FRAME_POINTER, type RegisterRange, STACK_POINTER } from "../../isa/registers.js";
import { sgpr } from "../mir/registers.js";
import { calleeSaved } from "../registers/conventions.js";
import { meets } from "../registers/set.js";
import { accessSlot, withVgpr } from "./addressing.js";
import type { Home, Saves } from "./saves.js";
import type { Site } from "./site.js";
import { isRealigned, stackScale } from "./traits.js";

export const SP = sgpr(STACK_POINTER);
export const FP = sgpr(FRAME_POINTER);
export const BP = sgpr(BASE_POINTER);

/** The caller counts on all lanes of a callee-saved VGPR, and on the inactive lanes of any other. */
function moveWholeWave(site: Site, { wholeWave }: Saves, isSave: boolean): void {
  const preserved = calleeSaved(site.plan.fn, site.builder.target);
  for (const lanes of ["inactive", -1] as const) {
    const group = wholeWave.filter(({ register }) => meets(preserved, register) === (lanes !== "inactive"));
    if (group.length === 0) continue;
    site.withLanes(lanes, () => {
      for (const { register, slot } of group) accessSlot(site, isSave, register, slot);
    });
  }
}

function saveScalar(site: Site, register: RegisterRange, home: Home): void {
  if (home.kind === "lane") {
    site.emit("V_WRITELANE_B32", home.register, register, home.lane, home.register);
  } else if (home.kind === "slot") {
    withVgpr(site, 0n, (through) => {
      site.emit("V_MOV_B32_e32", through, register);
      accessSlot(site, true, through, home.slot);
    });
  } else if (home.register !== register) {
    site.emit("S_MOV_B32", home.register, register);
  }
}

function restoreScalar(site: Site, register: RegisterRange, home: Home): void {
  if (home.kind === "lane") {
    site.emit("V_READLANE_B32", register, home.register, home.lane);
  } else if (home.kind === "slot") {
    withVgpr(site, 0n, (through) => {
      accessSlot(site, false, through, home.slot);
      site.emit("V_READFIRSTLANE_B32", register, through);
    });
  } else if (home.register !== register) {
    site.emit("S_MOV_B32", register, home.register);
  }
}

/** The frame is reached through the new frame pointer, so the caller's waits in an SGPR on its way in and out. */
function callersFramePointer(site: Site, { scalars }: Saves): RegisterRange | undefined {
  const home = scalars.find(({ register }) => register === FP)?.home;
  return home && (home.kind === "sgpr" ? home.register : site.takeSgprs());
}

export function emitPrologue(site: Site, saves: Saves): void {
  const { fn } = site.plan;
  const scale = stackScale(site.builder);
  const padding = isRealigned(fn) ? fn.frame.maxAlignment : 0;
  const callers = callersFramePointer(site, saves);
  if (callers) site.emit("S_MOV_B32", callers, FP);
  if (padding > 0) {
    site.emit("S_ADD_I32", FP, SP, (padding - 1) * scale);
    site.emit("S_AND_B32", FP, FP, (-padding * scale) >>> 0);
  } else if (callers) {
    site.emit("S_MOV_B32", FP, SP);
  }
  moveWholeWave(site, saves, true);
  for (const { register, home } of saves.scalars)
    saveScalar(site, register === FP && callers ? callers : register, home);
  if (padding > 0) site.emit("S_MOV_B32", BP, SP);
  if (callers && fn.frame.size > 0) site.emit("S_ADD_I32", SP, SP, (fn.frame.size + padding) * scale);
}

export function emitEpilogue(site: Site, saves: Saves): void {
  const { fn } = site.plan;
  const callers = callersFramePointer(site, saves);
  if (callers && fn.frame.size > 0) site.emit("S_MOV_B32", SP, isRealigned(fn) ? BP : FP);
  for (const { register, home } of saves.scalars) {
    restoreScalar(site, register === FP && callers ? callers : register, home);
  }
  moveWholeWave(site, saves, false);
  if (callers) site.emit("S_MOV_B32", FP, callers);
}
