// SGPRs reach memory through the lanes of a VGPR. Those lanes may be off and hold values, so the VGPR is always saved.

import type { RegisterRange } from "../../../isa/registers.js";
import { partsOf, vgpr } from "../../mir/registers.js";
import { setOf } from "../../registers/set.js";
import { killed, line, SPOILS_SCC } from "../code.js";
import { numberedScalars, VECTORS } from "../registers.js";
import { noneFree, type Site } from "../site.js";
import { takeScavengingSlot } from "./borrow.js";
import type { Spill } from "./pseudos.js";
import { transfer } from "./transfer.js";

class ScalarSpill {
  private readonly through: RegisterRange;
  /** Whether the active lanes of `through` hold values too. */
  private readonly isLive: boolean;
  private readonly scavengingSlot: number;

  constructor(
    private readonly site: Site,
    private readonly spill: Spill,
  ) {
    const free = site.find(VECTORS);
    this.through = free ?? vgpr(0);
    this.isLive = !free;
    this.scavengingSlot = takeScavengingSlot(site);
  }

  lower(): void {
    const { site } = this;
    const execCopy = site.find(numberedScalars(site.builder.exec.count));
    site.pinned |= setOf(this.through, execCopy);
    site.hasOtherLanes = true;
    if (execCopy) this.withExecIn(execCopy);
    else if (site.isSccLive) throw noneFree(site.plan, "SGPR");
    else this.withExecInverted();
  }

  private withExecIn(copy: RegisterRange): void {
    const { site, spill } = this;
    const { exec, maskType } = site.builder;
    site.emit`${copy} = S_MOV_${maskType} ${exec}`;
    site.emit`${exec} = S_MOV_${maskType} ${2 ** spill.data.count - 1}${this.naming("implicit-def")}`;
    this.moveOldValue(true);
    this.moveLanes(() => this.moveSlot(true));
    this.moveOldValue(false);
    site.emit`${exec} = S_MOV_${maskType} killed ${copy}${this.naming("implicit killed")}`;
  }

  /** With no SGPR to hold EXEC, each access is made twice: for the active lanes, and for the others. */
  private withExecInverted(): void {
    if (this.isLive) this.moveOldValue(true, false);
    this.invertExec(this.naming("implicit-def"));
    this.moveOldValue(true);
    this.moveLanes(() => {
      this.moveSlot(false);
      this.invertExec();
      this.moveSlot(true);
      this.invertExec();
    });
    this.moveOldValue(false);
    this.invertExec(this.naming("implicit killed"));
    if (this.isLive) this.moveOldValue(false);
  }

  /** Makes a dead VGPR look live for as long as its inactive lanes are on. */
  private naming(role: string): string {
    return this.isLive ? "" : line`, ${role} ${this.through}`;
  }

  private invertExec(implicit = ""): void {
    const { exec, maskType } = this.site.builder;
    this.site.emit`${exec} = S_NOT_${maskType} ${exec}, ${SPOILS_SCC}${implicit}`;
  }

  private moveOldValue(isSave: boolean, isKill = isSave): void {
    transfer(this.site, { isSave, data: this.through, isKill, slot: this.scavengingSlot });
  }

  private moveSlot(isLast: boolean): void {
    const { isSave, slot, standIns } = this.spill;
    transfer(this.site, { isSave, data: this.through, isKill: isSave && isLast, slot, standIns });
  }

  private moveLanes(moveSlot: () => void): void {
    const { site, through } = this;
    const { isSave, data, isKill } = this.spill;
    if (!isSave) moveSlot();
    for (const [lane, register] of partsOf(data).entries()) {
      const isLast = lane === data.count - 1;
      if (isSave) {
        const tuple = data.count > 1 ? line`, implicit ${killed(isKill && isLast)}${data}` : "";
        const source = line`${killed(isKill && data.count === 1)}${register}`;
        site.emit`${through} = SI_SPILL_S32_TO_VGPR ${source}, ${lane}, ${lane === 0 ? "undef " : ""}${through}${tuple}`;
      } else {
        const tuple = data.count > 1 && lane === 0 ? line`, implicit-def ${data}` : "";
        site.emit`${register} = SI_RESTORE_S32_FROM_VGPR ${killed(isLast)}${through}, ${lane}${tuple}`;
      }
    }
    if (isSave) moveSlot();
  }
}

export const lowerScalarSpill = (site: Site, spill: Spill): void => new ScalarSpill(site, spill).lower();
