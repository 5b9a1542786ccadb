import { alignUp } from "../../../isa/code-object/byte-reader.js";
import { Derailed, limitReached } from "../../../isa/errors.js";
import { SCC } from "../../../isa/registers.js";
import { entersFunction } from "../../../isa/rules/call-abi.js";
import type { Control } from "../../../isa/semantics/operation.js";
import { type Export, exportedExtent, forEachExported } from "../../code/exports.js";
import type { Site } from "../../code/site.js";
import type { Group } from "../../state/group.js";
import { CONDITION, STAGING } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import type { Machine } from "../machine.js";
import { CountedBarriers } from "./counted-barriers.js";
import { trap } from "./trap.js";

const DEEPEST_CALL = 100_000;
const MOST_VGPR_BLOCKS = 8;
/** `llvm.debugtrap`, which does nothing when no debugger is attached. */
const DEBUG_TRAP = 3;

/** In a group of one wave the signal does nothing, so LLVM sets SCC beforehand. */
function tellIfFirst(wave: Wave): void {
  const { waves } = wave.group;
  if (waves.length === 1) return;
  wave.define(SCC, Number(waves.every(({ barriersSignalled }) => barriersSignalled <= wave.barriersSignalled)));
}

/** Branches, calls, barriers and the end of a wave. The wave's PC is already at the next instruction. */
export class ControlUnit {
  private readonly countedBarriers: CountedBarriers;

  constructor(private readonly machine: Machine) {
    this.countedBarriers = new CountedBarriers(machine);
  }

  run(wave: Wave, site: Site, control: Control): void {
    const { checks } = this.machine;
    if (control.kind === "export") this.saveExported(wave, control);
    for (const check of checks.control) check.control(wave, site, control);
    switch (control.kind) {
      case "branch":
        if (control.when && wave.scalar(CONDITION) === 0) break;
        site.branchesTaken++;
        wave.pc = control.target;
        break;
      case "call":
        this.call(wave, site);
        break;
      case "jump":
        this.jump(wave, site);
        break;
      case "barrier":
        if (control.tellsIfFirst) tellIfFirst(wave);
        if (control.signals) this.signalBarrier(wave, site);
        if (control.waits) this.awaitBarrier(wave, site);
        break;
      case "counted-barrier":
        this.countedBarriers.run(wave, site, control);
        break;
      case "wave-sync":
        this.machine.waveSync.run(wave, site, control.action);
        break;
      case "end":
        this.end(wave);
        break;
      case "release-vgprs":
        for (const check of checks.releaseVgprs) check.releaseVgprs(wave, site);
        break;
      case "allocate-vgprs":
        this.allocateVgprs(wave);
        break;
      case "export":
        this.exportLanes(wave, control);
        break;
      case "trap":
        if (control.id !== DEBUG_TRAP) trap(this.machine, wave, site);
        break;
      default:
    }
  }

  private goTo(wave: Wave, site: Site, target: number): void {
    const { findings, locator } = this.machine;
    if (locator.isCode(target) && (target & 3) === 0) {
      wave.pc = target;
      return;
    }
    locator.refuseUndefined(site.address, target);
    const message = `the wave jumps to 0x${(target + locator.loadAddress).toString(16)}, where there is no code`;
    // After an earlier fault, such as a spoilt return address, this is only its effect.
    if (findings.logged.length === 0)
      findings.report(wave, { rule: "out-of-bounds", kind: "jump-outside-code", address: site.address, message });
    throw new Derailed(`${locator.describe(site.address)}: ${message}`);
  }

  private call(wave: Wave, site: Site): void {
    this.goTo(wave, site, this.machine.locator.jumpTargetOf(wave));
    // A subroutine is a part of its caller, so its call and its return are plain jumps.
    if (entersFunction(site.instruction, wave.pc, this.machine.code.functionAt(wave.pc)))
      this.enter(wave, site, undefined);
  }

  /** Notes that a call has brought the wave to where it is. */
  enter(wave: Wave, site: Site, checksum: number | undefined): void {
    if (wave.calls.length >= DEEPEST_CALL) {
      throw limitReached(
        `${this.machine.locator.describe(site.address)}: calls are nested more than ${DEEPEST_CALL} deep`,
      );
    }
    const step = wave.instructions - 1;
    wave.calls.push({ address: site.address, returnAddress: site.next, callee: wave.pc, step, checksum });
    for (const check of this.machine.checks.call) check.call(wave, site);
  }

  private jump(wave: Wave, site: Site): void {
    const { calls } = wave;
    const returnAddress = calls.length > 0 ? calls[calls.length - 1].returnAddress : undefined;
    let target = this.machine.locator.jumpTargetOf(wave);
    if (target !== returnAddress) {
      for (const check of this.machine.checks.jump) check.jump(wave, site);
      // A check that reported a spoilt return address has restored it.
      target = this.machine.locator.jumpTargetOf(wave);
    }
    if (target !== returnAddress) {
      this.goTo(wave, site, target);
      return;
    }
    for (const check of this.machine.checks.return) check.return(wave, site);
    wave.calls.pop();
    wave.pc = target;
  }

  private signalBarrier(wave: Wave, site: Site): void {
    for (const check of this.machine.checks.signalBarrier) check.signalBarrier(wave, site);
    wave.barriersSignalled++;
    this.releaseBarriers(wave.group);
  }

  private awaitBarrier(wave: Wave, site: Site): void {
    const { group } = wave;
    if (group.waves.length === 1)
      wave.barriersSignalled = group.barriersReleased = Math.max(group.barriersReleased, wave.barriersPassed + 1);
    if (group.barriersReleased > wave.barriersPassed) {
      this.passBarrier(wave);
      return;
    }
    wave.status = "at-barrier";
    wave.waitsAt = site.address;
  }

  private releaseBarriers(group: Group): void {
    if (!group.barrierIsComplete) return;
    group.barriersReleased++;
    for (const check of this.machine.checks.releaseBarrier) check.releaseBarrier(group);
    for (const wave of group.waves) if (wave.status === "at-barrier") this.passBarrier(wave);
  }

  private passBarrier(wave: Wave): void {
    wave.status = "ready";
    wave.barriersPassed++;
    for (const check of this.machine.checks.passBarrier) check.passBarrier(wave);
  }

  private end(wave: Wave): void {
    for (const check of this.machine.checks.endWave) check.endWave(wave);
    wave.status = "ended";
    const { group } = wave;
    group.liveWaves--;
    this.releaseBarriers(group);
    if (group.cluster && group.liveWaves === 0) this.countedBarriers.dropGroup(group, group.cluster);
  }

  private saveExported(wave: Wave, control: Export): void {
    const { launch, memory } = this.machine;
    const extent = exportedExtent(launch, wave, control);
    if (extent) memory.undo.beforeWrite(extent.region, extent.offset, extent.size);
  }

  private exportLanes(wave: Wave, control: Export): void {
    forEachExported(this.machine.launch, wave, control, ({ host }, offset, lane, channel) => {
      wave.words[(host + offset) >>> 2] = wave.read("vector", STAGING.vector.data + channel, lane);
    });
  }

  private allocateVgprs(wave: Wave): void {
    const block = this.machine.kernel.shader?.dynamicVgprBlock;
    const wanted = block && alignUp(wave.scalar(CONDITION) >>> 0, block);
    const succeeds = block !== undefined && wanted !== undefined && wanted <= MOST_VGPR_BLOCKS * block;
    if (succeeds) wave.dynamicVgprs = wanted;
    wave.define(SCC, Number(succeeds));
  }
}
