// What the page's script is given. It is plain text and numbers, worded here as the other reports word it.

import type { InstructionCost, Profile, SourceLine } from "../../emulator/profile/profile.js";
import type { Detail, Ranking } from "../profile/ranking.js";
import type { SourceExcerpt } from "../recorded.js";
import type { LaunchSighting } from "../sighting.js";
import type { PageTimeline } from "./timeline-data.js";

export const DATA_ELEMENT_ID = "data";

/** One of the instructions of a finding. */
export interface PageEnd {
  readonly role: string;
  readonly address: number;
  readonly instruction: string;
  readonly place: string;
}

export interface PageFinding {
  readonly rule: string;
  readonly description: string;
  readonly message: string;
  /** The faulty instruction, then the related ones. */
  readonly ends: readonly PageEnd[];
  readonly callers: readonly PageEnd[];
  readonly occurrence?: string;
  readonly fix?: string;
  readonly sighting?: LaunchSighting;
}

/** The user's line that an instruction counts for. */
export interface Origin extends SourceLine {
  /** The chains of lines inside that one, and around it. */
  readonly inlinedFrom?: string;
  readonly inlinedInto?: string;
}

export interface PageLine {
  readonly address: number;
  readonly instruction: string;
  readonly labels?: readonly string[];
  /** A place in `origins`. */
  readonly origin?: number;
  readonly ran: boolean;
}

export interface PageFunction {
  readonly name: string;
  readonly lines: readonly PageLine[];
}

export interface PageCode {
  readonly listing: readonly PageFunction[];
  readonly origins: readonly Origin[];
  readonly sources: readonly (SourceExcerpt & { readonly file: string })[];
  /** Whether the source is assembly without macros, which says little beside its listing. */
  readonly isPlainAssembly: boolean;
}

export interface PageCost extends Omit<InstructionCost, "at" | "memory"> {
  readonly address: number;
  /** What a run of a memory instruction did, on average. */
  readonly memory?: string;
  /** The words up to a text's colon label the row. */
  readonly advice?: readonly Detail[];
}

export interface PageRanking extends Ranking {
  readonly isCut: boolean;
}

export interface PageLaunch
  extends Pick<Profile, "kernel" | "cycles" | "waves" | "waveCycles" | "occupancy" | "stalls" | "loops" | "lines"> {
  readonly limit: string;
  /** Says so, if only a sample of the grid was timed. */
  readonly sampling?: string;
  /** The other lines that head the text report. */
  readonly outline: readonly string[];
  readonly rankings: readonly PageRanking[];
  readonly costs: readonly PageCost[];
  readonly timeline?: PageTimeline;
}

export interface PageData extends PageCode {
  readonly kernel: string;
  readonly target?: string;
  readonly file?: string;
  readonly verdict: string;
  readonly isClean: boolean;
  readonly instructions: number;
  readonly waves: number;
  readonly findings: readonly PageFinding[];
  /** Failed expectations, and why the run stopped: each a heading and its details. */
  readonly failures: readonly (readonly string[])[];
  readonly notes: readonly string[];
  /** Empty unless the cycle engine ran. */
  readonly launches: readonly PageLaunch[];
}
