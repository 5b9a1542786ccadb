import { TRACK } from "../../../tracks.js";
import { clamp } from "../dom.js";
import { outlineAwaited, outlineEnd, outlineOccurrence } from "./outlines.js";
import { Pane, type Row } from "./pane.js";
import type { Recording } from "./recording.js";
import type { Scene } from "./scene.js";

// Heights, in pixels.
const TRIPS_HEIGHT = 17;
const ACTIVITY_HEIGHT = 22;
const LEVELS_HEIGHT = 18;
const LOWEST_OPERATION = 2;
const HIGHEST_OPERATION = 16;
/** A counter's operations take at least the height of their name. */
const LOWEST_COUNTER = 12;
const SECTION_GAP = 3;

/** How high an operation of each counter is. What a counter with few tracks leaves of its share goes to the others. */
function operationHeights(trackCounts: readonly number[], room: number): number[] {
  const heights: number[] = [];
  const fewestFirst = [...trackCounts.entries()].sort(([, a], [, b]) => a - b);
  let left = room;
  for (const [done, [counter, count]] of fewestFirst.entries()) {
    const share = left / (trackCounts.length - done);
    const lowest = Math.max(LOWEST_OPERATION, Math.ceil(LOWEST_COUNTER / count));
    heights[counter] = clamp(Math.floor(share / count), lowest, HIGHEST_OPERATION);
    left -= heights[counter] * count;
  }
  return heights;
}

function loopsName({ tracks, spans }: Recording, track: number): string {
  const loops = [...new Set(spans.loop.subarray(tracks.firstSpan[track], tracks.endSpan[track]))];
  return `trips of ${loops.length === 1 ? "loop" : "loops"} ${loops.join(", ")}`;
}

/** The chosen wave: its trips, what it does, the operations that it has in flight, and the level of each counter. */
export class OneWave extends Pane {
  constructor() {
    super("one-wave", "The chosen wave");
  }

  protected rowsOf({ recording, wave }: Scene): Row[] {
    if (recording.waves.length === 0) return [];
    const rows: Row[] = [];
    let bottom = SECTION_GAP;
    function add(track: number, height: number, name?: string, peak?: number): void {
      rows.push({ wave, track, top: bottom, bottom: bottom + height, peak, name });
      bottom += height;
    }

    add(recording.activityOf(wave), ACTIVITY_HEIGHT, recording.waveName(wave));
    for (const track of recording.tracksOf(wave, TRACK.trips)) add(track, TRIPS_HEIGHT, loopsName(recording, track));
    const { counter } = recording.tracks;
    const [operations, levels] = [TRACK.operations, TRACK.levels].map((kind) => recording.tracksOf(wave, kind));
    // A counter has a track for each operation that was in flight at its peak.
    const stacks = levels.map((level) => operations.filter((track) => counter[track] === counter[level]));
    const room = this.root.clientHeight - bottom - levels.length * (LEVELS_HEIGHT + SECTION_GAP);
    const peaks = stacks.map(({ length }) => length);
    for (const [place, height] of operationHeights(peaks, room).entries()) {
      const [name, stack] = [recording.counterName(levels[place]), stacks[place]];
      bottom += SECTION_GAP;
      for (const track of stack) add(track, height, track === stack[0] ? `${name} in flight` : undefined);
      add(levels[place], LEVELS_HEIGHT, `${name} level, 0-${stack.length}`, stack.length);
    }
    return rows;
  }

  protected drawChoice(scene: Scene): void {
    const bands = this.rows.map((row) => this.onCanvas(row));
    const places = [...scene.ends.keys()].filter((place) => scene.ends[place].issue?.wave === scene.wave).reverse();
    for (const band of bands) {
      for (const place of places) outlineEnd(scene, this.surface, band, place);
      outlineAwaited(scene, this.surface, band);
    }
    if (bands.length > 0) outlineOccurrence(scene, this.surface, bands[0]);
  }
}
