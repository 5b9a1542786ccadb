// The prologue and epilogues of a function that other code jumps to.

import { badInput } from "../../isa/errors.js";
import type { RegisterRange } from "../../isa/registers.js";
import type { MachineInstruction } from "../ir/instruction.js";
import { instructionsOf } from "../ir/module.js";
import { operandAt } from "../mir/operands.js";
import { effectsOf } from "../registers/liveness.js";
import { meets, type RegisterSet, setOf } from "../registers/set.js";
import { type FrameRegister, SAVES_EXEC, SETS_SCC, SPOILS_SCC, USES_EXEC } from "./code.js";
import { type Bank, BP, preservedBy, scalars, VECTORS } from "./registers.js";
import type { Home, Saves } from "./saves.js";
import { noneFree, type Site } from "./site.js";
import { transfer } from "./spills/transfer.js";

export const WHOLE_WAVE_SETUP = "SI_WHOLE_WAVE_FUNC_SETUP";
const WHOLE_WAVE_EXITS: ReadonlyMap<string, string> = new Map([
  ["SI_WHOLE_WAVE_FUNC_RETURN", "SI_RETURN"],
  ["SI_TCRETURN_GFX_WholeWave", "SI_TCRETURN_GFX"],
]);

function take(site: Site, bank: Bank): RegisterRange {
  const register = site.find(bank);
  if (!register) throw noneFree(site.plan, bank === VECTORS ? "VGPR" : "SGPR");
  site.hold(register);
  return register;
}

/** The caller counts on all lanes of a callee-saved VGPR, and on the inactive lanes of any other. */
function splitByLanes(site: Site, { wholeWave }: Saves) {
  const preserved = preservedBy(site.plan.fn, site.builder.target);
  const allLanes = wholeWave.filter(({ register }) => meets(preserved, register));
  return { allLanes, inactiveLanes: wholeWave.filter((save) => !allLanes.includes(save)) };
}

function moveVectors(site: Site, saves: Saves["wholeWave"], isSave: boolean, results = 0n): void {
  const arriving = setOf(...site.plan.fn.blocks[0].liveIns);
  for (const { register: data, slot } of saves) {
    transfer(site, { isSave, data, slot, isKill: isSave && !meets(arriving, data) }, results);
  }
}

/** Leaves the old EXEC in `copy`. */
function moveUnderNewExec(site: Site, saves: Saves, copy: RegisterRange, isSave: boolean, results: RegisterSet): void {
  const { exec, maskType } = site.builder;
  const { allLanes, inactiveLanes } = splitByLanes(site, saves);
  site.emit`${copy} = S_${inactiveLanes.length > 0 ? "XOR" : "OR"}_SAVEEXEC_${maskType} -1, ${SAVES_EXEC}`;
  moveVectors(site, inactiveLanes, isSave, results);
  const needsAllLanes = allLanes.length > 0 || site.plan.isWholeWave;
  if (inactiveLanes.length > 0 && needsAllLanes) site.emit`${exec} = S_MOV_${maskType} -1`;
  moveVectors(site, allLanes, isSave, results);
}

function moveWholeWave(site: Site, saves: Saves, isSave: boolean, results = 0n): void {
  if (saves.wholeWave.length === 0) return;
  const { exec, maskType } = site.builder;
  const copy = take(site, scalars(exec.count));
  moveUnderNewExec(site, saves, copy, isSave, results);
  site.emit`${exec} = S_MOV_${maskType} killed ${copy}`;
}

/** A whole-wave function runs with all lanes on, and keeps its caller's EXEC as an argument. */
function enterWholeWave(site: Site, saves: Saves): void {
  const setup = instructionsOf(site.plan.fn).find(({ mir }) => mir?.opcode === WHOLE_WAVE_SETUP)?.mir;
  const copy = setup && operandAt(setup, 0, "register");
  site.hold(copy);
  if (copy) moveUnderNewExec(site, saves, copy, true, 0n);
}

function leaveWholeWave(site: Site, saves: Saves, exit: MachineInstruction, results: RegisterSet): MachineInstruction {
  const { exec, maskType } = site.builder;
  const opcode = WHOLE_WAVE_EXITS.get(exit.mir?.opcode ?? "");
  if (!exit.mir || !opcode) throw badInput(`${site.plan.fn.name} is a whole-wave function, but has a plain return`);
  const copy = operandAt(exit.mir, 0, "register");
  const { allLanes, inactiveLanes } = splitByLanes(site, saves);
  moveVectors(site, allLanes, false, results);
  if (inactiveLanes.length > 0) site.emit`${exec} = S_XOR_${maskType} ${copy}, -1, ${SETS_SCC}`;
  moveVectors(site, inactiveLanes, false, results);
  site.emit`${exec} = S_MOV_${maskType} ${copy}`;
  return site.builder.change(exit, exit.mir, { opcode, operands: exit.mir.operands.slice(1) });
}

