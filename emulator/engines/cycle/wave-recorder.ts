import type { Counter } from "../../../isa/counters/index.js";
import { STALL_CAUSES, type StallCause } from "../../profile/causes.js";
import { Account, type Ledger } from "../../profile/ledger.js";
import { addTo } from "../../profile/sums.js";
import { TrafficSums } from "../../profile/traffic.js";
import { type Awaited, WaitAccount } from "../../profile/wait-account.js";
import { countLanes } from "../../state/lanes.js";
import type { Wave } from "../../state/wave.js";
import type { Counters } from "./counters.js";
import { demandOf } from "./demand.js";
import type { CounterWait, TimedSite } from "./residents.js";
import type { TimelineBuilder } from "./timeline.js";
import type { Traffic } from "./unit-memory.js";
import type { WaveLog } from "./wave-clock.js";

/** An operation brings two changes of its counter's level with it. */
const ROWS_OF_OPERATION = 3;

/** The cycles between which a SIMD held waves. */
export interface Span {
  readonly start: number;
  end: number;
}

/** What the waves of a dispatch write to. */
export interface Records {
  readonly ledger: Ledger;
  readonly waits: Map<number, WaitAccount>;
  readonly timeline: TimelineBuilder | undefined;
  readonly counters: readonly Counter[];
}

/** Books every cycle of one wave to an instruction. */
export class WaveRecorder implements WaveLog {
  private ledger: Ledger;
  /** That of the instruction at which the wave stands. `approach` comes before all else. */
  private account!: Account;
  private hasStarted = false;
  /** The calls that the wave is in, outermost first. */
  private readonly callers: { readonly ledger: Ledger; readonly call: Account }[] = [];

  constructor(
    readonly row: number,
    private readonly simd: Span,
    private readonly records: Records,
  ) {
    this.ledger = records.ledger;
  }

  approach(wave: Wave, { site, timing }: TimedSite): void {
    const from = this.followCalls(wave.calls.length);
    let account = this.ledger.accounts.get(site.address);
    if (!account) {
      account = new Account(site, demandOf(site, timing));
      this.ledger.accounts.set(site.address, account);
    }
    if (!from) account.arrivals++;
    else if (from.site.next !== site.address) {
      from.jumps ??= new Map();
      addTo(from.jumps, site.address, 1);
    }
    if (timing.aluCycles > 0) account.lanes += countLanes(wave.exec);
    this.account = account;
    this.hasStarted = true;
  }

  issue(address: number, start: number, end: number): void {
    const { timeline } = this.records;
    this.account.runs++;
    this.account.issueCycles += end - start;
    this.simd.end = Math.max(this.simd.end, end);
    if (timeline?.reserve(1, this.row, end)) timeline.issues.add(this.row, address, start, end);
  }

  stall(address: number, start: number, end: number, cause: StallCause, blamed: number): void {
    const { timeline } = this.records;
    const { stalls } = this.account;
    stalls[cause] = (stalls[cause] ?? 0) + end - start;
    // A run that is cut short may end in a stall.
    this.simd.end = Math.max(this.simd.end, end);
    if (!timeline?.reserve(1, this.row, end)) return;
    timeline.stalls.add(this.row, address, start, end, STALL_CAUSES.indexOf(cause), blamed);
  }

  /** The wave starts to wait for its counters at cycle `start`. */
  wait(counters: Counters, waits: readonly CounterWait[], start: number): void {
    const awaited: Awaited[] = [];
    for (const { counter, level, isForRoom } of waits) {
      const counts = counters.toFall(counter, level);
      for (const [index, { operation, end }] of counts.entries()) {
        if (isForRoom && end <= start) continue;
        const late = Math.max(0, end - start);
        awaited.push({ address: operation.site.address, counter, level: level + counts.length - 1 - index, late });
      }
    }
    if (awaited.length === 0) return;
    const { address } = this.account.site;
    const account = this.records.waits.get(address) ?? new WaitAccount();
    this.records.waits.set(address, account);
    account.add(awaited);
  }

  operation(address: number, start: number, end: number, counter: number): void {
    const { timeline, counters } = this.records;
    if (!timeline?.reserve(ROWS_OF_OPERATION, this.row, end)) return;
    const position = counters.findIndex(({ id }) => id === counter);
    timeline.operations.add(this.row, address, start, end, position);
  }

  traffic(latency: number, traffic: Traffic): void {
    this.account.traffic ??= new TrafficSums();
    this.account.traffic.add(traffic, latency);
  }

  /** Gives the instruction of the same function that the wave comes from, if it has not just entered that function. */
  private followCalls(depth: number): Account | undefined {
    if (!this.hasStarted) return undefined;
    if (depth === this.callers.length) return this.account;
    if (depth > this.callers.length) {
      this.callers.push({ ledger: this.ledger, call: this.account });
      this.ledger = this.ledger.under(this.account.site.address);
      return undefined;
    }
    const [{ ledger, call }] = this.callers.splice(depth);
    this.ledger = ledger;
    return call;
  }
}
