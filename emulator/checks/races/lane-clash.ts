import { verdict } from "../../../isa/rules/kinds.js";
import type { LaneAccess, LaneAccesses } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { lowBytes } from "../../state/heap.js";
import { Space } from "../../state/in-flight.js";
import { listLanes, oneLane, unite } from "../../state/lanes.js";
import { Field, STAGING } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import { CHUNK_BYTES, type WaveCode } from "../../state/wave-code.js";
import { I32, I32x4, I64, Op, Type, V128 } from "../../wasm/opcodes.js";
import { type AccessTest, LANES_SIGNATURE, LanesParameter, lazyTest, type TestCode } from "../access-test.js";
import type { Check } from "../check.js";
import type { StandIns } from "../stand-ins.js";
import type { MemoryView } from "../view.js";
import { Tally } from "./tally.js";

const LOADS: Readonly<Record<number, number>> = { 1: I32.load8U, 2: I32.load16U };

/** Lanes of one instruction store different values to the same bytes of global memory. Nothing says which one stays. */
export class LaneClash implements Check {
  readonly standIns: StandIns = { accessTestOf: (_, step, space) => this.testOf(step, space) };
  private readonly tests = new Map<number, AccessTest>();
  private readonly hasEnough: number;
  private reports = new Tally();

  constructor(private readonly view: MemoryView) {
    this.hasEnough = view.callbacks.add((id) => this.reports.isFull(id));
  }

  startLaunch(): void {
    this.reports = new Tally();
  }

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    if (step.kind !== "store" || step.file !== "vector" || !(accesses.spaces & Space.global)) return;
    if (this.reports.isFull(site.idOf(step))) return;
    const lanes = accesses.lanes.filter(({ space, bytesInside }) => space === Space.global && bytesInside > 0);
    const clash = firstClash(this.view, lanes, wave.addressOfRow(STAGING.vector.data), step.bytes);
    if (!clash) return;
    const [first, second] = clash;
    const message = `lanes ${first.lane} and ${second.lane} store different values at offset ${second.offset} of ${second.region?.name}`;
    this.reports.add(site.idOf(step));
    this.view.findings.report(wave, {
      ...verdict("lanes-clash", message, "give each lane its own address, let one lane store, or use an atomic"),
      address: site.address,
      lanes: unite(oneLane(first.lane), oneLane(second.lane)),
    });
  }

  private testOf({ kind, bytes }: AccessStep, space: Space): AccessTest | undefined {
    if (kind !== "store" || space !== Space.global) return undefined;
    const name = `read back ${bytes}`;
    const test = this.tests.get(bytes) ?? {
      name,
      comesAfter: true,
      ofLanes: lazyTest(this.view, name, LANES_SIGNATURE, (code) => this.emitReadBack(code, bytes)),
    };
    this.tests.set(bytes, test);
    return test;
  }

  /**
   * If memory has what each lane stored, no two of them differ. If not, another thread may have stored since, and then
   * the interpreter must not store again.
   */
  private emitReadBack({ code, module, fail }: TestCode, bytes: number): void {
    const { hosts, data, lanes } = LanesParameter;
    const { callbacks } = this.view;
    code.hasAllLanes(lanes).if(() => emitReturnIfRising(code, bytes));
    const allLanes = code.get(lanes).keep(Type.i64);
    const differences = code.i32(0).keep(Type.i32);
    code.loop((again) => {
      const column = code.get(lanes).op(I64.ctz).op(I32.wrap).i32(2).op(I32.shl).keep(Type.i32);
      const host = code.get(column).get(hosts).op(I32.add).memory(I32.load).keep(Type.i32);
      for (let byte = 0; byte < bytes; byte += 4) {
        code.get(host).memory(LOADS[bytes] ?? I32.load, byte);
        code.get(column).get(data).op(I32.add);
        code.memory(I32.load, (byte / 4) * code.rowBytes).op(I32.xor);
        code.get(differences).op(I32.or).set(differences);
      }
      code.withoutLowestLane(lanes).tee(lanes).op(I64.eqz).op(I32.eqz).brIf(again);
    });
    code.get(differences).i32(lowBytes(bytes)).op(I32.and).op(I32.eqz);
    code.if(() => code.i32(1).op(Op.return));
    const id = code.scalar(Field.accessId).keep(Type.i32);
    callbacks.emitCallWith(code, module, this.hasEnough, id).if(() => code.i32(1).op(Op.return));
    const [low, high] = [0, 32].map((shift) => code.get(allLanes).i64(shift).op(I64.shrU).op(I32.wrap).keep(Type.i32));
    callbacks.emitCallWith(code, module, this.addClashTest(bytes), hosts, data, low, high).brIf(fail);
  }

  private addClashTest(bytes: number): number {
    const { view } = this;
    return view.callbacks.add((hosts, data, low, high) => {
      const lanes = listLanes({ low, high }).map((lane) => ({
        lane,
        host: view.heap.words[(hosts >>> 2) + lane] >>> 0,
      }));
      return firstClash(view, lanes, data >>> 0, bytes) !== undefined;
    });
  }
}

/** Lanes that each start beyond the end of the one before cannot clash. */
function emitReturnIfRising(code: WaveCode, bytes: number): void {
  const last = code.rowBytes - CHUNK_BYTES - 4;
  for (let next = 0; next < last + CHUNK_BYTES; next += CHUNK_BYTES) {
    const at = Math.min(next, last);
    code
      .get(LanesParameter.hosts)
      .memory(V128.load, at + 4)
      .get(LanesParameter.hosts)
      .memory(V128.load, at);
    code.op(I32x4.sub);
    if (next > 0) code.op(I32x4.minS);
  }
  code
    .i32(bytes - 1)
    .op(I32x4.splat)
    .op(I32x4.gtS)
    .op(I32x4.allTrue);
  code.if(() => code.i32(1).op(Op.return));
}

/** Where a lane stores, as a heap address. */
type Destination = Pick<LaneAccess, "lane" | "host">;

/** `data` is the heap address of the first row of values. */
function firstClash<Lane extends Destination>(
  { heap, waveSize }: MemoryView,
  lanes: readonly Lane[],
  data: number,
  bytes: number,
): [Lane, Lane] | undefined {
  if (lanes.every(({ host }, index) => index === 0 || host >= lanes[index - 1].host + bytes)) return undefined;
  const byteOf = ({ lane }: Lane, byte: number): number =>
    heap.bytes[data + 4 * (lane + waveSize * (byte >> 2)) + (byte & 3)];
  const sorted = lanes.toSorted((a, b) => a.host - b.host);
  // Lanes that agree with their neighbours in memory agree with all.
  for (let index = 1; index < sorted.length; index++) {
    const [first, second] = [sorted[index - 1], sorted[index]];
    const distance = second.host - first.host;
    for (let byte = distance; byte < bytes; byte++)
      if (byteOf(first, byte) !== byteOf(second, byte - distance)) return [first, second];
  }
  return undefined;
}
