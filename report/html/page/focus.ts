// What the reader has chosen, as the instructions that every pane then marks.
import type { Subject } from "../../profile/ranking.js";
import type { PageFinding } from "../data.js";
import type { Costs } from "./costs.js";
import type { Program } from "./program.js";
import { withShares } from "./wording.js";

/** An instruction that the reader is looking at. The first of a list matters most. */
export interface Mark {
  readonly address: number;
  readonly kind: "fault" | "related" | "chosen";
  /** Why it is marked. */
  readonly role?: string;
}

export interface Focus {
  readonly marks: readonly Mark[];
  readonly subject?: Subject;
  readonly finding?: PageFinding;
}

export const NOTHING: Focus = { marks: [] };

/** What a pane may ask of the page. */
export interface Actions {
  choose(subject: Subject): void;
  chooseFinding(finding: PageFinding): void;
  /** Describes what the pointer is over, until it is called with nothing. */
  preview(subject?: Subject): void;
  /** Describes what a keyboard's cursor is on. */
  describe(subject: Subject): void;
}

const chosen = (address: number): Mark => ({ address, kind: "chosen" });
const related = (address: number, role: string): Mark => ({ address, kind: "related", role });

export function focusOfFinding(finding: PageFinding): Focus {
  const [{ address }, ...others] = finding.ends;
  const fault: Mark = { address, kind: "fault", role: "fault" };
  return { finding, subject: { address }, marks: [fault, ...others.map((end) => related(end.address, end.role))] };
}

/** One span of the timeline, which waited for `blamed` alone. */
export function focusOfSpan(address: number, blamed: number): Focus {
  const others = blamed === address ? [] : [related(blamed, "waited for")];
  return { subject: { address }, marks: [chosen(address), ...others] };
}

/** A wait comes with its operations, and an operation with its waits. */
function marksOfInstruction(address: number, costs: Costs): Mark[] {
  const { waitedFor = [], awaitedBy = [] } = costs.at(address) ?? {};
  const operations = withShares(waitedFor).map(({ address, share }) => related(address, `waited for, ${share}`));
  const waits = awaitedBy.map((wait) => related(wait.address, "waits for it"));
  return [chosen(address), ...[...operations, ...waits].filter((other) => other.address !== address)];
}

function marksOf(subject: Subject, program: Program, costs: Costs): Mark[] {
  if ("address" in subject) return marksOfInstruction(subject.address, costs);
  if ("file" in subject) return costs.costliestFirst(program.addressesOf(subject)).map(chosen);
  const ranges = costs.loop(subject.loop)?.ranges ?? [];
  return ranges.flatMap((range) => program.addressesIn(range)).map(chosen);
}

export function focusOf(subject: Subject, program: Program, costs: Costs): Focus {
  return { subject, marks: marksOf(subject, program, costs) };
}
