import { groupName, type Tracks } from "../../../tracks.js";
import type { PageTimeline } from "../../timeline-data.js";
import { Viewport } from "./viewport.js";

/** What lies under the pointer. */
export interface Hit {
  readonly wave: number;
  readonly track: number;
  readonly span?: number;
}

/** One launch's timeline, and how the reader is looking at it. */
export class Scene {
  readonly view: Viewport;
  /** The wave that is shown in detail. */
  wave = 0;
  /** If any addresses are marked, the spans of the others fade. */
  marked: ReadonlySet<number> = new Set();
  issues: readonly { readonly wave: number; readonly cycle: number }[] = [];

  constructor(
    readonly timeline: PageTimeline,
    readonly data: Tracks,
    readonly instructionAt: (address: number) => string,
  ) {
    const firstStart = data.waves.start.reduce((first, start) => Math.min(first, start), timeline.end);
    this.view = new Viewport(firstStart, timeline.end);
  }

  waveName(wave: number): string {
    const { group, index } = this.data.waves;
    return `${groupName(group[wave], this.timeline.groups)} wave ${index[wave]}`;
  }

  simdName(wave: number): string {
    return `CU ${this.data.waves.unit[wave]}, SIMD ${this.data.waves.simd[wave]}`;
  }

  counterName(track: number): string {
    return this.timeline.counters[this.data.tracks.counter[track]];
  }

  isFaded(span: number): boolean {
    return this.marked.size > 0 && !this.marked.has(this.data.spans.address[span]);
  }

  hit(wave: number, track: number, x: number): Hit {
    const { tracks, spans } = this.data;
    const cycle = this.view.cycleAt(x);
    const span = this.firstEndingAfter(cycle, tracks.firstSpan[track], tracks.endSpan[track]);
    return {
      wave,
      track,
      span: x >= 0 && span < tracks.endSpan[track] && spans.start[span] <= cycle ? span : undefined,
    };
  }

  /** Skips spans that end in a pixel that is already painted, so a frame's cost follows its pixels and not its events. */
  eachVisible(track: number, visit: (span: number, left: number, right: number) => void): void {
    const { view } = this;
    const { tracks, spans } = this.data;
    const end = tracks.endSpan[track];
    let span = this.firstEndingAfter(view.start, tracks.firstSpan[track], end);
    while (span < end && spans.start[span] < view.end) {
      const left = Math.max(0, Math.floor(view.xOf(spans.start[span])));
      const right = Math.min(view.width, Math.max(left + 1, Math.floor(view.xOf(spans.end[span]))));
      visit(span, left, right);
      span = this.firstEndingAfter(view.cycleAt(right), span + 1, end);
    }
  }

  private firstEndingAfter(cycle: number, first: number, end: number): number {
    const ends = this.data.spans.end;
    if (first < end && ends[first] > cycle) return first;
    let [low, high] = [first, end];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (ends[middle] > cycle) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
