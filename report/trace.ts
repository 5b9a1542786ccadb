// The timeline in Chrome's Trace Event Format, which Perfetto opens. A work-group is a process and a wave is a thread.
// Slices of one thread must nest, so each track of operations in flight is a thread too.

import type { Timeline } from "../emulator/engines/cycle/recording.js";
import { STALL_CAUSES } from "../emulator/profile/causes.js";
import { hex } from "../isa/code-object/byte-reader.js";
import { plainName } from "../isa/code-object/demangle.js";
import type { Finding } from "../isa/finding.js";
import { sourceLine } from "./phrases.js";
import type { Recorded } from "./recorded.js";
import type { Report } from "./report.js";
import { type LaunchSighting, sightingOf } from "./sighting.js";
import { groupName, ISSUE, TRACK, type Tracks, tracksOf } from "./tracks.js";

/** Goes up when a name, category or argument changes its meaning. */
export const TRACE_FORMAT_VERSION = 1;
const EVENTS_PER_PART = 4096;

interface TraceEvent {
  /** A fact about a process or thread, a slice, a counter's value, or an instant. */
  readonly ph: "M" | "X" | "C" | "i";
  readonly name: string;
  readonly cat?: string;
  readonly pid: number;
  readonly tid?: number;
  readonly ts?: number;
  readonly dur?: number;
  /** Makes an instant global. */
  readonly s?: "g";
  readonly args: object;
}

interface Thread {
  readonly pid: number;
  readonly tid: number;
}

interface Described {
  readonly instruction: string;
  readonly args: { readonly address: string; readonly source?: string };
}

type SeenFinding = Finding & LaunchSighting;

/** What the launches of a trace share. */
interface Context {
  describe(address: number): Described;
  /** Perfetto takes a thread that has the id of its process for the main one, so both draw from one series. */
  newId(): number;
}

class LaunchEvents {
  private readonly data: Tracks;
  private readonly processes = new Map<number, number>();

  constructor(
    private readonly context: Context,
    private readonly timeline: Timeline,
    private readonly launch: { readonly name: string; readonly start: number; readonly findings: SeenFinding[] },
  ) {
    this.data = tracksOf(timeline);
  }

  *all(): Generator<TraceEvent> {
    const { waves } = this.data;
    const { name: launchName, start } = this.launch;
    // Perfetto's ruler starts at the first event, and no wave runs in a launch's first cycles.
    yield { ph: "i", s: "g", name: launchName, cat: "launch", pid: 0, ts: start, args: {} };
    for (const group of new Set(waves.group.toSorted())) {
      const pid = this.context.newId();
      this.processes.set(group, pid);
      const name = `${launchName}, group ${groupName(group, this.timeline.groups)}`;
      yield { ph: "M", name: "process_name", pid, args: { name } };
      // Without this, processes are ordered by their number of slices.
      yield { ph: "M", name: "process_sort_index", pid, args: { sort_index: pid } };
    }
    for (let wave = 0; wave < waves.length; wave++) yield* this.ofWave(wave);
  }

  private *ofWave(wave: number): Generator<TraceEvent> {
    const { waves, tracks } = this.data;
    const pid = this.processes.get(waves.group[wave]) ?? 0;
    const waveName = `wave ${waves.index[wave]}`;
    for (let track = waves.firstTrack[wave]; track < waves.endTrack[wave]; track++) {
      const counter = `${waveName} ${this.timeline.counters[tracks.counter[track]]}`;
      if (tracks.kind[track] === TRACK.levels) {
        yield* this.levels(track, pid, counter);
        continue;
      }
      const thread = { pid, tid: this.context.newId() };
      const kind = tracks.kind[track];
      const isActivity = kind === TRACK.activity;
      const names: Record<number, string> = {
        [TRACK.activity]: `${waveName} (CU ${waves.unit[wave]}, SIMD ${waves.simd[wave]})`,
        [TRACK.trips]: `${waveName} trips`,
        [TRACK.operations]: `${counter} in flight`,
      };
      yield { ph: "M", name: "thread_name", ...thread, args: { name: names[kind] } };
      for (let span = tracks.firstSpan[track]; span < tracks.endSpan[track]; span++) {
        yield kind === TRACK.trips ? this.trip(span, thread) : this.slice(span, thread, isActivity);
      }
      if (isActivity) yield* this.findings(wave, thread);
    }
  }

