import { clamp, element } from "../dom.js";
import { themeColour } from "../palette.js";
import { GUTTER } from "./viewport.js";

const FONT = "11px ui-monospace, Menlo, Consolas, monospace";
const TEXT_MARGIN = 4;
const GUTTER_MARGIN = 12;
const POINTER_WIDTH = 5;
/** The least height of a line of text, and the least side of an outline. */
export const TEXT_HEIGHT = 12;
export const LEAST_OUTLINE = 6;

const readTheme = (): Readonly<Record<"ink" | "faint" | "fault" | "accent", string>> => ({
  ink: themeColour("ink"),
  faint: themeColour("faint"),
  fault: themeColour("fault"),
  accent: themeColour("accent"),
});

const contextOf = (canvas: HTMLCanvasElement): CanvasRenderingContext2D =>
  canvas.getContext("2d") as CanvasRenderingContext2D;

/**
 * A canvas whose origin is at the end of the gutter. Spans are written into an array of pixels, since a call of
 * `fillRect` for each would be too slow. Text goes on top.
 */
export class Surface {
  readonly canvas = element("canvas", {});
  readonly context = contextOf(this.canvas);
  /** As of the last `clear`. */
  theme = readTheme();
  private readonly buffer = contextOf(element("canvas", {}));
  private image = new ImageData(1, 1);
  private pixels = new Uint32Array(this.image.data.buffer);
  private letterWidth = 1;

  clear(width: number, height: number): void {
    const { canvas, context } = this;
    const deviceWidth = Math.round((GUTTER + width) * devicePixelRatio);
    if (this.image.width !== width || this.image.height !== height || canvas.width !== deviceWidth) {
      Object.assign(canvas, { width: deviceWidth, height: Math.round(height * devicePixelRatio) });
      Object.assign(canvas.style, { width: `${GUTTER + width}px`, height: `${height}px` });
      Object.assign(this.buffer.canvas, { width, height });
      this.image = new ImageData(width, height);
      this.pixels = new Uint32Array(this.image.data.buffer);
    }
    this.theme = readTheme();
    this.pixels.fill(0);
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, GUTTER * devicePixelRatio, 0);
    context.clearRect(-GUTTER, 0, GUTTER + width, height);
    Object.assign(context, { font: FONT, textBaseline: "middle", imageSmoothingEnabled: false });
    this.letterWidth = context.measureText("0").width;
  }

  /** `paint` fills one line of pixels, which is repeated from `top` up to `bottom`. */
  band(top: number, bottom: number, paint: (line: Uint32Array) => void): void {
    const { width, height } = this.image;
    const [first, end] = [Math.max(top, 0), Math.min(bottom, height)];
    if (first >= end) return;
    const line = this.pixels.subarray(first * width, (first + 1) * width);
    paint(line);
    for (let y = first + 1; y < end; y++) this.pixels.set(line, y * width);
  }

  rectangle(left: number, right: number, top: number, bottom: number, pixel: number): void {
    const { width, height } = this.image;
    for (let y = Math.max(top, 0); y < Math.min(bottom, height); y++)
      for (let x = left; x < right; x++) this.pixels[y * width + x] = pixel;
  }

  showPixels(): void {
    this.buffer.putImageData(this.image, 0, 0);
    this.context.drawImage(this.buffer.canvas, 0, 0);
  }

  fits(words: string, left: number, right: number): boolean {
    return words.length <= this.lettersBetween(left, right);
  }

  /** Writes as much of a text as fits between `left` and `right`. */
  label(words: string, left: number, right: number, y: number, colour: string): void {
    const room = this.lettersBetween(left, right);
    if (room < 1) return;
    this.context.fillStyle = colour;
    this.context.fillText(words.length > room ? `${words.slice(0, room - 1)}…` : words, left + TEXT_MARGIN, y);
  }

  gutterLabel(words: string, y: number, colour: string): void {
    this.label(words, GUTTER_MARGIN - GUTTER - TEXT_MARGIN, 0, y, colour);
  }

  /** Marks the row of the chosen wave, in the gutter. */
  pointAt(top: number, bottom: number): void {
    this.context.fillStyle = this.theme.accent;
    this.context.fillRect(-GUTTER, top, POINTER_WIDTH, Math.max(bottom - top - 1, POINTER_WIDTH));
  }

  /** Frames some pixels, or as much of them as is right of the gutter. */
  outline(left: number, right: number, top: number, bottom: number, colour: string): void {
    const { context, image } = this;
    if (right < 0 || left > image.width) return;
    const [x, width] = widened(Math.max(left, 0), Math.min(right, image.width));
    const [y, height] = widened(top, bottom - 1);
    Object.assign(context, { strokeStyle: colour, lineWidth: 2 });
    // That of the first or the last row would be cut off.
    const isInView = top >= 0 && bottom <= image.height;
    context.strokeRect(x, isInView ? clamp(y, 1, image.height - height - 1) : y, width, height);
  }

  private lettersBetween(left: number, right: number): number {
    return Math.floor((right - left - 2 * TEXT_MARGIN) / this.letterWidth);
  }
}

function widened(from: number, to: number): [start: number, size: number] {
  const size = Math.max(to - from, LEAST_OUTLINE);
  return [Math.round((from + to - size) / 2), Math.round(size)];
}