function moveScalar(site: Site, register: FrameRegister, home: Home, isSave: boolean): void {
  if (home.kind === "sgpr") {
    if (isSave) site.hold(home.register);
    if (isSave) site.emit`${home.register} = frame-setup COPY ${register}`;
    else site.emit`${register} = frame-destroy COPY ${home.register}`;
  } else if (home.kind === "lane") {
    if (isSave) site.emit`${home.register} = SI_SPILL_S32_TO_VGPR ${register}, ${home.lane}, undef ${home.register}`;
    else site.emit`${register} = SI_RESTORE_S32_FROM_VGPR ${home.register}, ${home.lane}`;
  } else {
    const data = take(site, VECTORS);
    if (isSave) site.emit`${data} = V_MOV_B32_e32 ${register}, ${USES_EXEC}`;
    transfer(site, { isSave, data, slot: home.slot, isKill: isSave });
    if (!isSave) site.emit`${register} = V_READFIRSTLANE_B32 killed ${data}, ${USES_EXEC}`;
    site.release(data);
  }
}

/** The frame is reached through the new frame pointer, so the caller's waits in an SGPR on its way in and out. */
function passageOf(site: Site, saves: Saves) {
  const home = saves.scalars.find(({ isFramePointer }) => isFramePointer)?.home;
  const isHome = home?.kind === "sgpr";
  if (isHome) site.hold(home.register);
  return home && { register: isHome ? home.register : take(site, scalars()), isHome };
}

function moveScalars(site: Site, saves: Saves, passage: ReturnType<typeof passageOf>, isSave: boolean): void {
  for (const { register, home, isFramePointer } of saves.scalars) {
    if (!isFramePointer) moveScalar(site, register, home, isSave);
    else if (passage && !passage.isHome) moveScalar(site, passage.register, home, isSave);
  }
}

const paddingOf = ({ plan }: Site): number => (plan.isRealigned ? plan.fn.frame.maxAlignment : 0);

export function emitPrologue(site: Site, saves: Saves): void {
  const { fn, sp, fp, scale, isWholeWave } = site.plan;
  const padding = paddingOf(site);
  const passage = passageOf(site, saves);
  if (passage) site.emit`${passage.register} = ${passage.isHome ? "frame-setup " : ""}COPY ${fp}`;
  if (padding > 0) {
    site.emit`${fp} = frame-setup S_ADD_I32 ${sp}, ${(padding - 1) * scale}, ${SETS_SCC}`;
    site.emit`${fp} = frame-setup S_AND_B32 killed ${fp}, ${(-padding * scale) >>> 0}, ${SPOILS_SCC}`;
  } else if (passage) {
    site.emit`${fp} = frame-setup COPY ${sp}`;
  }
  if (isWholeWave) enterWholeWave(site, saves);
  else moveWholeWave(site, saves, true);
  moveScalars(site, saves, passage, true);
  if (padding > 0) site.emit`${BP} = frame-setup COPY ${sp}`;
  const growth = (fn.frame.size + padding) * scale;
  if (passage && growth > 0) site.emit`${sp} = frame-setup S_ADD_I32 ${sp}, ${growth}, ${SPOILS_SCC}`;
}

/** Gives the instruction that then leaves the function. */
export function emitEpilogue(site: Site, saves: Saves, exit: MachineInstruction): MachineInstruction {
  const { fn, sp, fp, isRealigned, isWholeWave } = site.plan;
  const results = effectsOf(exit, site.builder).reads;
  const passage = passageOf(site, saves);
  if (passage && fn.frame.size + paddingOf(site) > 0) site.emit`${sp} = frame-destroy COPY ${isRealigned ? BP : fp}`;
  moveScalars(site, saves, passage, false);
  const leavesWholeWave = isWholeWave && exit.flow?.kind !== "end";
  if (!leavesWholeWave) moveWholeWave(site, saves, false, results);
  const last = leavesWholeWave ? leaveWholeWave(site, saves, exit, results) : exit;
  if (passage) site.emit`${fp} = ${passage.isHome ? "frame-destroy " : ""}COPY ${passage.register}`;
  return last;
}