  private slice(span: number, { pid, tid }: Thread, isActivity: boolean): TraceEvent {
    const { start, end, address, value, blamed } = this.data.spans;
    const { instruction, args } = this.context.describe(address[span]);
    const [ts, dur] = [this.launch.start + start[span], end[span] - start[span]];
    if (!isActivity || value[span] === ISSUE) {
      return { ph: "X", name: instruction, cat: isActivity ? "issue" : "operation", pid, tid, ts, dur, args };
    }
    const waitsFor = blamed[span] === address[span] ? undefined : this.context.describe(blamed[span]).instruction;
    const name = `stall: ${STALL_CAUSES[value[span]]}`;
    return { ph: "X", name, cat: "stall", pid, tid, ts, dur, args: { ...args, instruction, waitsFor } };
  }

  private trip(span: number, thread: Thread): TraceEvent {
    const { start, end, value, loop } = this.data.spans;
    const [ts, dur] = [this.launch.start + start[span], end[span] - start[span]];
    return { ph: "X", name: `loop ${loop[span]}`, cat: "trip", ...thread, ts, dur, args: { trip: value[span] } };
  }

  private *levels(track: number, pid: number, name: string): Generator<TraceEvent> {
    const { tracks, spans } = this.data;
    const change = (cycle: number, level: number): TraceEvent => {
      return { ph: "C", name, pid, ts: this.launch.start + cycle, args: { level } };
    };
    const last = tracks.endSpan[track] - 1;
    for (let span = tracks.firstSpan[track]; span <= last; span++) {
      yield change(spans.start[span], spans.value[span]);
      if (span === last || spans.start[span + 1] > spans.end[span]) yield change(spans.end[span], 0);
    }
  }

  /** A finding has one instant of the category `finding`, and one of `related` for each of its other ends. */
  private *findings(wave: number, thread: Thread): Generator<TraceEvent> {
    for (const { rule, message, fix, ends } of this.launch.findings) {
      for (const [place, { role, issue }] of ends.entries()) {
        if (issue?.wave !== wave) continue;
        const [name, cat] = place === 0 ? [rule, "finding"] : [`${rule}: ${role}`, "related"];
        yield { ph: "i", name, cat, ...thread, ts: this.launch.start + issue.cycle, args: { message, fix } };
      }
    }
  }
}

function contextOf({ listing }: Recorded): Context {
  const described = new Map<number, Described>();
  for (const line of listing.flatMap(({ instructions }) => instructions)) {
    const args = { address: hex(line.address), source: sourceLine(line) };
    described.set(line.address, { instruction: line.instruction, args });
  }
  let lastId = 0;
  return {
    describe: (address) => described.get(address) ?? { instruction: hex(address), args: { address: hex(address) } },
    newId: () => ++lastId,
  };
}

/** Launches follow one another in time. */
function* eventsOf(report: Report, recorded: Recorded): Generator<TraceEvent> {
  const { profiles, timelines } = recorded;
  const context = contextOf(recorded);
  const seen = report.findings.flatMap((finding) => {
    const sighting = sightingOf(timelines, finding);
    return sighting ? { ...finding, ...sighting } : [];
  });
  let start = 0;
  for (const [index, timeline] of timelines.entries()) {
    const { kernel, cycles } = profiles[index];
    const name = (timelines.length > 1 ? `launch ${index + 1}: ` : "") + plainName(kernel);
    const findings = seen.filter(({ launch }) => launch === index);
    yield* new LaunchEvents(context, timeline, { name, start, findings }).all();
    start += Math.max(cycles, timeline.end);
  }
}

/** The file in parts, since the whole may be too long for one string. */
export function* traceParts(report: Report, recorded: Recorded, version: string): Generator<string> {
  const metadata = {
    format: "wavesan-trace",
    formatVersion: TRACE_FORMAT_VERSION,
    generator: `wavesan ${version}`,
    target: report.target,
    cyclesPerMicrosecond: 1,
    truncated: recorded.timelines.some(({ truncated }) => truncated),
  };
  let part = '{"traceEvents":[';
  let count = 0;
  for (const event of eventsOf(report, recorded)) {
    part += `${count === 0 ? "" : ","}\n${JSON.stringify(event)}`;
    if (++count % EVENTS_PER_PART > 0) continue;
    yield part;
    part = "";
  }
  yield `${part}\n],"metadata":${JSON.stringify(metadata)}}\n`;
}
