// Sorts a timeline into tracks, for the page and the trace. A track is a run of spans that are in the order of time and
// do not overlap, so a binary search finds what is at a cycle.

import type { Table, Timeline } from "../emulator/engines/cycle/recording.js";
import { rowsByWave } from "../emulator/engines/cycle/sightings.js";
import { TableBuilder } from "../emulator/engines/cycle/timeline.js";
import { STALL_CAUSES } from "../emulator/profile/causes.js";

/**
 * A wave has one track of activity, and one of trips for each depth of loops, outermost first. Each counter that it
 * raised then has as many tracks of operations as were in flight at once, and one of levels.
 */
export const TRACK = { activity: 0, operations: 1, levels: 2, trips: 3 } as const;

/** The value of a span of activity in which the wave issues. Lower values index `STALL_CAUSES`. */
export const ISSUE = STALL_CAUSES.length;

export interface Tracks {
  readonly waves: Table<"group" | "index" | "unit" | "simd" | "start" | "end" | "firstTrack" | "endTrack">;
  readonly tracks: Table<"kind" | "counter" | "firstSpan" | "endSpan">;
  /** `value` is the cause or `ISSUE` for activity, the level for levels, and the trip's number for trips. */
  readonly spans: Table<"start" | "end" | "address" | "value" | "blamed" | "loop">;
}

interface Span {
  readonly start: number;
  readonly end: number;
  readonly address?: number;
  readonly value?: number;
  readonly blamed?: number;
  readonly loop?: number;
}

const spanAt = (table: Table<"start" | "end" | "address">, row: number, value?: number, blamed?: number): Span => ({
  start: table.start[row],
  end: table.end[row],
  address: table.address[row],
  value,
  blamed,
});

function activityOf({ issues, stalls }: Timeline, issueRows: number[], stallRows: number[]): Span[] {
  return [
    ...issueRows.map((row) => spanAt(issues, row, ISSUE)),
    ...stallRows.map((row) => spanAt(stalls, row, stalls.cause[row], stalls.blamed[row])),
  ].sort((a, b) => a.start - b.start || a.end - b.end);
}

/** Of two that start together, the one around the other comes first. */
function tripsOf({ trips: { start, end, number, loop } }: Timeline, rows: number[]): Span[] {
  return rows
    .map((row) => ({ start: start[row], end: end[row], value: number[row], loop: loop[row] }))
    .sort((a, b) => a.start - b.start || b.end - a.end || a.loop - b.loop);
}

/** Puts each span in the first track that is free when it starts. */
function stacked(spans: readonly Span[]): Span[][] {
  const tracks: Span[][] = [];
  for (const span of spans) {
    const free = tracks.find((track) => track[track.length - 1].end <= span.start);
    if (free) free.push(span);
    else tracks.push([span]);
  }
  return tracks;
}

/** A level of zero gets no span. */
function levelsOf({ levels, end }: Timeline, rows: number[]): Span[] {
  return rows
    .map((row, place) => ({
      start: levels.cycle[row],
      end: place + 1 < rows.length ? levels.cycle[rows[place + 1]] : end,
      value: levels.level[row],
    }))
    .filter((span) => span.value > 0 && span.end > span.start);
}

export function tracksOf(timeline: Timeline): Tracks {
  const { waves, issues, stalls, trips, operations, levels } = timeline;
  const [issueRows, stallRows, tripRows, operationRows, levelRows] = [issues, stalls, trips, operations, levels].map(
    (table) => rowsByWave(table, waves.length),
  );
  const tracks = new TableBuilder(["kind", "counter", "firstSpan", "endSpan"]);
  const spans = new TableBuilder(["start", "end", "address", "value", "blamed", "loop"]);
  const [firstTrack, endTrack] = [new Uint32Array(waves.length), new Uint32Array(waves.length)];

  function addTrack(kind: number, counter: number, track: readonly Span[]): void {
    tracks.add(kind, counter, spans.length, spans.length + track.length);
    for (const { start, end, address = 0, value = 0, blamed = address, loop = 0 } of track) {
      spans.add(start, end, address, value, blamed, loop);
    }
  }

  for (let wave = 0; wave < waves.length; wave++) {
    firstTrack[wave] = tracks.length;
    addTrack(TRACK.activity, 0, activityOf(timeline, issueRows[wave], stallRows[wave]));
    for (const track of stacked(tripsOf(timeline, tripRows[wave]))) addTrack(TRACK.trips, 0, track);
    for (const counter of timeline.counters.keys()) {
      const raising = operationRows[wave].filter((row) => operations.counter[row] === counter);
      if (raising.length === 0) continue;
      for (const track of stacked(raising.map((row) => spanAt(operations, row))))
        addTrack(TRACK.operations, counter, track);
      const changes = levelRows[wave].filter((row) => levels.counter[row] === counter);
      addTrack(TRACK.levels, counter, levelsOf(timeline, changes));
    }
    endTrack[wave] = tracks.length;
  }
  return { waves: { ...waves, firstTrack, endTrack }, tracks: tracks.finish(), spans: spans.finish() };
}

/** A work-group's coordinates, as in "(2, 1, 0)". */
export function groupName(group: number, [width, height]: Timeline["groups"]): string {
  return `(${group % width}, ${Math.floor(group / width) % height}, ${Math.floor(group / (width * height))})`;
}
