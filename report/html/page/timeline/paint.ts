import { STALL_CAUSES } from "../../../../emulator/profile/causes.js";
import { ISSUE, TRACK } from "../../../tracks.js";
import { ACTIVITY_COLOURS, counterColour } from "../palette.js";
import type { Scene } from "./scene.js";
import { pixelOf, type Surface } from "./surface.js";

const FADED = 0.45;
/** In pixels: the narrowest span that is parted from the next, and the narrowest that is named. */
const WIDE = 4;
const ROOM_FOR_TEXT = 40;
/** The least height of a line of text. */
export const TEXT_HEIGHT = 12;
/** Spans are light in both themes. */
const SPAN_INK = "#10151c";

const ACTIVITY_PIXELS = ACTIVITY_COLOURS.map((colour) => pixelOf(colour));
const FADED_ACTIVITY_PIXELS = ACTIVITY_COLOURS.map((colour) => pixelOf(colour, FADED));

/** With `parted`, a pixel is left free between wide spans. */
export function paintActivity(scene: Scene, track: number, line: Uint32Array, parted: boolean): void {
  const { value } = scene.data.spans;
  scene.eachVisible(track, (span, left, right) => {
    const pixel = (scene.isFaded(span) ? FADED_ACTIVITY_PIXELS : ACTIVITY_PIXELS)[value[span]];
    fill(line, left, right, pixel, parted);
  });
}

export function paintOperations(scene: Scene, track: number, line: Uint32Array, parted: boolean): void {
  const colour = counterColour(scene.data.tracks.counter[track]);
  const [solid, faded] = [pixelOf(colour), pixelOf(colour, FADED)];
  scene.eachVisible(track, (span, left, right) => fill(line, left, right, scene.isFaded(span) ? faded : solid, parted));
}

function fill(line: Uint32Array, left: number, right: number, pixel: number, parted: boolean): void {
  const end = parted && right - left >= WIDE ? right - 1 : right;
  for (let x = left; x < end; x++) line[x] = pixel;
}

/** Names the spans of activity or operations that have room for it. */
export function labelSpans(scene: Scene, track: number, surface: Surface, y: number, fadedInk: string): void {
  const { tracks, spans } = scene.data;
  scene.eachVisible(track, (span, left, right) => {
    if (right - left < ROOM_FOR_TEXT) return;
    const instruction = scene.instructionAt(spans.address[span]);
    const isStall = tracks.kind[track] === TRACK.activity && spans.value[span] !== ISSUE;
    const words = isStall ? `${STALL_CAUSES[spans.value[span]]}: ${instruction}` : instruction;
    surface.label(words, left, right, y, scene.isFaded(span) ? fadedInk : SPAN_INK);
  });
}
