import { TRACK } from "../../../tracks.js";
import { box, clamp } from "../dom.js";
import { counterColour, themeColour } from "../palette.js";
import { labelSpans, paintActivity, paintOperations, TEXT_HEIGHT } from "./paint.js";
import type { Hit, Scene } from "./scene.js";
import { pixelOf, Surface } from "./surface.js";

// Heights, in pixels.
const ACTIVITY_HEIGHT = 24;
const LEVELS_HEIGHT = 22;
const LOWEST_OPERATION = 2;
const HIGHEST_OPERATION = 16;
const SECTION_GAP = 5;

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

/** Operations share the height that the other tracks leave. */
function layOut(scene: Scene, room: number): Band[] {
  const { waves, tracks } = scene.data;
  const first = waves.firstTrack[scene.wave];
  const kinds = [...tracks.kind.subarray(first, waves.endTrack[scene.wave])];
  const counters = kinds.filter((kind) => kind === TRACK.levels).length;
  const left = room - ACTIVITY_HEIGHT - 2 * SECTION_GAP - counters * (LEVELS_HEIGHT + SECTION_GAP);
  const shared = clamp(Math.floor(left / (kinds.length - counters - 1)), LOWEST_OPERATION, HIGHEST_OPERATION);
  let bottom = 0;
  return kinds.map((kind, place): Band => {
    const track = first + place;
    const startsSection = kinds[place - 1] !== TRACK.operations;
    const top = bottom + (startsSection ? SECTION_GAP : 0);
    if (kind === TRACK.activity) {
      bottom = top + ACTIVITY_HEIGHT;
      return { track, kind, top, bottom, peak: 0, name: scene.waveName(scene.wave) };
    }
    const counter = scene.counterName(track);
    if (kind === TRACK.operations) {
      bottom = top + shared;
      return { track, kind, top, bottom, peak: 0, name: startsSection ? `${counter} in flight` : undefined };
    }
    bottom = top + LEVELS_HEIGHT;
    // A counter has a track for each operation that was in flight at its peak.
    const peak = place - 1 - kinds.findLastIndex((other, before) => before < place && other !== TRACK.operations);
    return { track, kind, top, bottom, peak, name: `${counter} level, 0-${peak}` };
  });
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
    surface.clear(scene.view.width, (this.bands.at(-1)?.bottom ?? 0) + SECTION_GAP);
    for (const band of this.bands) this.paint(scene, band);
    surface.showPixels();

    const [ink, faint] = [themeColour("ink"), themeColour("faint")];
    for (const { track, kind, top, bottom, name } of this.bands) {
      const middle = (top + bottom) / 2;
      if (name) surface.gutterLabel(name, middle, kind === TRACK.activity ? ink : faint);
      if (kind !== TRACK.levels && bottom - top >= TEXT_HEIGHT) labelSpans(scene, track, surface, middle, faint);
    }
    if (scene.sighting?.wave === scene.wave) surface.faultLine(scene.view.xOf(scene.sighting.cycle));
  }

  private paint(scene: Scene, band: Band): void {
    const { track, kind, top, bottom } = band;
    const paintLine = kind === TRACK.activity ? paintActivity : paintOperations;
    if (kind === TRACK.levels) this.paintLevels(scene, band);
    else this.surface.band(top, bottom - 1, (line) => paintLine(scene, track, line));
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
