import { clamp } from "../dom.js";

/** Pixels for the names of rows, left of the time axis. */
export const GUTTER = 168;
const FEWEST_CYCLES = 8;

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
    this.total = Math.max(last - first, FEWEST_CYCLES);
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
  zoom(factor: number, x = this.width / 2): void {
    const cycles = clamp(this.cycles / factor, FEWEST_CYCLES, this.total);
    this.show(this.cycleAt(x) - (cycles * x) / this.width, cycles);
  }
}
