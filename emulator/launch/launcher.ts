import type { Batch } from "../engine.js";
import type { Triple } from "../job.js";
import type { Machine } from "../machine.js";
import { Group } from "../state/group.js";
import { Field, waveBytes } from "../state/layout.js";
import { Wave } from "../state/wave.js";
import { WORK_AREA_BYTES } from "../state/work-area.js";
import {
  type GroupIdRegister,
  groupIdRegisters,
  setGroupRegisters,
  setWaveRegisters,
  userSgprValues,
} from "./initial-registers.js";
import { groupCount } from "./memory-plan.js";
import { blankingFills, WaveImages } from "./wave-images.js";

/** Making images costs about as much as starting this many waves without them. */
const WAVES_WORTH_IMAGES = 32;

/** With checks on, the planes that follow LDS are cleared too. */
export const ldsBytesToClear = ({ rules, slotPlan }: Machine): number =>
  rules.size > 0 ? slotPlan.firstWave : slotPlan.ldsPlane;

/**
 * Starts work-groups in a thread's slots. Nothing of an earlier group shows in a slot, so results do not depend on
 * which thread ran what.
 */
export class Launcher {
  /** The slots that this dispatch has used, and that therefore need only a partial reset. */
  private readonly usedSlots: number[] = [];
  private readonly freeSlots: number[] = [];
  private readonly slotCount: number;
  private readonly userSgprs: readonly number[];
  private readonly idRegisters: readonly GroupIdRegister[];
  /** Of a group of the full size. */
  private images: WaveImages | undefined;

  constructor(private readonly machine: Machine) {
    this.slotCount = Math.floor((machine.plan.threadBytes - WORK_AREA_BYTES) / machine.slotPlan.bytes);
    this.userSgprs = userSgprValues(machine);
    this.idRegisters = groupIdRegisters(machine);
  }

  get hasRoom(): boolean {
    return this.freeSlots.length > 0 || this.usedSlots.length < this.slotCount;
  }

  /** Where an engine may run groups by itself, if they all start alike and one has ended. */
  get placeForBatch(): Pick<Batch, "slot" | "restoreWaves"> | undefined {
    const { lastGroupSize, groupSize, onlyGroups, shader } = this.machine.dispatch;
    const slot = this.freeSlots.at(-1);
    const areAlike =
      !onlyGroups && !shader && (lastGroupSize ?? groupSize).every((one, axis) => one === groupSize[axis]);
    return areAlike && this.images && slot !== undefined ? { slot, restoreWaves: this.images.restoreWaves } : undefined;
  }

  /** Needs `hasRoom`. */
  start(number: number): Group {
    const group = this.adopt(number);
    this.resetLds(group);
    this.resetWaves(group);
    for (const wave of group.waves) this.placeWave(wave);
    for (const check of this.machine.checks.startGroup) check.startGroup(group);
    return group;
  }

  /** Makes the objects for a group in the next free slot, and leaves the slot as it is. */
  adopt(number: number): Group {
    const { machine } = this;
    const { heap, slotPlan, waveSize } = machine;
    const { groups } = machine.dispatch;
    const row = Math.floor(number / groups[0]);
    const id: Triple = [number % groups[0], row % groups[1], Math.floor(row / groups[1])];
    const size = this.sizeOfGroup(id);
    const group = new Group(number, id, size, this.freeSlots.pop() ?? this.newSlot());

    group.liveWaves = Math.ceil((size[0] * size[1] * size[2]) / waveSize);
    for (let index = 0; index < group.liveWaves; index++) {
      const base = group.slot + slotPlan.firstWave + index * slotPlan.waveStride;
      group.waves.push(new Wave(heap, base, waveSize, group, index));
    }
    return group;
  }

  retire(group: Group): void {
    const { heap, slotPlan } = this.machine;
    for (const wave of group.waves) {
      const used = Math.max(wave.scalar(Field.scratchUsed), wave.scalar(Field.storeTop));
      if (used === 0) continue;
      const scratch = wave.scalar(Field.scratch) >>> 0;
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

  private newSlot(): number {
    const { workArea, slotPlan } = this.machine;
    const slot = workArea + WORK_AREA_BYTES + this.usedSlots.length * slotPlan.bytes;
    this.usedSlots.push(slot);
    return slot;
  }

  /** Gives the dispatch's own `groupSize` for a group of the full size. */
  private sizeOfGroup(id: Triple): Triple {
    const { groups, groupSize, lastGroupSize } = this.machine.dispatch;
    if (!lastGroupSize) return groupSize;
    const extent = (axis: number): number => (id[axis] === groups[axis] - 1 ? lastGroupSize : groupSize)[axis];
    const size: Triple = [extent(0), extent(1), extent(2)];
    return size.every((one, axis) => one === groupSize[axis]) ? groupSize : size;
  }

  private resetLds({ slot, id }: Group): void {
    const { heap, slotPlan, dispatch } = this.machine;
    if (slotPlan.ldsBytes === 0) return;
    heap.fill(slot, ldsBytesToClear(this.machine), 0);
    const attributes = dispatch.shader?.lds?.(id).subarray(0, slotPlan.ldsBytes);
    if (!attributes) return;
    heap.bytes.set(attributes, slot);
    heap.fill(slot + slotPlan.ldsPlane, attributes.length, -1);
  }

  /** Sets all that is the same in every group of a size. */
  private resetWaves({ waves, size }: Group): void {
    const { machine } = this;
    const { heap, slotPlan, dispatch } = machine;
    const isFullSize = size === dispatch.groupSize;
    if (isFullSize && this.images) {
      this.images.restoreWaves(waves[0].base, waves.length);
      return;
    }
    const fills = blankingFills(machine, waves[0]);
    for (const wave of waves) {
      for (const { start, end, word } of fills) heap.fill(wave.base + start, end - start, word);
      wave.setScalar(Field.ldsLimit, slotPlan.ldsBytes);
      wave.setScalar(Field.scratchLimit, slotPlan.scratchBytes);
      setWaveRegisters(machine, wave, this.userSgprs);
    }
    if (isFullSize && groupCount(dispatch) * waves.length >= WAVES_WORTH_IMAGES)
      this.images = new WaveImages(machine, waves);
  }

  private placeWave(wave: Wave): void {
    const { machine } = this;
    wave.setScalar(Field.lds, wave.group.slot);
    wave.setScalar(Field.scratch, wave.base + waveBytes(wave.size));
    wave.dynamicVgprs = machine.dispatch.kernel.shader?.dynamicVgprBlock;
    wave.isWatched = wave.dynamicVgprs !== undefined;
    setGroupRegisters(machine, wave, this.idRegisters);
  }
}
