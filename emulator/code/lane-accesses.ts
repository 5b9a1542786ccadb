import { FLAT_SCRATCH } from "../../isa/registers.js";
import { evaluate } from "../../isa/semantics/evaluate.js";
import type { Pair } from "../../isa/semantics/expr.js";
import { isInScratchWindow, placeInWave } from "../../isa/semantics/memory/flat-scratch.js";
import { PRIVATE_APERTURE, SHARED_APERTURE, WAVE_SCRATCH_BASE } from "../../isa/semantics/operation.js";
import type { WaveSize } from "../../isa/targets.js";
import type { Region } from "../memory/address-space.js";
import type { RegionTable } from "../memory/region-table.js";
import { Space } from "../state/in-flight.js";
import { type Lanes, NO_LANES, oneLane, unite } from "../state/lanes.js";
import { ACCESS_LANES, Field, HOSTS, STAGING, WAVE_OFFSET } from "../state/layout.js";
import type { SlotPlan } from "../state/slot-plan.js";
import type { Wave } from "../state/wave.js";
import type { AccessStep } from "./steps.js";

/** Where one lane's access goes. */
export class LaneAccess {
  lane = 0;
  space: Space = Space.global;
  /** From the start of the region, of LDS, or of the lane's scratch. */
  offset = 0;
  /** The heap address of its first byte. */
  host = 0;
  /** How many of its bytes exist: all or none, except for a scalar load that runs past the end of a region. */
  bytesInside = 0;
  /** The region that a global address is in or near. */
  region: Region | undefined;
}

/** The memory that an instruction is about to touch. One object is filled again for each access. */
export class LaneAccesses {
  private readonly pool = Array.from({ length: 64 }, () => new LaneAccess());
  /** One for each lane that takes part, in rising order. A scalar access is lane 0's. */
  readonly lanes: LaneAccess[] = [];
  /** The `Space` bits of all of them. */
  spaces = 0;
  /** The lanes that reach a service of the runtime. They are not among `lanes`, so no check sees them. */
  readonly served: LaneAccess[] = [];
  /** What is added to scratch addresses after lanes are interleaved. */
  waveOffset = 0;
  /** Set by a check that found the addresses meaningless, so that other checks do not add to its finding. */
  isExplained = false;
  /** What a lane has reached for that is not implemented, such as a service of the runtime, in words. */
  refused: string | undefined;
  /** A lane that has reached past the end of a code object, where undefined symbols seem to be. */
  pastImage: LaneAccess | undefined;

  constructor(
    private readonly regions: RegionTable,
    private readonly slotPlan: SlotPlan,
    private readonly waveSize: WaveSize,
  ) {}

  /** Reads the addresses from the staging registers. */
  resolve(wave: Wave, step: AccessStep): void {
    this.clear(
      step.space === "flat"
        ? (wave.scalar(FLAT_SCRATCH) - wave.scalar(WAVE_SCRATCH_BASE)) | 0
        : wave.scalar(WAVE_OFFSET),
    );
    if (step.file === "scalar") {
      if (step.lanes !== ACCESS_LANES || wave.scalar(ACCESS_LANES) !== 0) this.addStaged(wave, step, 0);
      return;
    }
    for (let lane = 0; lane < wave.size; lane++) {
      if ((wave.scalar(step.lanes + (lane >> 5)) >>> lane) & 1) this.addStaged(wave, step, lane);
    }
  }

  clear(waveOffset: number): void {
    // To set the length would give up the array's room, which then grows again for each access.
    while (this.lanes.length > 0) this.lanes.pop();
    this.spaces = 0;
    if (this.served.length > 0) this.served.length = 0;
    this.isExplained = false;
    this.refused = undefined;
    this.pastImage = undefined;
    this.waveOffset = waveOffset;
  }

  /** The heap address of a later byte of an access. Scratch interleaves the lanes dword by dword. */
  hostOf(access: LaneAccess, byte: number): number {
    if (access.space !== Space.scratch) return access.host + byte;
    const dwordsOn = ((access.offset & 3) + byte) >> 2;
    return access.host + byte + dwordsOn * 4 * (this.waveSize - 1);
  }

