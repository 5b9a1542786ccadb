import { clamp } from "../dom.js";

/** Pixels for the names of rows, left of the time axis. */
export const GUTTER = 168;
const FEWEST_CYCLES = 8;
/** The share of the cycles that is left free after the last, so that what happens there is not on the edge. */
const END_MARGIN = 0.02;
/** The share of the view that is left before something that is brought into it and does not fit. */
const REVEAL_MARGIN = 0.1;

/** The cycles in view. Its `x` counts pixels from the end of the gutter. */
export class Viewport {
  start: number;
  end: number;
  width = 1;
  private readonly total: number;

  constructor(
    private readonly first: number,
    last: number,
  ) {
    this.total = Math.max(Math.ceil((last - first) * (1 + END_MARGIN)), FEWEST_CYCLES);
    this.start = first;
    this.end = first + this.total;
  }

  get cycles(): number {
    return this.end - this.start;
  }

  xOf(cycle: number): number {
    return ((cycle - this.start) * this.width) / this.cycles;
  }

  cycleAt(x: number): number {
    return this.start + (x * this.cycles) / this.width;
  }

  holds(cycle: number): boolean {
    return this.start <= cycle && cycle < this.end;
  }

  /** The nearest cycle that can be in view. */
  limit(cycle: number): number {
    return clamp(cycle, this.first, this.first + this.total - 1);
  }

  /** Pans to some cycles, unless they are in view. */
  reveal(start: number, end: number): void {
    const { cycles } = this;
    if (this.start <= start && end <= this.end) return;
    this.show(start - Math.max((cycles - (end - start)) / 2, cycles * REVEAL_MARGIN), cycles);
  }

  show(start: number, cycles: number): void {
    const length = clamp(cycles, FEWEST_CYCLES, this.total);
    this.start = clamp(start, this.first, this.first + this.total - length);
    this.end = this.start + length;
  }

  showAll(): void {
    this.show(this.first, this.total);
  }

  pan(pixels: number): void {
    this.show(this.cycleAt(pixels), this.cycles);
  }

  /** The cycle at `x` stays there. */
  zoom(factor: number, x: number): void {
    const cycles = clamp(this.cycles / factor, FEWEST_CYCLES, this.total);
    this.show(this.cycleAt(x) - (cycles * x) / this.width, cycles);
  }
}
