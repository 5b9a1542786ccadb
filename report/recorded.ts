import type { ListedFunction } from "../api/listing.js";
import type { Profile, Timeline } from "../emulator/engines/cycle/recording.js";

/** What the page and the trace show beside the report. Only the cycle engine gives profiles and timelines. */
export interface Recorded {
  readonly listing: readonly ListedFunction[];
  /** One of each for each launch. */
  readonly profiles: readonly Profile[];
  readonly timelines: readonly Timeline[];
}
