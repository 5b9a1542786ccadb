// How a track of each kind looks. Pixels come first, and text and outlines on top of them.
import { TRACK } from "../../../tracks.js";
import { counterColour } from "../palette.js";
import { ACTIVITY_COLOURS, FADED, MATRIX_COLOUR, pixelOf, SPAN_INK } from "./colours.js";
import type { Scene } from "./scene.js";
import { type Surface, TEXT_HEIGHT } from "./surface.js";
import { labelTrips, paintTrips, tickTrips } from "./trips.js";
import { labelOf } from "./words.js";

/** In pixels: the least width or height that is parted from the next, and the narrowest span that is named. */
const WIDE = 4;
const ROOM_FOR_TEXT = 40;
/** The room above a counter's highest level. */
const LEVEL_MARGIN = 4;

/** A track, and the pixels from `top` up to `bottom` that show it. */
export interface Band {
  readonly wave: number;
  readonly track: number;
  readonly top: number;
  readonly bottom: number;
  /** For levels: the highest. */
  readonly peak?: number;
  /** Set where flags take the place of the spans' names. */
  readonly isFlagged?: boolean;
}

type Shades = readonly [solid: number, faded: number];

const shadesOf = (colour: string): Shades => [pixelOf(colour), pixelOf(colour, FADED)];
const ACTIVITY_SHADES = ACTIVITY_COLOURS.map(shadesOf);
const MATRIX_SHADES = shadesOf(MATRIX_COLOUR);

function paintSpans(
  scene: Scene,
  surface: Surface,
  { track, top, bottom }: Band,
  shadesAt: (span: number) => Shades,
): void {
  const gap = Number(bottom - top >= WIDE);
  surface.band(top, bottom - gap, (line) =>
    scene.eachVisible(track, (span, left, right) => {
      const pixel = shadesAt(span)[Number(scene.isFaded(span))];
      const end = right - left >= WIDE ? right - gap : right;
      for (let x = left; x < end; x++) line[x] = pixel;
    }),
  );
}

function paintLevels(scene: Scene, surface: Surface, band: Band, [edge, area]: Shades): void {
  const { track, bottom, peak = 1 } = band;
  surface.rectangle(0, scene.view.width, bottom - 1, bottom, area);
  scene.eachVisible(track, (span, left, right) => {
    const top = bottom - Math.ceil(((bottom - band.top - LEVEL_MARGIN) * scene.recording.spans.value[span]) / peak);
    surface.rectangle(left, right, top, bottom, area);
    surface.rectangle(left, right, top - 1, top + 1, edge);
  });
}

export function paintBand(scene: Scene, surface: Surface, band: Band): void {
  const { recording } = scene;
  const kind = recording.tracks.kind[band.track];
  if (kind === TRACK.trips) paintTrips(scene, surface, band);
  else if (kind === TRACK.activity)
    paintSpans(scene, surface, band, (span) =>
      recording.isMatrixIssue(span) ? MATRIX_SHADES : ACTIVITY_SHADES[recording.spans.value[span]],
    );
  else {
    const shades = shadesOf(counterColour(recording.tracks.counter[band.track]));
    if (kind === TRACK.levels) paintLevels(scene, surface, band, shades);
    else paintSpans(scene, surface, band, () => shades);
  }
}

/** Names the spans that have room for it. */
export function labelBand(scene: Scene, surface: Surface, band: Band): void {
  const { track, top, bottom } = band;
  const kind = scene.recording.tracks.kind[track];
  if (kind === TRACK.activity && bottom - top >= WIDE) tickTrips(scene, surface, band);
  if (kind === TRACK.trips) labelTrips(scene, surface, band);
  if (kind === TRACK.trips || kind === TRACK.levels || band.isFlagged || bottom - top < TEXT_HEIGHT) return;
  scene.eachVisible(track, (span, left, right) => {
    if (right - left < ROOM_FOR_TEXT) return;
    const ink = scene.isFaded(span) ? surface.theme.ink : SPAN_INK;
    surface.label(labelOf(scene.recording, track, span), left, right, (top + bottom) / 2, ink);
  });
}
