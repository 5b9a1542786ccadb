// What the timeline says of spans, on them, in the tooltip and to a screen reader.
import type { SightedEnd } from "../../../../emulator/engines/cycle/recording.js";
import { STALL_CAUSES, STALL_MEANINGS } from "../../../../emulator/profile/causes.js";
import { ISSUE, TRACK } from "../../../tracks.js";
import { element, figure, text } from "../dom.js";
import type { Recording } from "./recording.js";
import type { Hit, Scene } from "./scene.js";

const heading = (words: string): HTMLElement => element("b", {}, words);
const code = (words: string): HTMLElement => element("code", {}, words);

export const cyclesText = (start: number, end: number): string => `cycles ${figure(start)} to ${figure(end)}`;

function timeOf({ spans: { start, end } }: Recording, span: number): string {
  return `${cyclesText(start[span], end[span])} (${figure(end[span] - start[span])})`;
}

export function tripName({ spans: { loop, value } }: Recording, trip: number): string {
  return `loop ${loop[trip]}, trip ${figure(value[trip])}`;
}

function tripsAt(recording: Recording, wave: number, cycle: number): string[] {
  return recording.spansAt(wave, TRACK.trips, cycle).map((trip) => tripName(recording, trip));
}

/** For a span of activity or an operation. */
export function labelOf(recording: Recording, track: number, span: number): string {
  const { address, value, blamed } = recording.spans;
  const instruction = recording.instructionAt(blamed[span]);
  if (recording.tracks.kind[track] === TRACK.operations || value[span] === ISSUE) return instruction;
  return blamed[span] === address[span] ? `${STALL_CAUSES[value[span]]}: ${instruction}` : `waits for ${instruction}`;
}

function describeActivity(recording: Recording, wave: number, span: number): HTMLElement[] {
  const { address, value, blamed, start } = recording.spans;
  const parts = [code(recording.instructionAt(address[span])), text("", timeOf(recording, span))];
  if (value[span] === ISSUE) return [heading(recording.isMatrixIssue(span) ? "matrix issue" : "issue"), ...parts];
  const operation = recording.awaitedBy(wave, span);
  if (blamed[span] !== address[span]) parts.push(code(`for ${recording.instructionAt(blamed[span])}`));
  if (operation !== undefined) parts.push(text("", `in flight since cycle ${figure(start[operation])}`));
  return [heading(STALL_MEANINGS[STALL_CAUSES[value[span]]]), ...parts];
}

function describeSpan(recording: Recording, { wave, track, cycle, span }: Hit): HTMLElement[] {
  if (span === undefined) return [text("", `nothing at cycle ${figure(cycle)}`)];
  const { address, value } = recording.spans;
  const time = text("", timeOf(recording, span));
  switch (recording.tracks.kind[track]) {
    case TRACK.trips:
      return [heading(tripName(recording, span)), time];
    case TRACK.levels:
      return [heading(`${recording.counterName(track)} is ${value[span]}`), time];
    case TRACK.operations:
      return [
        heading(`in flight on ${recording.counterName(track)}`),
        code(recording.instructionAt(address[span])),
        time,
      ];
    default:
      return describeActivity(recording, wave, span);
  }
}

/** A line for each fact. */
export function describe({ recording, ends }: Scene, hit: Hit): HTMLElement[] {
  const { wave, track, cycle, span } = hit;
  const kind = recording.tracks.kind[track];
  const isOfInstruction = span !== undefined && (kind === TRACK.activity || kind === TRACK.operations);
  const start = isOfInstruction ? recording.spans.start[span] : cycle;
  const roles = ends.filter(({ spans }) => span !== undefined && spans.includes(span));
  const trips = kind === TRACK.trips ? [] : tripsAt(recording, wave, start);
  return [
    ...roles.map(({ role }) => text("end", role)),
    ...describeSpan(recording, hit),
    ...trips.map((trip) => text("", trip)),
    text("faint", `group ${recording.waveName(wave)}, on ${recording.simdName(wave)}`),
  ];
}

export function occurrenceText({ occurrences, occurrence }: Scene): string {
  return occurrences.length > 0 ? `${figure(occurrence + 1)} of ${figure(occurrences.length)}` : "not in this wave";
}

/** What an end of a finding was, and when. Only the innermost trip is named, and the group only if the ends have several. */
export function endText({ recording, ends }: Scene, { role, group, index, address, issue }: SightedEnd): string {
  const wave = ends.every((end) => end.group === group) ? `wave ${index}` : recording.nameOf(group, index);
  const instruction = recording.instructionAt(address);
  if (!issue) return `${role}, ${recording.nameOf(group, index)}, is beyond --max-events: ${instruction}`;
  const trip = recording.spansAt(issue.wave, TRACK.trips, issue.cycle).at(-1);
  const when = trip === undefined ? "" : `, trip ${figure(recording.spans.value[trip])}`;
  return `${role}, ${wave}${when}: ${instruction}`;
}
