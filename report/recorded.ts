import type { ListedFunction } from "../api/listing.js";
import type { Timeline } from "../emulator/engines/cycle/recording.js";
import type { Profile } from "../emulator/profile/profile.js";

export interface SourceExcerpt {
  readonly firstLine: number;
  readonly lines: readonly string[];
}

/** What the page and the trace show beside the report. Only the cycle engine gives profiles and timelines. */
export interface Recorded {
  readonly listing: readonly ListedFunction[];
  /** One of each for each launch. */
  readonly profiles: readonly Profile[];
  readonly timelines: readonly Timeline[];
  /** For the page: the source files that are at hand, by the names that the listing gives them. */
  readonly sources?: ReadonlyMap<string, SourceExcerpt>;
}
