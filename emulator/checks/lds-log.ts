import { loadsIntoLds, Stream } from "../../isa/counters/index.js";
import type { LaneAccesses } from "../code/lane-accesses.js";
import type { Site } from "../code/site.js";
import type { AccessStep } from "../code/steps.js";
import { issuedOperation, pendingCount, Space, spacesCounted, trackOf } from "../state/in-flight.js";
import type { Lanes } from "../state/lanes.js";
import { completedOn, Field, HOSTS, issuedOn, RING_LENGTH } from "../state/layout.js";
import { LOGGED_PARTS, LogEntry, logEntryBytes } from "../state/slot-plan.js";
import type { Wave } from "../state/wave.js";
import { CHUNK_BYTES, WAVE, type WaveCode } from "../state/wave-code.js";
import type { Label, Local } from "../wasm/code.js";
import { I32, I64, Op, Type, V128 } from "../wasm/opcodes.js";
import { type AccessTest, LANES_SIGNATURE, lazyTest, passes, STRETCH_SIGNATURE, type TestCode } from "./access-test.js";
import type { Check } from "./check.js";
import { Restart } from "./hints.js";
import { type LoggedLanes, lanesInStretch, scatteredLanes } from "./logged-lanes.js";
import type { StandIns } from "./stand-ins.js";
import type { MemoryView } from "./view.js";

// Pipelined loops leave LDS accesses pending across barriers. For such a kernel, each wave keeps the addresses of its
// latest ones in two rings, one for the LDS queue and one for direct loads, by their numbers on their tracks.

export const LOGGED_TRACKS: readonly number[] = [Stream.lds, Stream.vectorLoad];

/** An access that may be pending. */
export interface LoggedAccess {
  readonly site: Site;
  readonly step: AccessStep;
  /** How many operations its track has had since. */
  readonly younger: number;
  readonly lanes: Lanes;
  /** The heap address of a row with each lane's own. */
  readonly hosts: number;
}

const partsOf = ({ steps }: Site): AccessStep[] => steps.accesses.filter(({ space }) => space === "lds");

function ldsTrackOf({ events }: Site): number | undefined {
  const event = events.find((one) => spacesCounted(one) & Space.lds);
  return event && trackOf(event);
}

/** From the start of the wave. An operation's first part is followed by its others. */
function entryOffset({ slotPlan, waveSize }: MemoryView, track: number, number: number): number {
  const index = LOGGED_TRACKS.indexOf(track) * RING_LENGTH + (number & (RING_LENGTH - 1));
  return slotPlan.ldsLog + index * LOGGED_PARTS * logEntryBytes(waveSize);
}

/** The heap address of an entry. It takes the operation's number from the stack. */
export function entryOfNumber(code: WaveCode, view: MemoryView, track: number, part: number): Local {
  const entryBytes = logEntryBytes(code.waveSize);
  code.i32(RING_LENGTH - 1).op(I32.and);
  code.i32(LOGGED_PARTS * entryBytes).op(I32.mul);
  code.i32(entryOffset(view, track, 0) + part * entryBytes).op(I32.add);
  return code.get(WAVE).op(I32.add).keep(Type.i32);
}

/** The lanes of the entry at a heap address. */
export function lanesOfEntry(words: Int32Array, entry: number): Pick<LoggedAccess, "lanes" | "hosts"> {
  const [low, high] = [0, 1].map((half) => words[(entry >>> 2) + LogEntry.lanes + half]);
  return { lanes: { low, high }, hosts: entry + 4 * LogEntry.hosts };
}

/** What may be pending in LDS on a track, youngest first. Absent if the log does not have it all. */
export function pendingInLds(view: MemoryView, wave: Wave, track: number): LoggedAccess[] | undefined {
  const pending = pendingCount(wave, track, view.target);
  if (pending > RING_LENGTH) return undefined;
  const accesses: LoggedAccess[] = [];
  for (let younger = 0; younger < pending; younger++) {
    const { spaces, address } = issuedOperation(wave, track, younger);
    if (!(spaces & Space.lds)) continue;
    if (!view.logsLds || !LOGGED_TRACKS.includes(track)) return undefined;
    const first = wave.base + entryOffset(view, track, wave.scalar(issuedOn(track)) - 1 - younger);
    // An entry that this operation did not write may hold anything.
    const site: Site | undefined = view.sites.withAccessId(wave.words[(first >>> 2) + LogEntry.id]);
    if (site?.address !== address) return undefined;
    const parts = partsOf(site);
    if (parts.length === 0 || parts.length > LOGGED_PARTS) return undefined;
    for (const [part, step] of parts.entries()) {
      const entry = first + part * logEntryBytes(wave.size);
      accesses.push({ site, step, younger, ...lanesOfEntry(wave.words, entry) });
    }
  }
  return accesses;
}

