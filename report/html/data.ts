// What the page's script is given. It is plain text and numbers, worded here as the other reports word it.

import type { InstructionCost, Profile } from "../../emulator/profile/profile.js";
import type { Sighting } from "../tracks.js";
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
  readonly sighting?: Sighting;
}

export interface PageLine {
  readonly address: number;
  readonly instruction: string;
  readonly labels?: readonly string[];
  readonly source?: string;
  readonly ran: boolean;
}

export interface PageFunction {
  readonly name: string;
  readonly lines: readonly PageLine[];
}

export type PageCost = Omit<InstructionCost, "at"> & { readonly address: number };

export interface PageLaunch
  extends Pick<Profile, "kernel" | "cycles" | "waves" | "waveCycles" | "occupancy" | "stalls"> {
  readonly costs: readonly PageCost[];
  readonly timeline?: PageTimeline;
}

export interface PageData {
  readonly kernel: string;
  /** The file and the target. */
  readonly subject: string;
  readonly verdict: string;
  readonly isClean: boolean;
  readonly instructions: number;
  readonly waves: number;
  readonly findings: readonly PageFinding[];
  /** Failed expectations, and why the run stopped: each a heading and its details. */
  readonly failures: readonly (readonly string[])[];
  readonly notes: readonly string[];
  readonly listing: readonly PageFunction[];
  /** Empty unless the cycle engine ran. */
  readonly launches: readonly PageLaunch[];
}
