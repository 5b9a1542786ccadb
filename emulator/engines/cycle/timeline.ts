import type { LoggedFinding } from "../../checks/finding-log.js";
import { STALL_CAUSES } from "../../profile/causes.js";
import type { Table, Timeline } from "./recording.js";
import type { TimedWave } from "./residents.js";
import { sightingsOf } from "./sightings.js";

const FIRST_CAPACITY = 1024;
/** Cells are 32 bits wide. */
const LAST_CYCLE = 2 ** 32 - 1;
/** A wave that is blocked for ever is shown so for this long after the last event. */
const STRANDED_CYCLES = 100;
const AT_BARRIER = STALL_CAUSES.indexOf("barrier");

/** A table that grows by rows. */
export class TableBuilder<Column extends string> {
  length = 0;
  private cells: Uint32Array;

  constructor(private readonly columns: readonly Column[]) {
    this.cells = new Uint32Array(FIRST_CAPACITY * columns.length);
  }

  add(...row: number[]): void {
    const first = this.length++ * this.columns.length;
    if (first === this.cells.length) {
      const grown = new Uint32Array(2 * first);
      grown.set(this.cells);
      this.cells = grown;
    }
    for (let column = 0; column < row.length; column++) this.cells[first + column] = row[column];
  }

  finish(): Table<Column> {
    const { columns, cells, length } = this;
    const entries = columns.map((name, column) => {
      const values = new Uint32Array(length);
      for (let row = 0; row < length; row++) values[row] = cells[row * columns.length + column];
      return [name, values];
    });
    return { length, ...Object.fromEntries(entries) };
  }
}

/** Each operation raises its counter when it starts, and lowers it when it ends. */
function levelsOf({ wave, counter, start, end, length }: Timeline["operations"]): Timeline["levels"] {
  // A change is twice the row of its operation, plus one for the rise.
  const cycleOf = (change: number): number => (change & 1 ? start : end)[change >> 1];
  const changes = Array.from({ length: 2 * length }, (_, change) => change);
  changes.sort((a, b) => wave[a >> 1] - wave[b >> 1] || cycleOf(a) - cycleOf(b) || (a & 1) - (b & 1));
  const levels = new TableBuilder(["wave", "cycle", "counter", "level"]);
  // Every counter is back at zero after the last change of a wave.
  const present: number[] = [];
  for (const change of changes) {
    const row = change >> 1;
    present[counter[row]] = (present[counter[row]] ?? 0) + (change & 1 ? 1 : -1);
    levels.add(wave[row], cycleOf(change), counter[row], present[counter[row]]);
  }
  return levels.finish();
}

/** Collects a timeline until it has as many rows as it may. */
export class TimelineBuilder {
  readonly waves = new TableBuilder(["group", "index", "unit", "simd", "start", "end"]);
  readonly issues = new TableBuilder(["wave", "address", "start", "end"]);
  readonly stalls = new TableBuilder(["wave", "address", "start", "end", "cause", "blamed"]);
  readonly operations = new TableBuilder(["wave", "address", "start", "end", "counter"]);
  /** By wave: the last cycle that is recorded of it. */
  private readonly ends: number[] = [];
  private truncated = false;

  constructor(private room: number) {}

  /** Asks for room for some rows of a wave that end at a cycle. Once it is refused, it always is. */
  reserve(rows: number, wave: number, end: number): boolean {
    this.truncated ||= rows > this.room || end > LAST_CYCLE;
    if (this.truncated) return false;
    this.room -= rows;
    this.ends[wave] = Math.max(this.ends[wave] ?? 0, end);
    return true;
  }

  /** Shows where a launch that did not finish left its waves: at a barrier, or in the instruction that stopped it. */
  strand(stranded: readonly TimedWave[]): void {
    const lastCycle = this.end + STRANDED_CYCLES;
    for (const { wave, clock, recorder, next } of stranded) {
      if (!recorder || !next) continue;
      const [{ row }, { address }, start] = [recorder, next.site, clock.readyAt];
      if (clock.isBlocked) {
        if (this.reserve(1, row, lastCycle)) this.stalls.add(row, address, start, lastCycle, AT_BARRIER, address);
      } else if (wave.pc !== address && this.stepsOf(row) < wave.instructions) {
        const end = start + next.timing.issueCycles;
        if (this.reserve(1, row, end)) this.issues.add(row, address, start, end);
      }
    }
  }

  finish(
    facts: Pick<Timeline, "counters" | "groups">,
    tripsOf: (events: Pick<Timeline, "waves" | "issues" | "stalls">) => Timeline["trips"],
    findings: readonly LoggedFinding[],
  ): Timeline {
    const waves = { ...this.waves.finish(), end: Uint32Array.from(this.ends) };
    const [issues, stalls, operations] = [this.issues.finish(), this.stalls.finish(), this.operations.finish()];
    return {
      ...facts,
      waves,
      issues,
      trips: tripsOf({ waves, issues, stalls }),
      stalls,
      operations,
      levels: levelsOf(operations),
      sightings: sightingsOf(findings, { waves, issues }),
      end: this.end,
      truncated: this.truncated,
    };
  }

  private stepsOf(wave: number): number {
    return this.issues.finish().wave.filter((other) => other === wave).length;
  }

  private get end(): number {
    return this.ends.reduce((latest, end) => Math.max(latest, end), 0);
  }
}