  lanesWhere(test: (access: LaneAccess) => boolean): Lanes {
    let lanes = NO_LANES;
    for (const access of this.lanes) if (test(access)) lanes = unite(lanes, oneLane(access.lane));
    return lanes;
  }

  /** Puts the heap addresses of some lanes in the `HOSTS` row, as translated code does, and gives those lanes. */
  stageHosts(wave: Wave, test: (access: LaneAccess) => boolean): Lanes {
    let [low, high] = [0, 0];
    for (const access of this.lanes) {
      if (!test(access)) continue;
      wave.write("vector", HOSTS, access.lane, access.host);
      if (access.lane < 32) low |= 1 << access.lane;
      else high |= 1 << access.lane;
    }
    return { low, high };
  }

  private addStaged(wave: Wave, step: AccessStep, lane: number): void {
    const { file } = step;
    const { address } = STAGING[file];
    this.add(wave, step, lane, wave.read(file, address, lane), wave.read(file, address + 1, lane));
  }

  /** Adds a lane, with the two words of its address. */
  add(wave: Wave, { space, bytes, kind, source }: AccessStep, lane: number, low: number, high: number): void {
    const access = this.pool[lane];
    access.lane = lane;
    if (space === "lds" || (space === "flat" && high === SHARED_APERTURE)) this.inLds(access, wave, low >>> 0, bytes);
    else if (space === "scratch" || (space === "flat" && high === PRIVATE_APERTURE))
      this.inScratch(access, wave, lane, low, bytes);
    else if (isInScratchWindow(high) && source.place.space === "flat" && source.place.scratchBase)
      this.inScratchOfOther(access, wave, source.place.scratchBase, [low, high], bytes);
    else this.inGlobal(access, low, high, bytes, space === "scalar" && kind === "load");
    if (access.bytesInside === 0 && access.space === Space.global && access.region?.kind === "service") {
      this.served.push(access);
      return;
    }
    this.spaces |= access.space;
    this.lanes.push(access);
  }

  private inLds(access: LaneAccess, wave: Wave, offset: number, bytes: number): void {
    access.space = Space.lds;
    access.offset = offset;
    access.host = wave.group.slot + offset;
    access.bytesInside = offset + bytes <= wave.scalar(Field.ldsBytes) ? bytes : 0;
  }

  private inScratch(access: LaneAccess, wave: Wave, owner: number, offset: number, bytes: number): void {
    const rowBytes = 4 * wave.size;
    const inWave = this.waveOffset + (offset >> 2) * rowBytes + 4 * owner + (offset & 3);
    access.space = Space.scratch;
    access.offset = Math.floor(inWave / rowBytes) * 4 + (offset & 3);
    access.host = (wave.scalar(Field.scratch) >>> 0) + inWave;
    access.bytesInside = inWave >= 0 && access.offset + bytes <= this.slotPlan.scratchCapacity ? bytes : 0;
  }

  private inScratchOfOther(access: LaneAccess, wave: Wave, base: Pair, [low, high]: number[], bytes: number): void {
    const known = { scalar: (register: number) => wave.scalar(register), vector: () => undefined };
    const place = placeInWave(low, high, evaluate(base.high, 0, wave.size, known) ?? 0);
    if (place && place.lane < wave.size) {
      this.inScratch(access, wave, place.lane, place.offset, bytes);
      return;
    }
    this.inGlobal(access, low, high, bytes, false);
    if (!place) this.refused = "the scratch of another wave, and that is not implemented";
  }

  private inGlobal(access: LaneAccess, low: number, high: number, bytes: number, mayBeWidened: boolean): void {
    const region = this.regions.near(low, high);
    const offset = region ? low - (region.address | 0) : 0;
    const room = region && offset >= 0 ? Math.max(region.size - offset, 0) : 0;
    access.space = Space.global;
    access.region = region;
    if (region?.kind === "refused") this.refused = `${region.name}, a hidden argument whose service is not implemented`;
    if (room === 0 && region?.kind === "image") this.pastImage = access;
    access.offset = offset;
    access.host = (region?.host ?? 0) + offset;
    if (room >= bytes) access.bytesInside = bytes;
    else access.bytesInside = mayBeWidened ? room : 0;
  }
}
