import { AGPR0 } from "../../isa/registers.js";
import type { Triple } from "../job.js";
import type { Machine } from "../machine.js";
import { Group } from "../state/group.js";
import { Field, ringOf, SCALAR_VALUES, shadowOf, waveBytes } from "../state/layout.js";
import { Wave } from "../state/wave.js";
import { setInitialRegisters, userSgprValues, workItemRows } from "./initial-registers.js";
import { WORK_AREA_BYTES } from "./memory-plan.js";

const LARGEST_EXTENT = 2048;

/**
 * Starts work-groups in a thread's slots. Nothing of an earlier group shows in a slot, so results do not depend on
 * which thread ran what.
 */
export class Launcher {
  private readonly freeSlots: number[] = [];
  private readonly userSgprs: readonly number[];
  /** By the shape of the group and the wave's place in it. */
  private readonly idRows = new Map<number, Int32Array>();
  /** The slots that this dispatch has used, and that therefore need only a partial reset. */
  private readonly usedSlots = new Set<number>();

  constructor(private readonly machine: Machine) {
    const { plan, slotPlan, workArea } = machine;
    const slots = Math.floor((plan.threadBytes - WORK_AREA_BYTES) / slotPlan.bytes);
    for (let slot = slots - 1; slot >= 0; slot--)
      this.freeSlots.push(workArea + WORK_AREA_BYTES + slot * slotPlan.bytes);
    this.userSgprs = userSgprValues(machine);
  }

  get hasRoom(): boolean {
    return this.freeSlots.length > 0;
  }

  /** Needs `hasRoom`. */
  start(number: number): Group {
    const { machine } = this;
    const { heap, slotPlan, waveSize, dispatch } = machine;
    const { groups, groupSize, lastGroupSize = groupSize } = dispatch;
    const [across, down] = groups;
    const id: Triple = [number % across, Math.floor(number / across) % down, Math.floor(number / (across * down))];
    const extent = (axis: number): number => (id[axis] === groups[axis] - 1 ? lastGroupSize : groupSize)[axis];
    const group = new Group(number, id, [extent(0), extent(1), extent(2)], this.takeSlot());

    heap.fill(group.slot, slotPlan.firstWave, 0);
    const attributes = dispatch.shader?.lds?.(id).subarray(0, slotPlan.ldsBytes);
    if (attributes) {
      heap.bytes.set(attributes, group.slot);
      heap.fill(group.slot + slotPlan.ldsPlane, attributes.length, -1);
    }
    group.liveWaves = Math.ceil((extent(0) * extent(1) * extent(2)) / waveSize);
    for (let index = 0; index < group.liveWaves; index++) {
      group.waves.push(
        new Wave(heap, group.slot + slotPlan.firstWave + index * slotPlan.waveStride, waveSize, group, index),
      );
    }
    for (const wave of group.waves) this.resetWave(wave);
    for (const check of machine.checks.startGroup) check.startGroup(group);
    return group;
  }

  retire(group: Group): void {
    const { heap, slotPlan } = this.machine;
    for (const wave of group.waves) {
      const scratch = wave.scalar(Field.scratch) >>> 0;
      const used = Math.max(wave.scratchUsed, wave.scalar(Field.storeTop));
      if (used === 0) continue;
      const bytes = Math.min(used + 8, slotPlan.scratchCapacity) * wave.size;
      heap.fill(scratch, bytes, 0);
      heap.fill(scratch + slotPlan.scratchPlane, bytes, 0);
    }
    this.freeSlots.push(group.slot);
  }

  /** Leaves the slots as a fresh heap has them, since the next dispatch divides them differently. */
  clearSlots(): void {
    for (const slot of this.usedSlots) this.machine.heap.fill(slot, this.machine.slotPlan.bytes, 0);
  }

  private takeSlot(): number {
    const slot = this.freeSlots[this.freeSlots.length - 1];
    this.freeSlots.pop();
    this.usedSlots.add(slot);
    return slot;
  }

  private resetWave(wave: Wave): void {
    const { machine } = this;
    const { slotPlan, dispatch } = machine;
    const fillScalars = (first: number, end: number, value: number): void =>
      machine.heap.fill(wave.base + 4 * first, 4 * (end - first), value);
    fillScalars(0, SCALAR_VALUES, 0);
    fillScalars(Field.pc, ringOf(0), 0);
    if (machine.tracksUnset) fillScalars(SCALAR_VALUES, Field.pc, -1);

    // A register beyond the descriptor's count is a fault by itself, so what it holds does not matter.
    const { vgprs, accumOffset = vgprs } = dispatch.kernel.descriptor;
    const agprs = { none: 0, separate: vgprs, unified: vgprs - accumOffset }[machine.target.accumulators];
    this.resetVectors(wave, 0, dispatch.kernel.shader ? AGPR0 : Math.min(accumOffset, AGPR0));
    this.resetVectors(wave, AGPR0, Math.min(agprs, AGPR0));

    wave.setScalar(Field.lds, wave.group.slot);
    wave.setScalar(Field.ldsLimit, slotPlan.ldsBytes);
    wave.setScalar(Field.scratch, wave.base + waveBytes(wave.size));
    wave.setScalar(Field.scratchLimit, slotPlan.scratchBytes);
    wave.dynamicVgprs = dispatch.kernel.shader?.dynamicVgprBlock;
    wave.isWatched = wave.dynamicVgprs !== undefined;
    setInitialRegisters(machine, wave, this.userSgprs, this.idRowsOf(wave));
  }

  private idRowsOf(wave: Wave): Int32Array {
    const [width, height] = wave.group.size;
    const key = (height * LARGEST_EXTENT + width) * LARGEST_EXTENT + wave.index;
    const rows = this.idRows.get(key) ?? workItemRows(this.machine, wave);
    this.idRows.set(key, rows);
    return rows;
  }

  private resetVectors(wave: Wave, first: number, count: number): void {
    if (count <= 0) return;
    const fillRows = (row: number, value: number): void =>
      wave.heap.fill(4 * wave.indexOf("vector", row, 0), 4 * count * wave.size, value);
    fillRows(first, 0);
    if (this.machine.tracksUnset) fillRows(shadowOf("vector", first), -1);
  }
}
