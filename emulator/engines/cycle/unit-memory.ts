import type { LaneAccess, LaneAccesses } from "../../code/lane-accesses.js";
import type { AccessStep } from "../../code/steps.js";
import { MOST_REGIONS, type Region } from "../../memory/address-space.js";
import { TrafficCounts } from "../../profile/traffic.js";
import type { LargeGrid } from "../../state/dispatch.js";
import { Space } from "../../state/in-flight.js";
import { Field } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import { NearCache } from "./cache.js";
import { LdsBanks } from "./lds-banks.js";
import type { Parameters } from "./parameters.js";
import { type SecondLevel, secondLevelViews } from "./second-level.js";

/** The most that a lane can move in an LDS access that does not count as wide. */
const NARROW_BYTES = 8;
/** Its multiples lie far apart. */
const SPREAD = 0x9e3779b1;

/** What the accesses of one instruction cost. One object is filled again for each. */
export class Traffic extends TrafficCounts {
  /** When the last line and the last LDS pass are done. Zero if there is none. */
  linesDoneAt = 0;
  ldsDoneAt = 0;
  /** When the queues have room for the wave to go on. */
  acceptedAt = 0;
  /** Further lanes share the request for one of these. */
  readonly linesAsked = new Set<number>();

  reset(): void {
    if (this.lines > 0) this.linesAsked.clear();
    this.spaces = this.linesDoneAt = this.ldsDoneAt = this.acceptedAt = 0;
    this.lines = this.firstLevelHits = this.secondLevelHits = this.fewestLines = this.bankConflictCycles = 0;
    this.ldsBytes = this.cacheBytes = this.ldsCycles = this.cacheCycles = 0;
  }
}

/** What all units share. */
export class DeviceMemory {
  /** Gives a new unit its view of the second-level cache. */
  readonly secondLevel: () => SecondLevel;
  readonly banks: LdsBanks;
  /** Each busy unit gets an equal share of the bandwidth. */
  readonly cyclesPerLine: number;
  private readonly lineBytes: number;
  /** A number for each place at which waves have their scratch, in the order of first use. */
  private readonly stacks = new Map<number, number>();

  constructor(
    { secondLevelBytes, lineBytes, ldsBanks, memoryBandwidth }: Parameters,
    busyUnits: number,
    grid?: LargeGrid,
  ) {
    this.secondLevel = secondLevelViews(Math.floor(secondLevelBytes / lineBytes), busyUnits, grid);
    this.banks = new LdsBanks(ldsBanks);
    this.cyclesPerLine = (lineBytes * busyUnits) / memoryBandwidth;
    this.lineBytes = lineBytes;
  }

  /** Renumbers a line of the heap, so that no time depends on where the allocator has put things. */
  nameOf(line: number, { space, region }: LaneAccess, wave: Wave): number {
    const inRegion = space === Space.global && region !== undefined;
    const start = inRegion ? region.host : wave.scalar(Field.scratch) >>> 0;
    if (!inRegion && !this.stacks.has(start)) this.stacks.set(start, MOST_REGIONS + this.stacks.size);
    const owner = inRegion ? region.index : (this.stacks.get(start) as number);
    return ((Math.imul(owner + 1, SPREAD) >>> 2) + line - Math.floor(start / this.lineBytes) + 1) | 0;
  }
}

/** The LDS and the caches of one compute unit, as far as they decide time. */
export class UnitMemory {
  private readonly vectorCache: NearCache;
  private readonly scalarCache: NearCache;
  private readonly secondLevel: SecondLevel;
  private ldsFree = 0;
  private vectorCacheFree = 0;
  private memoryFree = 0;

  /** `width` is 2 for a pair of compute units, which has two of everything. */
  constructor(
    private readonly parameters: Parameters,
    private readonly device: DeviceMemory,
    private readonly width: number,
  ) {
    const { firstLevelBytes, scalarCacheBytes, lineBytes } = parameters;
    this.vectorCache = new NearCache(Math.floor((width * firstLevelBytes) / lineBytes));
    this.scalarCache = new NearCache(Math.floor(scalarCacheBytes / lineBytes));
    this.secondLevel = device.secondLevel();
  }

  access(step: AccessStep, accesses: LaneAccesses, wave: Wave, cycle: number, traffic: Traffic): void {
    traffic.spaces |= accesses.spaces;
    const cacheBytesBefore = traffic.cacheBytes;
    if (accesses.spaces & ~Space.lds) this.accessLines(step, accesses, wave, cycle, traffic);
    if (!(accesses.spaces & Space.lds)) return;
    traffic.ldsBytes += accesses.lanes.length * step.bytes - (traffic.cacheBytes - cacheBytesBefore);
    const conflicts = this.device.banks.conflicts(accesses.lanes, step.bytes, step.kind === "atomic");
    traffic.bankConflictCycles += conflicts;
    this.accessLds(step.bytes, wave.size, conflicts, cycle, traffic);
  }

