import { TRACK } from "../../../tracks.js";
import type { Focus } from "../focus.js";
import type { Recording } from "./recording.js";
import { firstWhere } from "./search.js";

/** A trip of the chosen loop, or one pass of a wave through the chosen instructions, with its stalls there. */
export interface Occurrence {
  readonly start: number;
  end: number;
}

/** A pass ends where the wave leaves the instructions, or comes to the first of them again, as it does in a loop. */
function passesThrough(recording: Recording, wave: number, addresses: ReadonlySet<number>): Occurrence[] {
  const { tracks, spans } = recording;
  const track = recording.activityOf(wave);
  const occurrences: Occurrence[] = [];
  let pass: { readonly occurrence: Occurrence; readonly head: number } | undefined;
  for (let span = tracks.firstSpan[track]; span < tracks.endSpan[track]; span++) {
    const address = spans.address[span];
    const comesAgain = address === pass?.head && spans.address[span - 1] !== address;
    if (comesAgain || !addresses.has(address)) pass = undefined;
    if (!addresses.has(address)) continue;
    if (!pass) {
      pass = { occurrence: { start: spans.start[span], end: 0 }, head: address };
      occurrences.push(pass.occurrence);
    }
    pass.occurrence.end = spans.end[span];
  }
  return occurrences;
}

function tripsOf(recording: Recording, wave: number, loop: number): Occurrence[] {
  const { tracks, spans } = recording;
  const trips: Occurrence[] = [];
  for (const track of recording.tracksOf(wave, TRACK.trips))
    for (let span = tracks.firstSpan[track]; span < tracks.endSpan[track]; span++)
      if (spans.loop[span] === loop) trips.push({ start: spans.start[span], end: spans.end[span] });
  return trips.sort((a, b) => a.start - b.start);
}

export function occurrencesIn(recording: Recording, wave: number, { marks, subject }: Focus): Occurrence[] {
  if (subject && "loop" in subject) return tripsOf(recording, wave, subject.loop);
  const chosen = marks.filter(({ kind }) => kind === "chosen").map(({ address }) => address);
  return chosen.length > 0 ? passesThrough(recording, wave, new Set(chosen)) : [];
}

/** The index of the one that is nearest to a cycle. There must be one. */
export function nearestTo(occurrences: readonly Occurrence[], cycle: number): number {
  const next = firstWhere(0, occurrences.length - 1, (index) => occurrences[index].end > cycle);
  return next > 0 && cycle - occurrences[next - 1].end < occurrences[next].start - cycle ? next - 1 : next;
}
