import { loadsIntoLds } from "../../../isa/counters/index.js";
import {
  Cache,
  type CacheMode,
  cacheModeOf,
  cachesHitBy,
  cachesHolding,
  cachesInvalidatedBy,
} from "../../../isa/rules/caches.js";
import type { ScalarWrite } from "../../../isa/semantics/operation.js";
import type { LaneAccess, LaneAccesses } from "../../code/lane-accesses.js";
import { LaneLoop } from "../../code/lane-loop.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import type { Region } from "../../memory/address-space.js";
import type { Group } from "../../state/group.js";
import { DeviceWord } from "../../state/heap-map.js";
import { memoryTracks, pendingCount, pendingOn, Space } from "../../state/in-flight.js";
import { type Lanes, listLanes, oneLane } from "../../state/lanes.js";
import { Field, HOSTS, RING_LENGTH } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import { passes } from "../access-test.js";
import type { Check } from "../check.js";
import { IN_LDS } from "../contests.js";
import { Restart } from "../hints.js";
import { type LoggedAccess, pendingInLds } from "../lds-log.js";
import type { StandIns } from "../stand-ins.js";
import type { MemoryView } from "../view.js";
import { ClashLog } from "./clash-log.js";
import type { Docket } from "./docket.js";
import { epochsPerGroup, lacksEpochs, takeEpochs } from "./epochs.js";
import { Granules } from "./granules.js";
import { type Arrival, findHalves, newArrival, setHalfTags, useOfPending } from "./pending-lds.js";
import { RegionTags } from "./region-tags.js";
import { barrierStandIn, EPOCH, isLoad, NO_TAG, TAGS_AT_INVALIDATE, TAGS_AT_START, type TagUse } from "./tag-rules.js";
import { TagTests } from "./tag-tests.js";

/** What the waves of a group have brought to its next barrier. */
interface Meeting {
  /** The `Space` bits of the memories that it will not order. */
  unordered: number;
  readonly arrivals: readonly Arrival[];
}

/** Keeps the tags of `tag-rules.ts`, and notes where they clash. */
export class RaceTags implements Check {
  readonly standIns: StandIns;
  private readonly mode: CacheMode;
  private readonly tracks: readonly number[];
  private readonly regionTags: RegionTags;
  private readonly granules: Granules;
  private readonly tests: TagTests;
  private readonly clashes: ClashLog;
  private readonly atStart: LaneLoop;
  private readonly atRelease: LaneLoop;
  private readonly uses = new Map<AccessStep, TagUse>();
  private readonly meetings = new WeakMap<Group, Meeting>();
  /** Whether some barrier has not ordered LDS for want of a log. */
  private missesLog = false;

  constructor(
    private readonly view: MemoryView,
    docket: Docket,
  ) {
    const { target, kernel, waveSize } = view;
    const barrier = barrierStandIn(view);
    this.mode = cacheModeOf(target, kernel);
    this.tracks = memoryTracks(target);
    this.regionTags = new RegionTags(view);
    this.clashes = new ClashLog(view, docket);
    this.granules = new Granules(view);
    this.tests = new TagTests(view, this.granules, {
      open: (region, isLoad) => this.regionTags.open(region, isLoad),
      clash: (wave, region, host, bytes) => this.clash(wave >>> 2, region, host, bytes),
    });
    this.atStart = new LaneLoop(TAGS_AT_START, waveSize);
    this.atRelease = new LaneLoop(barrier.atRelease, waveSize);
    this.standIns = {
      barrier: view.logsLds ? undefined : barrier,
      group: { atStart: TAGS_AT_START },
      accessTestOf: (site, step, space) => this.tests.testOf(this.useOf(site, step, space), step.bytes),
    };
  }

  startLaunch(): void {
    const { heap, launch } = this.view;
    if (launch.thread === 0) takeEpochs(heap, launch);
    this.regionTags.startLaunch();
    this.granules.startLaunch();
    this.clashes.startLaunch();
  }

