import type { Finding } from "../../../isa/finding.js";
import type { Profile } from "../../profile/profile.js";
import type { Lateness } from "../../profile/wait-account.js";

// What the cycle engine records of one dispatch. `RunOptions.record` asks for it, and `Outcome.recordings` has one for
// each dispatch that started. Cycles count from the start of the dispatch, and addresses are in the code object.

/** Columns of equal length: row `i` is entry `i` of each. */
export type Table<Column extends string> = { readonly length: number } & { readonly [Name in Column]: Uint32Array };

/** One execution of an instruction that took part in a fault. `group` and `index` are as in `Timeline.waves`. */
export interface SightedEnd {
  readonly role: string;
  readonly group: number;
  readonly index: number;
  readonly address: number;
  /** Its wave's row, and the cycle of its issue. Absent if the timeline stops before the fault. */
  readonly issue?: { readonly wave: number; readonly cycle: number };
}

/** When the fault that a message describes took place. */
export interface Sighting extends Pick<Finding, "rule" | "message"> {
  /** The faulty instruction, then each related one, and for a deadlock then the other waves. */
  readonly ends: readonly SightedEnd[];
}

/** `wave` is a row of `waves`. Tables mix the rows of all waves, but those of one wave are in the order of time. */
export interface Timeline {
  /** `group` is the work-group's number, with x changing fastest, and `index` the wave's place in it. */
  readonly waves: Table<"group" | "index" | "unit" | "simd" | "start" | "end">;
  /** The instruction holds its wave from `start` up to `end`. */
  readonly issues: Table<"wave" | "address" | "start" | "end">;
  /** The wave stands at `address`. `blamed` is the address of the operation that a wait waits for, or else `address`. */
  readonly stalls: Table<"wave" | "address" | "start" | "end" | "cause" | "blamed">;
  /** Memory operations from issue to completion, with a row for each counter that one raises. */
  readonly operations: Table<"wave" | "address" | "start" | "end" | "counter">;
  /** From `cycle` on, the wave's counter is at `level`. */
  readonly levels: Table<"wave" | "cycle" | "counter" | "level">;
  /** `loop` is a `Loop.number`, and `number` counts from 1 each time that the wave enters it. */
  readonly trips: Table<"wave" | "loop" | "number" | "start" | "end">;
  /** One for each finding that the recorded waves met. */
  readonly sightings: readonly Sighting[];
  /** The names that `counter` indexes. */
  readonly counters: readonly string[];
  /** The size of the grid in work-groups. */
  readonly groups: readonly [number, number, number];
  /** The last cycle that is recorded. */
  readonly end: number;
  /** Whether the limit on events cut it short. Units run in batches, so later waves may be missing altogether. */
  readonly truncated: boolean;
}

export interface Recording {
  readonly profile: Profile;
  /** By the address of each wait that stalled. */
  readonly lateness: ReadonlyMap<number, Lateness>;
  readonly timeline?: Timeline;
}

export interface RecordingRequest {
  /** The most rows that the timeline of a dispatch may have, over all its tables. Absent: no timeline. */
  readonly timelineEvents?: number;
}

export const DEFAULT_TIMELINE_EVENTS = 1_000_000;
