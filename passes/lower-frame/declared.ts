// What the header of a function in MIR says about its frame, beyond what the other passes read.

import { switchValue } from "../../isa/lit/flags.js";
import type { RegisterRange } from "../../isa/registers.js";
import type { MachineFunction } from "../ir/module.js";
import { registerNamed } from "../mir/registers.js";

/** The pass that saves SGPRs, and those before it at which tests start. */
const SAVES_SCALARS = /^(si-lower-sgpr-spills|greedy|regallocfast)$/;

type Section = "frameInfo" | "machineFunctionInfo";

const valueAt = ({ mir }: MachineFunction, section: Section, key: string): unknown =>
  (mir?.document[section] as Record<string, unknown> | null | undefined)?.[key];

export const declares = (fn: MachineFunction, section: Section, key: string): boolean =>
  valueAt(fn, section, key) === true;

/** The key may have one register or a list. Placeholders such as `$sp_reg` are left out. */
export function declaredRegisters(fn: MachineFunction, key: string): RegisterRange[] {
  const names = [valueAt(fn, "machineFunctionInfo", key)].flat();
  return names.flatMap((name) => (typeof name === "string" && registerNamed(name.slice(1))) || []);
}

export const declaredRegister = (fn: MachineFunction, key: string): RegisterRange | undefined =>
  declaredRegisters(fn, key).at(0);

/** Whether these passes have taken a VGPR for SGPRs, beyond those that the header lists. */
export const hasNewLaneRegister = (fn: MachineFunction): boolean =>
  (fn.mir?.laneRegisters.length ?? 0) > declaredRegisters(fn, "spillPhysVGPRs").length;

/** Whether each block's `liveins` can be trusted. */
export const tracksLiveness = ({ mir }: MachineFunction): boolean => mir?.document.tracksRegLiveness === true;

/**
 * A file whose RUN line has llc start or stop at the frame is a test of that step, and may leave out what would make it run. In
 * any other file, the code fills the gaps of the header.
 */
export const isTakenAtItsWord = ({ mir }: MachineFunction): boolean =>
  mir?.llcPasses?.some((pass) => /^prolog-?epilog$/.test(pass)) ?? false;

/** LLVM saves SGPRs in an earlier pass, which a test may leave out. */
export const wantsScalarsSaved = (fn: MachineFunction): boolean =>
  !isTakenAtItsWord(fn) || (fn.mir?.llcPasses?.some((pass) => SAVES_SCALARS.test(pass)) ?? false);

/** Whether the RUN line leaves one kind of spill to registers on. */
export const maySpill = ({ mir }: MachineFunction, kind: "sgpr-to-vgpr" | "vgpr-to-agpr"): boolean =>
  switchValue(mir?.llcFlags ?? [], `amdgpu-spill-${kind}`) ?? true;
