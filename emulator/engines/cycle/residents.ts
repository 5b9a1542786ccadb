import type { Site } from "../../code/site.js";
import type { Group } from "../../state/group.js";
import type { Wave } from "../../state/wave.js";
import type { CacheUse } from "./cache-path.js";
import type { Counters } from "./counters.js";
import type { InstructionTiming } from "./instruction-timing.js";
import type { LateRegisters } from "./late-registers.js";
import type { Simd } from "./simd.js";
import type { UnitMemory } from "./unit-memory.js";
import type { WaveClock } from "./wave-clock.js";
import type { WaveRecorder } from "./wave-recorder.js";

// What the cycle engine keeps beside the state that all engines share.

/** A counter must be at most at `level` before an instruction issues. */
export interface CounterWait {
  readonly counter: number;
  readonly level: number;
  /** Set if the instruction does not ask for that, but is about to raise the counter. */
  readonly isForRoom: boolean;
}

export interface TimedSite {
  readonly site: Site;
  readonly timing: InstructionTiming;
  readonly registerKeys: Uint16Array;
  readonly waits: readonly CounterWait[];
  /** Whether it is a barrier or the end of the wave. */
  readonly meetsGroup: boolean;
  readonly caches: CacheUse;
  /** Whether it has nothing to do with counters, barriers or invalidates. */
  readonly isPlain: boolean;
  readonly loadsRegisters: boolean;
  /** Whether it reads global memory in a way that shows what other work-groups store. */
  readonly mayPoll: boolean;
  /** The site that came after it last time, which saves a look-up. */
  follower: TimedSite | undefined;
}

export interface Unit {
  readonly index: number;
  readonly simds: readonly Simd<TimedWave>[];
  readonly memory: UnitMemory;
  residentGroups: number;
  /** The place in the dispatch of the next work-group that falls to it. */
  nextGroup: number;
  /** When it can start that group. */
  startsAt: number;
}

export interface TimedGroup {
  readonly group: Group;
  readonly unit: Unit;
  readonly waves: TimedWave[];
  /** The latest cycle at which one of its waves signalled a barrier or ended. */
  lastArrival: number;
  /** The number of barriers that have been released, and when the last of them was. */
  barriersReleased: number;
  releasedAt: number;
}

export interface TimedWave {
  readonly wave: Wave;
  readonly group: TimedGroup;
  readonly simd: Simd<TimedWave>;
  readonly clock: WaveClock;
  readonly counters: Counters;
  readonly registers: LateRegisters;
  readonly recorder: WaveRecorder | undefined;
  /** Absent until it first runs. */
  next: TimedSite | undefined;
}
