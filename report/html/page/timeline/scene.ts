import type { SightedEnd } from "../../../../emulator/engines/cycle/recording.js";
import { type Focus, NOTHING } from "../focus.js";
import { nearestTo, type Occurrence, occurrencesIn } from "./occurrences.js";
import type { Recording } from "./recording.js";
import { Viewport } from "./viewport.js";

/** The ends of a finding are kept from the middle of the view, where their flags would have the least room. */
const ENDS_FROM_EDGE = 1 / 6;
/** Ends that are at most `CLOSE` cycles apart are all near the left edge, with `AROUND_CLOSE` cycles in view. */
const CLOSE = 30;
const AROUND_CLOSE = 180;

/** A place in a pane. */
export interface Hit {
  readonly wave: number;
  readonly track: number;
  readonly cycle: number;
  readonly span?: number;
}

export interface End extends SightedEnd {
  readonly spans: readonly number[];
}

/** How the reader is looking at a recording. */
export class Scene {
  readonly view: Viewport;
  /** The wave that is shown in detail. */
  wave = 0;
  /** Where the cursor, the present occurrence or the chosen fault is. */
  cycle = Number.NaN;
  /** Those of the chosen finding. */
  ends: readonly End[] = [];
  /** Those of what is chosen, in `wave`, and the index of the present one. */
  occurrences: readonly Occurrence[] = [];
  occurrence = 0;
  /** The operation for which the stall under the pointer or the cursor waited. */
  awaited: number | undefined;
  focus = NOTHING;
  private marked: ReadonlySet<number> = new Set();
  private isFindingShown = false;
  private spansOfEnds: ReadonlySet<number> = new Set();

  constructor(readonly recording: Recording) {
    const { waves, timeline } = recording;
    const firstStart = waves.start.reduce((first, start) => Math.min(first, start), timeline.end);
    this.view = new Viewport(firstStart, timeline.end);
  }

  /** The cycle that keys start from, and that stays in place as they zoom. */
  get anchor(): number {
    const { view, cycle } = this;
    return view.holds(cycle) ? cycle : Math.floor(view.start + view.cycles / 2);
  }

  get hasChosen(): boolean {
    return this.focus.marks.some(({ kind }) => kind === "chosen");
  }

  /** A finding picks out the very runs that took part in it, and any other choice all runs of its instructions. */
  mark(focus: Focus): void {
    const ends = focus.finding?.sighting?.ends ?? [];
    const issues = ends.flatMap(({ issue }) => issue ?? []);
    this.ends = ends.map((end) => ({ ...end, spans: this.recording.spansOfEnd(end) }));
    this.focus = focus;
    this.isFindingShown = issues.length > 0;
    this.marked = new Set(ends.length > 0 ? [] : focus.marks.map(({ address }) => address));
    this.spansOfEnds = new Set(this.ends.flatMap(({ spans }) => spans));
    this.chooseWave(issues[0]?.wave ?? this.waveThatRanChosen());
    if (issues.length > 0) this.frame(issues.map(({ cycle }) => cycle));
    else this.step(0);
  }

  chooseWave(wave: number): void {
    this.wave = wave;
    this.occurrences = occurrencesIn(this.recording, wave, this.focus);
    this.occurrence = this.occurrences.length > 0 ? nearestTo(this.occurrences, this.anchor) : 0;
  }

  /** Goes on by so many occurrences, round from the last to the first, and brings that one into view. */
  step(by: number): void {
    const { length } = this.occurrences;
    if (length === 0) return;
    this.occurrence = (this.occurrence + by + length) % length;
    const { start, end } = this.occurrences[this.occurrence];
    const isAtCursor = start <= this.cycle && this.cycle < end && this.view.holds(this.cycle);
    if (isAtCursor) return;
    this.cycle = start;
    this.view.reveal(start, end);
  }

  goTo(cycle: number): void {
    this.cycle = this.view.limit(Math.round(cycle));
    this.view.reveal(this.cycle, this.cycle + 1);
  }

  isWaveOfFinding(wave: number): boolean {
    return this.ends.some(({ issue }) => issue?.wave === wave);
  }

  /** For activity and operations. */
  isFaded(span: number): boolean {
    if (this.isFindingShown) return !this.spansOfEnds.has(span);
    return this.marked.size > 0 && !this.marked.has(this.recording.spans.address[span]);
  }

  /** Skips spans that end in a pixel that is already painted, so a frame's cost follows its pixels and not its events. */
  eachVisible(track: number, visit: (span: number, left: number, right: number) => void): void {
    const { view, recording } = this;
    const { tracks, spans } = recording;
    let span = recording.firstEndingAfter(track, view.start);
    while (span < tracks.endSpan[track] && spans.start[span] < view.end) {
      const left = Math.max(0, Math.floor(view.xOf(spans.start[span])));
      const right = Math.min(view.width, Math.max(left + 1, Math.floor(view.xOf(spans.end[span]))));
      visit(span, left, right);
      span = recording.firstEndingAfter(track, view.cycleAt(right), span + 1);
    }
  }

  /** The present wave, unless only others ran the chosen instructions. */
  private waveThatRanChosen(): number {
    const { recording, focus } = this;
    const ran = (wave: number): boolean => occurrencesIn(recording, wave, focus).length > 0;
    if (!this.hasChosen || ran(this.wave)) return this.wave;
    return [...recording.waves.group.keys()].find(ran) ?? this.wave;
  }

  private frame(cycles: readonly number[]): void {
    const first = cycles.reduce((least, cycle) => Math.min(least, cycle));
    const last = cycles.reduce((most, cycle) => Math.max(most, cycle));
    const length = last - first <= CLOSE ? AROUND_CLOSE : (last - first) / (1 - 2 * ENDS_FROM_EDGE);
    this.view.show(first - length * ENDS_FROM_EDGE, length);
    [this.cycle] = cycles;
  }
}
