import type { Recording } from "./recording.js";
import { firstWhere } from "./search.js";

/** One pass of a wave through the chosen instructions, with its stalls there. */
export interface Occurrence {
  readonly start: number;
  end: number;
}

/** A pass ends where the wave leaves the instructions, or comes to the first of them again, as it does in a loop. */
export function occurrencesIn(recording: Recording, wave: number, addresses: ReadonlySet<number>): Occurrence[] {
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

/** The index of the one that is nearest to a cycle. There must be one. */
export function nearestTo(occurrences: readonly Occurrence[], cycle: number): number {
  const next = firstWhere(0, occurrences.length - 1, (index) => occurrences[index].end > cycle);
  return next > 0 && cycle - occurrences[next - 1].end < occurrences[next].start - cycle ? next - 1 : next;
}