  startGroup(group: Group): void {
    const { heap, launch } = this.view;
    const tagsPerGroup = epochsPerGroup(launch) * EPOCH;
    for (const wave of group.waves) {
      wave.setScalar(Field.launchTag, heap.words[DeviceWord.launchTag]);
      wave.setScalar(Field.tagsPerGroup, tagsPerGroup);
      wave.setScalar(Field.otherHalfTag, NO_TAG);
      this.granules.startWave(wave);
      this.atStart.run(wave);
    }
  }

  notesOf({ instruction }: Site): readonly ScalarWrite[] {
    return this.mode.splitsGroups && cachesInvalidatedBy(instruction, this.mode) & Cache.near ? TAGS_AT_INVALIDATE : [];
  }

  signalBarrier(wave: Wave, site: Site): void {
    const { view } = this;
    const meeting = this.meetingOf(wave.group);
    const arrival = meeting.arrivals[wave.index];
    const pending: LoggedAccess[] = [];
    for (const track of this.tracks) {
      const count = pendingCount(wave, track, view.target);
      if (count === 0) continue;
      const mayBeGlobal =
        count > RING_LENGTH || pendingOn(wave, track, view.target).some(({ spaces }) => spaces & Space.global);
      if (mayBeGlobal) meeting.unordered |= Space.global;
      const inLds = pendingInLds(view, wave, track);
      if (inLds) pending.push(...inLds);
      else meeting.unordered |= Space.lds;
    }
    this.missesLog ||= !view.logsLds && (meeting.unordered & Space.lds) !== 0;
    arrival.trail.add(site.address);
    arrival.pending = pending;
  }

  releaseBarrier(group: Group): void {
    const meeting = this.meetingOf(group);
    for (const wave of group.waves) wave.setScalar(Field.unorderedSpaces, meeting.unordered);
    meeting.unordered = 0;
    if (this.view.logsLds) findHalves(group, meeting.arrivals);
  }

  passBarrier(wave: Wave): void {
    this.atRelease.run(wave);
    if (!this.view.logsLds) return;
    const arrival = this.meetingOf(wave.group).arrivals[wave.index];
    setHalfTags(wave, arrival);
    for (const access of arrival.pending) {
      const { site, step, hosts, lanes, lowest, end } = access;
      const use = useOfPending(access, arrival);
      if (lowest >= end || this.granules.settles(wave, use, lowest, end)) continue;
      wave.setScalar(Field.accessId, site.idOf(step));
      this.tag(wave, use, step.bytes, hosts, lanes, undefined);
    }
    arrival.pending = [];
  }

