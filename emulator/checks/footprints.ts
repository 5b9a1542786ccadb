import type { LaneAccess, LaneAccesses } from "../code/lane-accesses.js";
import type { Site } from "../code/site.js";
import type { AccessStep } from "../code/steps.js";
import { REGION_KINDS, type Region } from "../memory/address-space.js";
import { USES, type Use } from "../memory/ranges.js";
import { pushEntryWord, pushIsStamped, RegionEntry } from "../memory/region-entry.js";
import { CHUNK_SHIFT } from "../memory/touch-map.js";
import { Space } from "../state/in-flight.js";
import type { Wave } from "../state/wave.js";
import type { WaveCode } from "../state/wave-code.js";
import type { Label, Local } from "../wasm/code.js";
import { I32, I64, Op, Type } from "../wasm/opcodes.js";
import {
  type AccessTest,
  LANES_SIGNATURE,
  LanesParameter,
  lazyTest,
  STRETCH_SIGNATURE,
  StretchParameter,
  type TestCode,
} from "./access-test.js";
import type { Check } from "./check.js";
import { Restart } from "./hints.js";
import type { StandIns } from "./stand-ins.js";
import type { MemoryView } from "./view.js";

const NOT_WATCHED = -1;

function useOf({ kind, coherent }: AccessStep): Use {
  if (kind === "atomic") return "atomics";
  if (coherent) return kind === "load" ? "polls" : "signals";
  return kind === "load" ? "reads" : "writes";
}

function leavesFootprint(lane: LaneAccess): lane is LaneAccess & { region: Region } {
  const { space, region, bytesInside } = lane;
  return space === Space.global && region !== undefined && bytesInside > 0 && region.kind !== "runtime";
}

/** Where a region's bytes and their marks are. */
interface Places {
  readonly host: Local;
  readonly plane: Local;
  readonly chunks: Local;
  readonly watched: Local;
}

/** Records which bytes a launch touches, for a caller that judges what lies between launches. It reports the watched ones. */
export class Footprints implements Check {
  readonly standIns: StandIns = {
    accessTestOf: (_, step, space) => (space === Space.global ? this.testOf(step) : undefined),
  };
  private readonly tests = new Map<string, AccessTest>();
  private readonly opens: number;

  constructor(private readonly view: MemoryView) {
    this.opens = view.callbacks.add((entry) => this.open(view.regions.ofEntry(entry)));
  }

  /** The undo log must save what the host has, and not what an earlier launch left in a mapped region. */
  reach({ spaces, lanes }: LaneAccesses): void {
    if (!(spaces & Space.global)) return;
    for (const lane of lanes)
      if (leavesFootprint(lane) && !this.view.touchMaps.isOpen(lane.region)) this.open(lane.region);
  }

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    if (!(accesses.spaces & Space.global)) return;
    const { touchMaps, launch, findings } = this.view;
    const use = useOf(step);
    const plane = USES.indexOf(use);
    for (const lane of accesses.lanes)
      if (leavesFootprint(lane)) touchMaps.mark(lane.region, plane, lane.offset, lane.bytesInside);
    for (const watch of launch.hints.watches) {
      const touches = ({ space, region, offset, bytesInside }: LaneAccess): boolean =>
        space === Space.global &&
        region?.index === watch.region &&
        watch.offset >= offset &&
        watch.offset < offset + bytesInside;
      if (watch.use !== use || !accesses.lanes.some(touches)) continue;
      const lanes = step.file === "vector" ? accesses.lanesWhere(touches) : undefined;
      findings.report(wave, { ...watch.verdict, address: site.address, lanes });
    }
  }

  private open(region: Region): void {
    const { launch, touchMaps } = this.view;
    if (region.kind === "mapped") {
      if (!launch.fetch) throw new Restart({ oneThread: true });
      launch.fetch(region);
    }
    const watch = launch.hints.watches.find((one) => one.region === region.index);
    touchMaps.open(region, watch?.offset ?? NOT_WATCHED);
  }

  private testOf(step: AccessStep): AccessTest {
    const { view } = this;
    const { bytes } = step;
    const plane = USES.indexOf(useOf(step));
    const name = `footprint ${plane} ${bytes}`;
    const test = this.tests.get(name) ?? {
      name,
      seesQuietLoads: true,
      ofLanes: lazyTest(view, name, LANES_SIGNATURE, (test) =>
        emitLanes(test, this.emitOpen(test, LanesParameter.entry, plane), bytes),
      ),
      ofStretch: lazyTest(view, `${name} in a row`, STRETCH_SIGNATURE, (test) => {
        const { code, fail } = test;
        const places = this.emitOpen(test, StretchParameter.entry, plane);
        const start = code.get(StretchParameter.host).get(places.host).op(I32.sub).keep(Type.i32);
        const end = code
          .get(start)
          .i32(code.waveSize * bytes)
          .op(I32.add)
          .keep(Type.i32);
        emitMark(code, places, start, end, fail);
      }),
    };
    this.tests.set(name, test);
    return test;
  }

  private emitOpen({ code, module }: TestCode, entry: Local, plane: number): Places {
    const word = (index: number): WaveCode => pushEntryWord(code, entry, index);
    pushIsStamped(code, entry, RegionEntry.touchedIn).op(I32.eqz);
    code.if(() => {
      word(RegionEntry.kind).i32(REGION_KINDS.indexOf("runtime")).op(I32.eq);
      code.if(() => code.i32(1).op(Op.return));
      this.view.callbacks.emitCallWith(code, module, this.opens, entry).op(Op.drop);
    });
    word(RegionEntry.touchPlaneBytes).i32(plane).op(I32.mul);
    const bits = word(RegionEntry.touched).op(I32.add).keep(Type.i32);
    return {
      host: word(RegionEntry.host).keep(Type.i32),
      plane: bits,
      chunks: word(RegionEntry.touchBitBytes).get(bits).op(I32.add).keep(Type.i32),
      watched: word(RegionEntry.watchedOffset).keep(Type.i32),
    };
  }
}

