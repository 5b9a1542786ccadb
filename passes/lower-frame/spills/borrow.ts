// Frees a VGPR where none is free, by way of a scavenging slot.

import type { RegisterRange } from "../../../isa/registers.js";
import type { MachineInstruction } from "../../ir/instruction.js";
import { meets, setOf } from "../../registers/set.js";
import { firstIn, VECTORS } from "../registers.js";
import { noneFree, type Site } from "../site.js";
import { transfer } from "./transfer.js";

const LOOK_BACK = 24;

/** LLVM takes the register that the code before the subject has left alone for longest. */
function longestUntouched(site: Site): RegisterRange | undefined {
  const isOnItsOwn = ({ mir }: MachineInstruction): boolean => !mir?.isBundled;
  const earlier = [...(site.around?.earlier ?? []), ...site.code].filter(isOnItsOwn).slice(-LOOK_BACK);
  let touched = site.plan.reserved | site.touchedBy(site.subject) | site.pinned;
  let survivor = firstIn(VECTORS, touched);
  for (const instruction of earlier.reverse()) {
    if (!survivor || instruction.mir?.flags.includes("frame-setup")) break;
    touched |= site.touchedBy(instruction);
    const next = meets(touched, survivor) ? firstIn(VECTORS, touched) : survivor;
    if (!next) break;
    survivor = next;
  }
  return survivor;
}

/** Takes a scavenging slot that no code around the site is using. */
export function takeScavengingSlot(site: Site): number {
  const busy = [...(site.around?.busySlots.values() ?? []), ...site.slotsInUse];
  const slot = site.plan.scavengingSlots.find((each) => !busy.includes(each));
  if (slot === undefined) throw noneFree(site.plan, "VGPR or scavenging slot");
  site.slotsInUse.add(slot);
  return slot;
}

interface Loan {
  readonly register: RegisterRange;
  /** Where its value waits; absent if it had none. */
  readonly slot?: number;
}

/** A whole-wave function runs in lanes that its caller had off, and saves them only in the VGPRs that it names. */
function mayHoldValues({ plan, hasOtherLanes }: Site, dead: RegisterRange): boolean {
  const isUnsaved = plan.isWholeWave && !meets(setOf(...(plan.fn.mir?.wholeWaveRegisters ?? [])), dead);
  return plan.hasValuesInInactiveLanes && (hasOtherLanes || isUnsaved);
}

function borrowVgpr(site: Site): Loan {
  const free = site.find(VECTORS);
  if (free && !mayHoldValues(site, free)) return { register: free };
  const data = free ?? longestUntouched(site);
  if (!data) throw noneFree(site.plan, "VGPR");
  const slot = takeScavengingSlot(site);
  if (free) site.emit`${data} = IMPLICIT_DEF`;
  transfer(site, { isSave: true, data, isKill: true, slot });
  return { register: data, slot };
}

/** Gives `work` a VGPR for the code that it emits. */
export function withVgpr(site: Site, work: (register: RegisterRange) => void): void {
  const { register, slot } = borrowVgpr(site);
  work(register);
  if (slot === undefined) return;
  transfer(site, { isSave: false, data: register, slot });
  site.slotsInUse.delete(slot);
}

/** A VGPR that the subject may use too. */
export function scavengeVgpr(site: Site): RegisterRange {
  const { register, slot } = borrowVgpr(site);
  if (slot === undefined) return register;
  site.around?.busySlots.set(site.code[site.code.length - 1], slot);
  site.afterwards(() => transfer(site, { isSave: false, data: register, slot }));
  return register;
}
