import type { SightedEnd } from "../../../../emulator/engines/cycle/recording.js";
import { STALL_CAUSES } from "../../../../emulator/profile/causes.js";
import { groupName, ISSUE, TRACK, type Tracks } from "../../../tracks.js";
import type { PageTimeline } from "../../timeline-data.js";
import { firstWhere } from "./search.js";

/** Answers questions about one launch's tracks. Waves, tracks and spans are rows of their tables. */
export class Recording {
  readonly waves: Tracks["waves"];
  readonly tracks: Tracks["tracks"];
  readonly spans: Tracks["spans"];
  private readonly matrix: ReadonlySet<number>;

  constructor(
    readonly timeline: PageTimeline,
    { waves, tracks, spans }: Tracks,
    readonly instructionAt: (address: number) => string,
  ) {
    [this.waves, this.tracks, this.spans] = [waves, tracks, spans];
    this.matrix = new Set(timeline.matrix);
  }

  nameOf(group: number, index: number): string {
    return `${groupName(group, this.timeline.groups)} wave ${index}`;
  }

  waveName(wave: number): string {
    return this.nameOf(this.waves.group[wave], this.waves.index[wave]);
  }

  simdName(wave: number): string {
    return `CU ${this.waves.unit[wave]}, SIMD ${this.waves.simd[wave]}`;
  }

  counterName(track: number): string {
    return this.timeline.counters[this.tracks.counter[track]];
  }

  /** For a span of activity. */
  isMatrixIssue(span: number): boolean {
    return this.spans.value[span] === ISSUE && this.matrix.has(this.spans.address[span]);
  }

  activityOf(wave: number): number {
    return this.waves.firstTrack[wave];
  }

  tracksOf(wave: number, kind: number): number[] {
    const found: number[] = [];
    for (let track = this.waves.firstTrack[wave]; track < this.waves.endTrack[wave]; track++)
      if (this.tracks.kind[track] === kind) found.push(track);
    return found;
  }

  /** Gives the end of the track if there is none. */
  firstEndingAfter(track: number, cycle: number, first = this.tracks.firstSpan[track]): number {
    const [{ end }, endSpan] = [this.spans, this.tracks.endSpan[track]];
    return first < endSpan && end[first] > cycle ? first : firstWhere(first, endSpan, (span) => end[span] > cycle);
  }

  spanAt(track: number, cycle: number): number | undefined {
    const span = this.firstEndingAfter(track, cycle);
    return span < this.tracks.endSpan[track] && this.spans.start[span] <= cycle ? span : undefined;
  }

  /** The first span that lies wholly after a cycle, or the last that lies wholly before it. */
  spanBeside(track: number, cycle: number, direction: number): number | undefined {
    const { start, end } = this.spans;
    const { firstSpan, endSpan } = this.tracks;
    let span = this.firstEndingAfter(track, cycle);
    const isInTrack = (): boolean => span >= firstSpan[track] && span < endSpan[track];
    if (direction < 0 || (isInTrack() && start[span] <= cycle)) span += direction;
    while (isInTrack() && start[span] === end[span]) span += direction;
    return isInTrack() ? span : undefined;
  }

  /** The spans of a wave's tracks of one kind that hold a cycle. Trips come outermost first. */
  spansAt(wave: number, kind: number, cycle: number): number[] {
    return this.tracksOf(wave, kind).flatMap((track) => this.spanAt(track, cycle) ?? []);
  }

  /** The operation whose completion ended a wait's stall. */
  awaitedBy(wave: number, stall: number): number | undefined {
    const { address, blamed, end } = this.spans;
    const isAwaited = (operation: number): boolean =>
      address[operation] === blamed[stall] && end[operation] === end[stall];
    return this.spansAt(wave, TRACK.operations, end[stall] - 1).find(isAwaited);
  }

  /** The issue of an end of a finding, unless that takes no cycle, its operations in flight, and its stall at a barrier. */
  spansOfEnd({ address, issue }: SightedEnd): number[] {
    if (!issue) return [];
    const { wave, cycle } = issue;
    const { spans } = this;
    const started = [TRACK.activity, TRACK.operations]
      .flatMap((kind) => this.spansAt(wave, kind, cycle))
      .filter((span) => spans.start[span] === cycle);
    const next = this.spanBeside(this.activityOf(wave), cycle, 1);
    const standing = next !== undefined && STALL_CAUSES[spans.value[next]] === "barrier" ? [next] : [];
    return [...started, ...standing].filter((span) => spans.address[span] === address);
  }

  holds(track: number, span: number): boolean {
    return this.tracks.firstSpan[track] <= span && span < this.tracks.endSpan[track];
  }
}