/** Lanes that follow one another, or repeat, are marked together. */
function emitLanes({ code, fail }: TestCode, places: Places, bytes: number): void {
  const { hosts, lanes } = LanesParameter;
  const pushOffset = (): WaveCode => {
    code.get(lanes).op(I64.ctz).op(I32.wrap).i32(2).op(I32.shl).get(hosts).op(I32.add);
    return code.memory(I32.load).get(places.host).op(I32.sub);
  };
  const offset = pushOffset().keep(Type.i32);
  const [start, end] = [code.local(Type.i32), code.local(Type.i32)];
  code.loop((nextRun) => {
    code.get(offset).set(start);
    code.block((runEnds) =>
      code.loop((nextLane) => {
        code.get(offset).i32(bytes).op(I32.add).set(end);
        code.withoutLowestLane(lanes).tee(lanes).op(I64.eqz).brIf(runEnds);
        pushOffset().tee(offset).get(end).op(I32.sub).i32(bytes).op(I32.add).i32(bytes).op(I32.gtU);
        code.op(I32.eqz).brIf(nextLane);
      }),
    );
    emitMark(code, places, start, end, fail);
    code.get(lanes).op(I64.eqz).op(I32.eqz).brIf(nextRun);
  });
}

/** As `TouchMaps.mark`. It spoils `start`. */
function emitMark(code: WaveCode, { plane, chunks, watched }: Places, start: Local, end: Local, fail: Label): void {
  code.get(watched).get(start).op(I32.sub).get(end).get(start).op(I32.sub).op(I32.ltU).brIf(fail);
  code.loop((again) => {
    const left = code.get(end).get(start).op(I32.sub).keep(Type.i32);
    code.i32(-1).i32(1).get(left).op(I32.shl).i32(1).op(I32.sub).get(left).i32(31).op(I32.gtU).op(Op.select);
    const mask = code.get(start).op(I32.shl).keep(Type.i32);
    const word = code.get(start).i32(5).op(I32.shrU).i32(2).op(I32.shl).get(plane).op(I32.add).keep(Type.i32);
    code.get(word).memory(I32.load).get(mask).op(I32.and).get(mask).op(I32.ne);
    code.if(() => {
      code.get(mask).i32(-1).op(I32.eq);
      code.if(
        () => code.get(word).i32(-1).memory(I32.store),
        () => code.get(word).get(mask).memory(I32.atomicOr, 0, 2).op(Op.drop),
      );
      code.get(start).i32(CHUNK_SHIFT).op(I32.shrU).get(chunks).op(I32.add).i32(1).memory(I32.store8);
    });
    code.get(start).i32(31).op(I32.or).i32(1).op(I32.add).tee(start).get(end).op(I32.ltU).brIf(again);
  });
}
