import type { LaneAccess, LaneAccesses } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { lowBytes } from "../../state/heap.js";
import { Space } from "../../state/in-flight.js";
import { ACCESS_LANES, Field, STAGING } from "../../state/layout.js";
import { forgetWholeGranules } from "../../state/lds-summary.js";
import type { Wave } from "../../state/wave.js";
import type { Machine } from "../machine.js";
import type { Computer } from "./computer.js";

/** Moves the data of an access, and its unset bits, between registers and memory. What lies outside reads as zero. */
export class Transfer {
  constructor(
    private readonly machine: Machine,
    private readonly computer: Computer,
    private readonly accesses: LaneAccesses,
  ) {}

  run(wave: Wave, site: Site, step: AccessStep): void {
    if (step.lanes === ACCESS_LANES) this.clearDestination(wave, step);
    for (const access of this.accesses.lanes) {
      if (step.kind === "load") this.load(wave, site, step, access);
      else if (step.kind === "store") this.store(wave, site, step, access);
      else this.update(wave, site, step, access);
    }
  }

  private clearDestination(wave: Wave, { file, into, bytes }: AccessStep): void {
    if (into === undefined) return;
    for (let register = into; register < into + bytes / 4; register++) {
      for (let lane = 0; lane < (file === "scalar" ? 1 : wave.size); lane++) {
        wave.write(file, register, lane, 0);
        wave.setUnsetBits(file, register, lane, 0);
      }
    }
  }

  private load(wave: Wave, site: Site, step: AccessStep, access: LaneAccess): void {
    const { file, into, bytes } = step;
    if (into === undefined) return;
    const { tracksUnset, origins, heap } = this.machine;
    const pair = this.isSharedPair(step, access) ? heap.loadPair(access.host) : undefined;
    for (let byte = 0; byte < bytes; byte += 4) {
      const register = into + byte / 4;
      const width = Math.min(bytes - byte, 4);
      const inside = Math.max(Math.min(access.bytesInside - byte, width), 0);
      wave.write(file, register, access.lane, pair ? pair[byte / 4] : this.read(access, byte, inside, 0));
      if (!tracksUnset) continue;
      const excess = access.bytesInside > 0 ? lowBytes(width) & ~lowBytes(inside) : 0;
      const unset = this.accesses.isExplained ? 0 : this.readUnset(step, access, byte, inside) | excess;
      wave.setUnsetBits(file, register, access.lane, unset);
      if (unset === 0) continue;
      step.loadedUnset = true;
      origins?.load(wave, site, { file, register, lane: access.lane }, access, this.accesses.hostOf(access, byte));
    }
  }

  private store(wave: Wave, site: Site, step: AccessStep, access: LaneAccess): void {
    const { file, bytes } = step;
    const pair: number[] | undefined = this.isSharedPair(step, access) ? [] : undefined;
    for (let byte = 0; byte < access.bytesInside; byte += 4) {
      const value = wave.read(file, STAGING[file].data + byte / 4, access.lane);
      const width = Math.min(bytes - byte, 4);
      if (pair) pair.push(value);
      else this.write(access, byte, width, 0, value);
    }
    if (pair) this.machine.heap.storePair(access.host, pair);
    this.noteStore(wave, site, step, access);
  }

  /** It may be a 64-bit atomic load or store, which no other thread must see in halves. */
  private isSharedPair({ bytes }: AccessStep, { space, host, bytesInside }: LaneAccess): boolean {
    if (bytes !== 8 || bytesInside !== 8 || space !== Space.global || host % 8 !== 0) return false;
    return this.machine.launch.threads > 1;
  }

