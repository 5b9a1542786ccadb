import { countersOf } from "../../../isa/counters/index.js";
import { Ledger } from "../../profile/ledger.js";
import type { Capacity } from "../../profile/pipes.js";
import { summarize } from "../../profile/summary.js";
import { groupedBy, sumOf } from "../../profile/sums.js";
import type { Wave } from "../../state/wave.js";
import type { Machine } from "../machine.js";
import { peakOf } from "./demand.js";
import type { Estimate } from "./extrapolation.js";
import { BANK_BYTES } from "./lds-banks.js";
import type { Parameters } from "./parameters.js";
import type { Recording, RecordingRequest } from "./recording.js";
import type { TimedWave } from "./residents.js";
import { TimelineBuilder } from "./timeline.js";
import { tripsOf } from "./trips.js";
import type { DevicePlan } from "./units.js";
import { type Records, type Span, WaveRecorder } from "./wave-recorder.js";

const lengthOf = (spans: readonly Span[]): number =>
  Math.max(...spans.map(({ end }) => end)) - Math.min(...spans.map(({ start }) => start));

/** Makes the recording of one dispatch. */
export class Recorder {
  private readonly records: Records;
  /** By the SIMD's number in the device. */
  private readonly spans = new Map<number, Span & { readonly unit: number }>();
  private waves = 0;

  constructor(
    private readonly machine: Machine,
    private readonly parameters: Parameters,
    private readonly plan: DevicePlan,
    { timelineEvents }: RecordingRequest,
  ) {
    const timeline = timelineEvents === undefined ? undefined : new TimelineBuilder(timelineEvents);
    this.records = { ledger: new Ledger(), waits: new Map(), timeline, counters: countersOf(machine.target) };
  }

  startWave(wave: Wave, unit: number, simd: number, start: number): WaveRecorder {
    const { timeline } = this.records;
    const row = this.waves++;
    if (timeline?.reserve(1, row, start)) timeline.waves.add(wave.group.number, wave.index, unit, simd, start);
    const number = unit * this.plan.simdsPerUnit + simd;
    const span = this.spans.get(number) ?? { unit, start, end: start };
    this.spans.set(number, span);
    return new WaveRecorder(row, span, this.records);
  }

  /** `stranded` are the waves that have not ended. */
  finish(estimate: Estimate, stranded: readonly TimedWave[]): Recording {
    const { locator, launch, findings } = this.machine;
    const { ledger, waits, timeline, counters } = this.records;
    const books = {
      kernel: launch.dispatch.kernel.name,
      ...estimate,
      waves: this.waves,
      busyUnits: this.plan.busyUnits,
      occupancy: this.plan.occupancy,
      simdCycles: sumOf([...this.spans.values()], ({ start, end }) => end - start),
      capacity: this.capacity(),
      ledger,
      waits,
    };
    const { profile, shapes } = summarize(books, locator);
    timeline?.strand(stranded);
    const facts = { counters: counters.map(({ name }) => name), groups: launch.dispatch.groups };
    return {
      profile,
      lateness: waits,
      timeline: timeline?.finish(facts, (events) => tripsOf(events, shapes, locator), findings.logged),
    };
  }

  private capacity(): Capacity {
    const { machine, parameters } = this;
    const { units, width, simdsPerUnit } = this.plan;
    const accounts = this.records.ledger.all().flatMap((ledger) => [...ledger.accounts.values()]);
    const ran = accounts.map(({ site }) => site.instruction);
    return {
      units,
      width,
      simdsPerUnit,
      waveSize: machine.waveSize,
      lineBytes: parameters.lineBytes,
      ldsBandwidth: units * width * parameters.ldsBanks * BANK_BYTES,
      cacheBandwidth: units * width * parameters.firstLevelBandwidth,
      memoryBandwidth: parameters.memoryBandwidth,
      unitCycles: sumOf([...groupedBy(this.spans.values(), ({ unit }) => unit).values()], lengthOf),
      peakOf: (kind) => peakOf(kind, ran, machine, parameters),
    };
  }
}