  endGroup(): void {
    this.regionTags.endGroup();
    this.granules.endGroup();
  }

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    wave.setScalar(Field.accessId, site.idOf(step));
    // The lanes of most instructions go to one memory, and have one size.
    let last: LaneAccess | undefined;
    for (const access of accesses.lanes) {
      if (access.space === Space.scratch || access.bytesInside === 0 || (last && isAlike(last, access))) continue;
      last = access;
      const region = access.space === Space.global ? access.region : undefined;
      const use = this.useOf(site, step, access.space);
      if (region && !this.regionTags.open(region, isLoad(use))) continue;
      const lanes = accesses.stageHosts(wave, (other) => isAlike(access, other));
      const hosts = wave.addressOfRow(HOSTS);
      // What lies between the two halves of a split barrier belongs to neither epoch.
      if (wave.barriersSignalled > wave.barriersPassed) this.contest(wave, access.bytesInside, lanes, region);
      else if (!region && this.granules.settles(wave, use, ...hullInLds(accesses))) continue;
      else if (access.bytesInside === step.bytes) this.tag(wave, use, step.bytes, hosts, lanes, region);
      else this.tagEachWord(wave, use, access.bytesInside, hosts, lanes, region);
    }
  }

  private tag(wave: Wave, use: TagUse, bytes: number, hosts: number, lanes: Lanes, region: Region | undefined): void {
    if (!passes(this.tests.testOf(use, bytes), wave, hosts, lanes, region))
      this.tagEachWord(wave, use, bytes, hosts, lanes, region);
  }

  /** For lanes that are not whole words. It spoils the `HOSTS` row. */
  private tagEachWord(
    wave: Wave,
    use: TagUse,
    bytes: number,
    hosts: number,
    lanes: Lanes,
    region: Region | undefined,
  ): void {
    const test = this.tests.testOf(use === "global store" && this.mode.splitsGroups ? "partial store" : use, 4);
    for (const host of listLanes(lanes).map((lane) => wave.words[(hosts >>> 2) + lane] >>> 0)) {
      for (let word = host - (host & 3); word < host + bytes; word += 4) {
        wave.write("vector", HOSTS, 0, word);
        passes(test, wave, wave.addressOfRow(HOSTS), oneLane(0), region);
      }
    }
  }

  private contest(wave: Wave, bytes: number, lanes: Lanes, region: Region | undefined): void {
    for (const lane of listLanes(lanes)) this.clash(wave.scalars, region, wave.read("vector", HOSTS, lane), bytes);
  }

  /** The wave goes by the index of its scalar registers. */
  private clash(scalars: number, region: Region | undefined, host: number, bytes: number): void {
    const { view } = this;
    const { words } = view.heap;
    const offset = (host - (region?.host ?? words[scalars + Field.lds])) | 0;
    const [id, group] = [words[scalars + Field.accessId], words[scalars + Field.groupOrdinal]];
    if (!this.clashes.note({ id, group, area: region?.index ?? IN_LDS, offset, bytes })) return;
    if (!region && this.missesLog) throw new Restart({ logsLds: true });
    const tagsUsed = (words[scalars + Field.globalTag] - words[scalars + Field.groupTag]) >>> 0;
    if (region && lacksEpochs(tagsUsed, view.launch)) throw new Restart({ takesAllEpochs: true });
  }

  private meetingOf(group: Group): Meeting {
    const meeting = this.meetings.get(group) ?? { unordered: 0, arrivals: group.waves.map(newArrival) };
    this.meetings.set(group, meeting);
    return meeting;
  }

  private useOf(site: Site, step: AccessStep, space: Space): TagUse {
    if (space === Space.lds) {
      const isQueued =
        this.view.logsLds && step.kind === "store" && step.space === "lds" && !loadsIntoLds(site.instruction);
      return isQueued ? "lds queued store" : `lds ${step.kind}`;
    }
    const use = this.uses.get(step) ?? this.globalUseOf(site, step);
    this.uses.set(step, use);
    return use;
  }

  private globalUseOf({ instruction }: Site, { kind, bytes }: AccessStep): TagUse {
    const { mode } = this;
    if (kind === "atomic" || !this.view.rules.has("stale-cache")) return `global ${kind}`;
    if (kind === "store") {
      if (cachesHolding(instruction, mode.target) & Cache.scalar) return "scalar store";
      return bytes < 4 && mode.splitsGroups ? "partial store" : "global store";
    }
    const hits = cachesHitBy(instruction, mode);
    if (hits & Cache.scalar) return "scalar load";
    return hits & Cache.near && mode.splitsGroups ? "cached load" : "global load";
  }
}

/** The heap addresses of the first byte that the lanes touch in LDS, and of the one after the last. */
function hullInLds({ lanes }: LaneAccesses): [lowest: number, end: number] {
  let [lowest, end] = [Number.POSITIVE_INFINITY, 0];
  for (const { space, host, bytesInside } of lanes) {
    if (space !== Space.lds || bytesInside === 0) continue;
    lowest = Math.min(lowest, host);
    end = Math.max(end, host + bytesInside);
  }
  return [lowest, end];
}

const isAlike = (a: LaneAccess, b: LaneAccess): boolean =>
  a.space === b.space && a.bytesInside === b.bytesInside && (a.space !== Space.global || a.region === b.region);
