import { TRACK } from "../../../tracks.js";
import { box, clamp } from "../dom.js";
import { counterColour, themeColour } from "../palette.js";
import { labelSpans, paintActivity, paintOperations, TEXT_HEIGHT } from "./paint.js";
import type { Hit, Scene } from "./scene.js";
import { pixelOf, Surface } from "./surface.js";

// Heights, in pixels.
const ACTIVITY_HEIGHT = 24;
const LEVELS_HEIGHT = 20;
const LOWEST_OPERATION = 2;
const HIGHEST_OPERATION = 16;
const SECTION_GAP = 4;

const LEVEL_OPACITY = 0.35;

interface Band {
  readonly track: number;
  readonly kind: number;
  readonly top: number;
  readonly bottom: number;
  /** For levels: the highest. */
  readonly peak: number;
  /** Absent for all but the first of a counter's tracks of operations. */
  readonly name?: string;
}

/** The tracks of each counter: those of operations, and then the one of levels. */
function tracksByCounter({ data: { waves, tracks }, wave }: Scene): number[][] {
  const counters: number[][] = [];
  for (let track = waves.firstTrack[wave] + 1; track < waves.endTrack[wave]; track++) {
    if (tracks.kind[track] === TRACK.trips) continue;
    if (tracks.kind[track - 1] !== TRACK.operations) counters.push([]);
    counters[counters.length - 1].push(track);
  }
  return counters;
}

/** How high an operation of each counter is. What a counter with few tracks leaves of its share goes to the others. */
function operationHeights(trackCounts: readonly number[], room: number): number[] {
  const heights: number[] = [];
  const fewestFirst = [...trackCounts.entries()].sort(([, a], [, b]) => a - b);
  let left = room;
  for (const [done, [counter, count]] of fewestFirst.entries()) {
    const share = left / (trackCounts.length - done);
    heights[counter] = clamp(Math.floor(share / count), LOWEST_OPERATION, HIGHEST_OPERATION);
    left -= heights[counter] * count;
  }
  return heights;
}

function layOut(scene: Scene, room: number): Band[] {
  const bands: Band[] = [];
  let bottom = SECTION_GAP;
  function add(track: number, height: number, name?: string, peak = 0): void {
    bands.push({ track, kind: scene.data.tracks.kind[track], top: bottom, bottom: bottom + height, peak, name });
    bottom += height;
  }

  add(scene.data.waves.firstTrack[scene.wave], ACTIVITY_HEIGHT, scene.waveName(scene.wave));
  const counters = tracksByCounter(scene);
  // A counter has a track for each operation that was in flight at its peak.
  const peaks = counters.map((tracks) => tracks.length - 1);
  const heights = operationHeights(peaks, room - bottom - counters.length * (LEVELS_HEIGHT + SECTION_GAP));
  for (const [counter, [first]] of counters.entries()) {
    const [name, peak] = [scene.counterName(first), peaks[counter]];
    bottom += SECTION_GAP;
    add(first, heights[counter], `${name} in flight`);
    for (let other = 1; other < peak; other++) add(first + other, heights[counter]);
    add(first + peak, LEVELS_HEIGHT, `${name} level, 0-${peak}`, peak);
  }
  return bands;
}

/** The chosen wave: what it does, the operations that it has in flight, and the level of each counter. */
export class OneWave {
  private readonly surface = new Surface();
  readonly root = box("pane one-wave", this.surface.canvas);
  private bands: readonly Band[] = [];

  hit(scene: Scene, x: number, y: number): Hit | undefined {
    const band = this.bands.find(({ top, bottom }) => top <= y && y < bottom);
    return band && scene.hit(scene.wave, band.track, x);
  }

  draw(scene: Scene): void {
    const { surface } = this;
    this.bands = layOut(scene, this.root.clientHeight);
    surface.clear(scene.view.width, this.bands.at(-1)?.bottom ?? 1);
    for (const band of this.bands) this.paint(scene, band);
    surface.showPixels();

    const [ink, faint] = [themeColour("ink"), themeColour("faint")];
    for (const { track, kind, top, bottom, name } of this.bands) {
      const middle = (top + bottom) / 2;
      if (name) surface.gutterLabel(name, middle, kind === TRACK.activity ? ink : faint);
      if (kind !== TRACK.levels && bottom - top >= TEXT_HEIGHT) labelSpans(scene, track, surface, middle, ink);
    }
    for (const { wave, cycle } of scene.issues) if (wave === scene.wave) surface.faultLine(scene.view.xOf(cycle));
  }

  private paint(scene: Scene, band: Band): void {
    const { track, kind, top, bottom } = band;
    const paintLine = kind === TRACK.activity ? paintActivity : paintOperations;
    if (kind === TRACK.levels) this.paintLevels(scene, band);
    else this.surface.band(top, bottom - 1, (line) => paintLine(scene, track, line, true));
  }

  private paintLevels(scene: Scene, { track, bottom, peak }: Band): void {
    const colour = counterColour(scene.data.tracks.counter[track]);
    const [edge, area] = [pixelOf(colour), pixelOf(colour, LEVEL_OPACITY)];
    this.surface.rectangle(0, scene.view.width, bottom - 1, bottom, area);
    scene.eachVisible(track, (span, left, right) => {
      const top = bottom - Math.ceil(((LEVELS_HEIGHT - SECTION_GAP) * scene.data.spans.value[span]) / peak);
      this.surface.rectangle(left, right, top, bottom, area);
      this.surface.rectangle(left, right, top - 1, top + 1, edge);
    });
  }
}
