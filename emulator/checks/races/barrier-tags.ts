import { LDS_COUNTER } from "../../../isa/counters/index.js";
import { constant, type Expr, OPS, scalar } from "../../../isa/semantics/expr.js";
import type { ScalarWrite } from "../../../isa/semantics/operation.js";
import { LaneLoop } from "../../code/lane-loop.js";
import type { Site } from "../../code/site.js";
import type { Group } from "../../state/group.js";
import { counterOfTrack, memoryTracks, pendingCount, Space } from "../../state/in-flight.js";
import { completedOn, Field, issuedOn } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import type { Callable } from "../../wasm/module.js";
import type { BarrierStandIn } from "../stand-ins.js";
import type { MemoryView } from "../view.js";
import type { Granules } from "./granules.js";
import { BARRIERS_THAT_MEET, halfTags, notesOfBarrier } from "./halves.js";
import { buildArrival, buildRetagging } from "./pending-lds.js";
import { tagsAfterBarrier } from "./tag-rules.js";

const { eq, or, select, xor } = OPS;

/** Takes the tags of a group's waves through its barriers. */
export class BarrierTags {
  readonly standIn: BarrierStandIn;
  /** Whether some barrier has not ordered LDS for want of a log. */
  missesLog = false;
  private readonly tracks: readonly number[];
  private readonly atRelease: LaneLoop;
  /** The `Space` bits of the memories that each group's next barrier will not order. */
  private readonly unordered = new WeakMap<Group, number>();
  /** By address. */
  private readonly numbers = new Map<number, number>();
  private arrival: Callable | undefined;
  private retagging: Callable | undefined;

  /** For `tagEntry`, see `buildRetagging`. */
  constructor(
    private readonly view: MemoryView,
    private readonly granules: Granules,
    private readonly tagEntry: number,
  ) {
    this.tracks = memoryTracks(view.target);
    this.standIn = view.logsLds ? this.standInWithLog() : this.plainStandIn();
    this.atRelease = new LaneLoop(this.standIn.atRelease, view.waveSize);
  }

  notesOf({ address, control }: Site): ScalarWrite[] {
    if (!this.view.logsLds || control?.kind !== "barrier" || !control.signals) return [];
    const number = this.numbers.get(address) ?? this.numbers.size + 1;
    this.numbers.set(address, number);
    return notesOfBarrier(number);
  }

  signal(wave: Wave): void {
    const { logsLds, target } = this.view;
    if (!logsLds && this.tracks.every((track) => pendingCount(wave, track, target) === 0)) return;
    const spaces = this.arrive()(wave.base);
    this.unordered.set(wave.group, spaces | (this.unordered.get(wave.group) ?? 0));
    this.missesLog ||= !logsLds && (spaces & Space.lds) !== 0;
  }

  release(group: Group): void {
    for (const wave of group.waves) wave.setScalar(Field.unorderedSpaces, this.unordered.get(group) ?? 0);
    this.unordered.delete(group);
    if (!this.view.logsLds) return;
    const met = group.waves.filter(({ status }) => status !== "ended").map((wave) => wave.scalar(Field.lastBarrier));
    for (const wave of group.waves) {
      wave.setScalar(Field.highestBarrier, Math.max(...met));
      wave.setScalar(Field.lowestBarrierInverse, ~Math.min(...met));
    }
  }

  pass(wave: Wave): void {
    this.atRelease.run(wave);
    if (this.view.logsLds) this.retag()(wave.base);
  }

  private arrive(): Callable {
    this.arrival ??= buildArrival(this.view);
    return this.arrival;
  }

  private retag(): Callable {
    this.retagging ??= buildRetagging(this.view, this.granules, this.tagEntry);
    return this.retagging;
  }

  /** It takes whatever the vector counters hold for global memory, and leaves the rest to `signal`. */
  private plainStandIn(): BarrierStandIn {
    const pendingOn = (isLds: boolean): Expr =>
      this.tracks
        .filter((track) => (counterOfTrack(track) === LDS_COUNTER) === isLds)
        .map((track) => xor(scalar(issuedOn(track)), scalar(completedOn(track))))
        .reduce((any, pending) => or(any, pending));
    const value = select(eq(pendingOn(false), 0), 0, Space.global);
    return {
      suspect: pendingOn(true),
      gathers: [{ register: Field.unorderedSpaces, value, by: "union" }],
      atRelease: tagsAfterBarrier(this.view),
    };
  }

  private standInWithLog(): BarrierStandIn {
    const [ldsTag, globalTag] = tagsAfterBarrier(this.view);
    return {
      suspect: constant(0),
      gathers: [{ register: Field.unorderedSpaces, value: () => this.arrive(), by: "union" }, ...BARRIERS_THAT_MEET],
      atRelease: [ldsTag, globalTag, ...halfTags(ldsTag.value)],
      afterRelease: () => this.retag(),
    };
  }
}