/** Where in the log an access goes, and what its entry says of it. */
interface Place {
  readonly track: number;
  readonly part: number;
  readonly isLoad: boolean;
  readonly isFollowed: boolean;
}

/** Keeps the log. Its test fails where an access comes near the bytes that a direct load of the wave may be filling. */
export class LdsLog implements Check {
  readonly standIns: StandIns;
  private readonly tests = new Map<string, AccessTest>();

  constructor(private readonly view: MemoryView) {
    this.standIns = view.logsLds ? { accessTestOf: (site, step, space) => this.testOf(site, step, space) } : {};
  }

  watches(site: Site): boolean {
    return !this.view.logsLds && loadsIntoLds(site.instruction);
  }

  instruction(_wave: Wave, site: Site): void {
    if (site.watchers.includes(this)) throw new Restart({ logsLds: true });
  }

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    const test = this.view.logsLds && accesses.spaces & Space.lds ? this.testOf(site, step, Space.lds) : undefined;
    if (!test) return;
    wave.setScalar(Field.accessId, site.idOf(step));
    const lanes = accesses.stageHosts(wave, ({ space, bytesInside }) => space === Space.lds && bytesInside > 0);
    passes(test, wave.base, wave.addressOfRow(HOSTS), lanes);
  }

  private testOf(site: Site, step: AccessStep, space: Space): AccessTest | undefined {
    if (space !== Space.lds) return undefined;
    const parts = partsOf(site);
    const [track = -1, part] = [ldsTrackOf(site), parts.indexOf(step)];
    const isLogged = LOGGED_TRACKS.includes(track) && part >= 0 && parts.length <= LOGGED_PARTS;
    const place = { track, part, isLoad: step.kind === "load", isFollowed: part < parts.length - 1 };
    const name = isLogged ? `log ${Object.values(place).join(" ")} ${step.bytes}` : `unlogged ${step.bytes}`;
    const writer =
      (lanesOf: (code: WaveCode, bytes: number) => LoggedLanes) =>
      ({ code, fail }: TestCode): void => {
        const lanes = lanesOf(code, step.bytes);
        if (isLogged) this.emitEntry(code, place, lanes);
        if (track !== Stream.vectorLoad) this.emitDirectLoadTest(code, lanes, fail);
      };
    const test = this.tests.get(name) ?? {
      name,
      ofLanes: lazyTest(this.view, name, LANES_SIGNATURE, writer(scatteredLanes)),
      ofStretch: lazyTest(this.view, `${name} in a row`, STRETCH_SIGNATURE, writer(lanesInStretch)),
    };
    this.tests.set(name, test);
    return test;
  }

  private emitEntry(code: WaveCode, { track, part, isLoad, isFollowed }: Place, lanes: LoggedLanes): void {
    const { lowest, end, pushMask, pushHosts } = lanes;
    const entry = entryOfNumber(code.scalar(issuedOn(track)), this.view, track, part);
    const field = (word: number, push: () => WaveCode, opcode: number = I32.store): void => {
      code.get(entry);
      push().memory(opcode, 4 * word);
    };
    field(LogEntry.id, () => code.scalar(Field.accessId));
    field(LogEntry.number, () => code.scalar(issuedOn(track)));
    field(LogEntry.group, () => code.scalar(Field.groupTag));
    field(LogEntry.isLoad, () => code.i32(Number(isLoad)));
    field(LogEntry.isFollowed, () => code.i32(Number(isFollowed)));
    field(LogEntry.lowest, () => code.get(lowest));
    field(LogEntry.end, () => code.get(end));
    field(LogEntry.lanes, pushMask, I64.store);
    for (let at = 0; at < code.rowBytes; at += CHUNK_BYTES)
      field(LogEntry.hosts + at / 4, () => pushHosts(at), V128.store);
  }

  /** A direct load has one part in LDS. */
  private emitDirectLoadTest(code: WaveCode, { lowest, end }: LoggedLanes, fail: Label): void {
    const track = Stream.vectorLoad;
    const issued = code.scalar(issuedOn(track)).keep(Type.i32);
    const pending = code.get(issued).scalar(completedOn(track)).op(I32.sub).keep(Type.i32);
    code.i32(RING_LENGTH).get(pending).get(pending).i32(RING_LENGTH).op(I32.gtU).op(Op.select).tee(pending);
    code.if(() =>
      code.loop((again) => {
        const number = code.get(issued).get(pending).op(I32.sub).keep(Type.i32);
        const entry = entryOfNumber(code.get(number), this.view, track, 0);
        const field = (word: number): WaveCode => code.get(entry).memory(I32.load, 4 * word);
        field(LogEntry.number).get(number).op(I32.eq);
        field(LogEntry.lowest).get(end).op(I32.ltU).op(I32.and);
        field(LogEntry.end).get(lowest).op(I32.gtU).op(I32.and).brIf(fail);
        code.increase(pending, -1).get(pending).brIf(again);
      }),
    );
  }
}
