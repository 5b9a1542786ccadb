import { STALL_CAUSES } from "../../../../emulator/profile/causes.js";
import { ISSUE_COLOUR, STALL_COLOURS } from "../palette.js";

export const MATRIX_COLOUR = "#e35fe0";
export const TRIP_COLOUR = "#7d8ea6";
/** Spans are light in both themes. */
export const SPAN_INK = "#10151c";

/** By the value of a span of activity. */
export const ACTIVITY_COLOURS = [...STALL_CAUSES.map((cause) => STALL_COLOURS[cause]), ISSUE_COLOUR];

/** The theme's own ink is legible on any colour at this opacity. */
export const FADED = 0.35;

/** A colour such as "#3fae7c" as a word of `ImageData`. */
export function pixelOf(colour: string, opacity = 1): number {
  const rgb = Number.parseInt(colour.slice(1), 16);
  return new Uint32Array(Uint8Array.of(rgb >> 16, rgb >> 8, rgb, 255 * opacity).buffer)[0];
}