  /** An atomic. Other threads may be at the same word, so the new value goes in by compare-and-swap. */
  private update(wave: Wave, site: Site, step: AccessStep, access: LaneAccess): void {
    const { file, into = 0, bytes, update } = step;
    const { lane, host } = access;
    const isShared = access.space === Space.global && access.bytesInside > 0 && host % bytes === 0;
    const wordsAt = (register: number): number[] => [
      wave.read(file, register, lane),
      bytes > 4 ? wave.read(file, register + 1, lane) : 0,
    ];
    for (;;) {
      this.load(wave, site, step, access);
      if (update) this.computer.runLane(wave, site, update, lane);
      if (!isShared) break;
      const [found, next] = [wordsAt(into), wordsAt(STAGING[file].data)];
      if (!this.machine.heap.compareAndSwap(host, bytes, found, next)) continue;
      this.noteStore(wave, site, step, access);
      return;
    }
    this.store(wave, site, step, access);
  }

  private noteStore(wave: Wave, site: Site, step: AccessStep, access: LaneAccess): void {
    const { file, bytes } = step;
    const { space, region, lane } = access;
    const { tracksUnset, origins, shadows, heap } = this.machine;
    if (space === Space.scratch && access.bytesInside > 0) {
      wave.setScalar(Field.storeTop, Math.max(wave.scalar(Field.storeTop), access.offset + bytes));
    }
    if (!tracksUnset) return;
    for (let byte = 0; byte < access.bytesInside; byte += 4) {
      const register = STAGING[file].data + byte / 4;
      const width = Math.min(bytes - byte, 4);
      const unset = wave.unsetBits(file, register, lane) & lowBytes(width);
      if (unset !== 0 && space === Space.global) step.metUnsetRegion = true;
      const plane = this.planeOf(step, access);
      if (plane !== 0) this.write(access, byte, width, plane, space === Space.global ? unset : ~unset);
      if (unset === 0) continue;
      const host = this.accesses.hostOf(access, byte);
      if (space === Space.lds) forgetWholeGranules(wave, this.machine.target);
      origins?.store(wave, { file, register, lane }, access, host);
      if (space !== Space.global || !region) continue;
      const storers = shadows.need(region, "storer");
      for (const end of [host, host + width - 1]) heap.words[(end + storers) >>> 2] = site.address + 1;
    }
  }

  /** The distance to the shadow of an access, or 0. LDS and scratch mark written bits; global memory marks unset ones. */
  private planeOf(step: AccessStep, { space, region, bytesInside }: LaneAccess): number {
    const { slotPlan, shadows } = this.machine;
    if (space !== Space.global) return space === Space.lds ? slotPlan.ldsPlane : slotPlan.scratchPlane;
    if (!region || bytesInside === 0) return 0;
    // Translated code for such a step expects a shadow in every region that it meets.
    if (step.metUnsetRegion) return shadows.need(region, "unset");
    const plane = shadows.find(region, "unset");
    step.metUnsetRegion = plane !== 0;
    return plane;
  }

  private readUnset(step: AccessStep, access: LaneAccess, byte: number, width: number): number {
    const plane = this.planeOf(step, access);
    if (plane === 0) return 0;
    const marks = this.read(access, byte, width, plane);
    return access.space === Space.global ? marks : ~marks & lowBytes(width);
  }

  private read(access: LaneAccess, byte: number, width: number, plane: number): number {
    const { heap } = this.machine;
    if (width === 4 && (access.host & 3) === 0) return heap.words[(this.accesses.hostOf(access, byte) + plane) >>> 2];
    let value = 0;
    for (let index = 0; index < width; index++)
      value |= heap.bytes[this.accesses.hostOf(access, byte + index) + plane] << (8 * index);
    return value;
  }

  private write(access: LaneAccess, byte: number, width: number, plane: number, value: number): void {
    const { heap } = this.machine;
    if (width === 4 && (access.host & 3) === 0) {
      heap.words[(this.accesses.hostOf(access, byte) + plane) >>> 2] = value;
      return;
    }
    for (let index = 0; index < width; index++)
      heap.bytes[this.accesses.hostOf(access, byte + index) + plane] = value >> (8 * index);
  }
}