  accessLds(bytes: number, waveSize: number, conflicts: number, cycle: number, traffic: Traffic): void {
    const { ldsLatency, ldsWidePasses, memoryQueue } = this.parameters;
    const passes = this.device.banks.passes(bytes, waveSize) + conflicts + (bytes > NARROW_BYTES ? ldsWidePasses : 0);
    const start = Math.max(this.ldsFree, cycle);
    this.ldsFree = start + passes / this.width;
    traffic.ldsCycles += passes / this.width;
    traffic.ldsDoneAt = Math.ceil(start + passes + ldsLatency);
    traffic.acceptedAt = Math.max(traffic.acceptedAt, Math.ceil(start - memoryQueue));
  }

  /** A wide buffer access comes a dword at a time, for its range check. All parts of an instruction are one request. */
  private accessLines(step: AccessStep, accesses: LaneAccesses, wave: Wave, cycle: number, traffic: Traffic): void {
    const { lineBytes, firstLevelBandwidth, memoryQueue } = this.parameters;
    const isScalar = step.file === "scalar";
    const start = isScalar ? cycle : Math.max(this.vectorCacheFree, cycle);
    // The heap addresses of the line that was asked for last, which the next lane is likely to share.
    let lineStart = 0;
    let lineEnd = 0;
    for (const access of accesses.lanes) {
      const { space, host, bytesInside } = access;
      if (space === Space.lds || bytesInside === 0) continue;
      traffic.cacheBytes += bytesInside;
      // The dwords of a scratch access lie a row apart.
      const pieceBytes = space === Space.scratch ? Math.min(bytesInside, 4) : bytesInside;
      for (let byte = 0; byte < bytesInside; byte += pieceBytes) {
        const first = byte === 0 ? host : accesses.hostOf(access, byte);
        if (first >= lineStart && first + pieceBytes <= lineEnd) continue;
        for (let line = Math.floor(first / lineBytes); line * lineBytes < first + pieceBytes; line++) {
          this.request(this.device.nameOf(line, access, wave), access.region, step, start, traffic);
          lineStart = line * lineBytes;
          lineEnd = lineStart + lineBytes;
        }
      }
    }
    traffic.fewestLines = Math.ceil(traffic.cacheBytes / lineBytes);
    if (isScalar) return;
    if (traffic.cacheCycles === 0) traffic.acceptedAt = Math.max(traffic.acceptedAt, Math.ceil(start - memoryQueue));
    const cyclesBefore = traffic.cacheCycles * this.width;
    const cycles = Math.max(traffic.lines, traffic.cacheBytes / firstLevelBandwidth) - cyclesBefore;
    this.vectorCacheFree = start + cycles / this.width;
    traffic.cacheCycles += cycles / this.width;
    traffic.linesDoneAt = Math.ceil(traffic.linesDoneAt + cycles);
  }

  /** Stores, atomics and coherent loads go through to the second level. */
  private request(line: number, region: Region | undefined, step: AccessStep, start: number, traffic: Traffic): void {
    if (traffic.linesAsked.has(line)) return;
    traffic.linesAsked.add(line);
    const isScalar = step.file === "scalar";
    const cache = isScalar ? this.scalarCache : this.vectorCache;
    const place = cache.placeOf(line);
    const hits = cache.fetch(line, place);
    traffic.lines++;
    let doneAt: number;
    if (hits && step.kind === "load" && !step.coherent) {
      traffic.firstLevelHits++;
      const { scalarLatency, firstLevelLatency } = this.parameters;
      doneAt = Math.max(start + (isScalar ? scalarLatency : firstLevelLatency), cache.arrivals[place]);
    } else {
      doneAt = this.requestFar(line, region, step, start, traffic);
      cache.arrivals[place] = doneAt;
    }
    traffic.linesDoneAt = Math.max(traffic.linesDoneAt, Math.ceil(doneAt));
  }

  private requestFar(
    line: number,
    region: Region | undefined,
    step: AccessStep,
    start: number,
    traffic: Traffic,
  ): number {
    const { secondLevelLatency, memoryLatency } = this.parameters;
    if (this.secondLevel.hits(line, region)) {
      traffic.secondLevelHits++;
      return start + secondLevelLatency;
    }
    const turn = Math.max(this.memoryFree, start);
    this.memoryFree = turn + this.device.cyclesPerLine;
    return turn + (step.kind === "store" ? secondLevelLatency : memoryLatency);
  }
}
