import { scalar } from "../../../isa/semantics/expr.js";
import type { LaneAccess, LaneAccesses } from "../../code/lane-accesses.js";
import { LaneLoop } from "../../code/lane-loop.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import type { Region } from "../../memory/address-space.js";
import { ldsBytesOf } from "../../state/dispatch.js";
import type { Group } from "../../state/group.js";
import { DeviceWord } from "../../state/heap-map.js";
import { issuedOperation, memoryTracks, pendingCount, Space } from "../../state/in-flight.js";
import { Field, RING_LENGTH } from "../../state/layout.js";
import { LdsPlane } from "../../state/slot-plan.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import { CONTESTED_BLOCK, IN_LDS, Restart } from "../hints.js";
import { type StandIns, scalarWrite, type WordTags } from "../stand-ins.js";
import type { MemoryView } from "../view.js";
import { isContested, noteContested } from "./contested.js";
import { epochsPerGroup, lacksEpochs, takeEpochs } from "./epochs.js";
import { RegionTags } from "./region-tags.js";
import { ANYONE_IN_LDS, barrierStandIn, EPOCH, TAGS_AT_START, tagTest } from "./tag-rules.js";

const TAG_FIELDS: WordTags = { writer: scalar(Field.writer), reader: scalar(Field.reader) };

/** A `WordTest` for the interpreter. It leaves the next tag in `Field.writer`, and whether it passed in `Field.reader`. */
interface WordStep {
  readonly loop: LaneLoop;
  readonly changesWriter: boolean;
}

/** Keeps the tags of `tag-rules.ts`, and notes where they clash. */
export class RaceTags implements Check {
  readonly standIns: StandIns;
  private readonly spaces: number;
  private readonly tracks: readonly number[];
  private readonly regionTags: RegionTags;
  private readonly atStart: LaneLoop;
  private readonly atRelease: LaneLoop;
  private readonly steps = new Map<string, WordStep>();
  /** By group: the `Space` bits of the memories that its next barrier will not order. */
  private readonly unordered = new WeakMap<Group, number>();

  constructor(private readonly view: MemoryView) {
    const { rules, target, waveSize, judgesRaces } = view;
    const barrier = barrierStandIn(view);
    this.spaces = (rules.has("lds-race") ? Space.lds : 0) | (rules.has("global-race") ? Space.global : 0);
    this.tracks = memoryTracks(target);
    this.regionTags = new RegionTags(view);
    this.atStart = new LaneLoop(TAGS_AT_START, waveSize);
    this.atRelease = new LaneLoop(barrier.atRelease, waveSize);
    const open = (region: Region, isLoad: boolean): boolean => this.regionTags.open(region, isLoad);
    const words = { spaces: this.spaces, failOften: judgesRaces, testOf: tagTest, open };
    this.standIns = { barrier, words, group: { atStart: TAGS_AT_START } };
  }

  startLaunch(): void {
    const { heap, launch } = this.view;
    if (launch.thread === 0) takeEpochs(heap, launch);
    this.regionTags.startLaunch();
  }

  startGroup(group: Group): void {
    const { heap, launch, slotPlan } = this.view;
    const writers = group.slot + LdsPlane.writers * slotPlan.ldsPlane;
    if (launch.hints.allContested) heap.fill(writers, ldsBytesOf(launch.dispatch), ANYONE_IN_LDS);
    for (const block of launch.hints.contested.get(IN_LDS) ?? [])
      heap.fill(writers + block * CONTESTED_BLOCK, CONTESTED_BLOCK, ANYONE_IN_LDS);
    const tagsPerGroup = epochsPerGroup(launch) * EPOCH;
    for (const wave of group.waves) {
      wave.setScalar(Field.launchTag, heap.words[DeviceWord.launchTag]);
      wave.setScalar(Field.tagsPerGroup, tagsPerGroup);
      this.atStart.run(wave);
    }
  }

  signalBarrier(wave: Wave): void {
    let spaces = this.unordered.get(wave.group) ?? 0;
    for (const track of this.tracks) {
      const pending = pendingCount(wave, track, this.view.target);
      if (pending > RING_LENGTH) spaces = Space.lds | Space.global;
      for (let younger = Math.min(pending, RING_LENGTH) - 1; younger >= 0; younger--)
        spaces |= issuedOperation(wave, track, younger).spaces;
    }
    this.unordered.set(wave.group, spaces);
  }

  releaseBarrier(group: Group): void {
    for (const wave of group.waves) {
      wave.setScalar(Field.unorderedSpaces, this.unordered.get(group) ?? 0);
      this.atRelease.run(wave);
    }
    this.unordered.set(group, 0);
  }

  endGroup(): void {
    this.regionTags.endGroup();
  }

  access(wave: Wave, _site: Site, { kind }: AccessStep, accesses: LaneAccesses): void {
    for (const space of [Space.lds, Space.global]) {
      if (!(accesses.spaces & this.spaces & space)) continue;
      const step = this.stepOf(space, kind);
      for (const access of accesses.lanes) {
        if (access.space !== space || access.bytesInside === 0) continue;
        if (space === Space.lds || this.regionTags.open(access.region as Region, kind === "load"))
          this.tagLane(wave, access, step);
      }
    }
  }

  private tagLane(wave: Wave, access: LaneAccess, { loop, changesWriter }: WordStep): void {
    const { launch, judgesRaces } = this.view;
    const { words } = wave;
    const [writers, readers] = [this.tagsOf(access, "writers"), this.tagsOf(access, "readers")];
    // What lies between the two halves of a split barrier belongs to neither epoch.
    const hasEpoch = wave.barriersSignalled <= wave.barriersPassed;
    for (let byte = -(access.host & 3); byte < access.bytesInside; byte += 4) {
      if (judgesRaces && isContested(launch, access, byte)) continue;
      if (hasEpoch) {
        wave.setScalar(Field.writer, words[(writers + byte) >>> 2]);
        wave.setScalar(Field.reader, words[(readers + byte) >>> 2]);
        loop.run(wave);
        words[((changesWriter ? writers : readers) + byte) >>> 2] = wave.scalar(Field.writer);
        if (wave.scalar(Field.reader) !== 0) continue;
      }
      if (access.space === Space.global && lacksEpochs(wave, launch)) throw new Restart({ takesAllEpochs: true });
      noteContested(launch, access, byte);
    }
  }

  /** Where the tags of an access's first byte are. */
  private tagsOf({ space, region, host }: LaneAccess, tags: "writers" | "readers"): number {
    const { slotPlan, shadows } = this.view;
    return host + (space === Space.lds ? LdsPlane[tags] * slotPlan.ldsPlane : shadows.find(region as Region, tags));
  }

  private stepOf(space: Space, kind: AccessStep["kind"]): WordStep {
    const known = this.steps.get(kind + space);
    if (known) return known;
    const { passes, changes, next } = tagTest(space, kind, TAG_FIELDS);
    const writes = [scalarWrite(Field.writer, next), scalarWrite(Field.reader, passes)];
    const step = { loop: new LaneLoop(writes, this.view.waveSize), changesWriter: changes === "writer" };
    this.steps.set(kind + space, step);
    return step;
  }
}
