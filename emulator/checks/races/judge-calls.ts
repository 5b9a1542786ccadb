import { LaneAccess } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { pushEntryWord, pushIsStamped, RegionEntry } from "../../memory/region-entry.js";
import { JUDGED_GROUPS, JUDGED_LDS } from "../../state/heap-map.js";
import { Space } from "../../state/in-flight.js";
import { hasLane } from "../../state/lanes.js";
import { Field, HOSTS, SUSPECT_LANES } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import { WAVE, type WaveCode } from "../../state/wave-code.js";
import type { Label, Local } from "../../wasm/code.js";
import { I32, I64, Op, Type } from "../../wasm/opcodes.js";
import {
  type AccessTest,
  LANES_SIGNATURE,
  LanesParameter,
  lazyTest,
  STRETCH_SIGNATURE,
  StretchParameter,
  type TestCode,
} from "../access-test.js";
import { BLOCK_SHIFT } from "../contests.js";
import type { MemoryView } from "../view.js";
import { Mark } from "./docket.js";

export interface Judge {
  /** Of a group that is followed. */
  waveAt(base: number): Wave;
  /** `data` is an index in the heap. Tells whether the access may go on in translated code. */
  judge(wave: Wave, site: Site, step: AccessStep, lanes: readonly LaneAccess[], data: number): boolean;
}

interface Shape {
  readonly space: Space;
  readonly bytes: number;
  /** A marked access may be a flag wherever it is. */
  readonly isMarked: boolean;
}

/** Where an area starts in the heap, and where the docket has its marks. */
interface Area {
  readonly start: Local;
  readonly marks: Local;
}

/** Lets translated code call the exact judge for the accesses that concern it, and go on. */
export class JudgeCalls {
  private readonly pool = Array.from({ length: 64 }, () => new LaneAccess());
  private readonly lanes: LaneAccess[] = [];
  private readonly tests = new Map<string, AccessTest>();
  private readonly callback: number;

  constructor(
    private readonly view: MemoryView,
    private readonly judge: Judge,
  ) {
    this.callback = view.callbacks.add((base, space, entry, data) =>
      this.call(judge.waveAt(base), space as Space, entry, data),
    );
  }

  testOf(shape: Shape): AccessTest | undefined {
    const { view } = this;
    if (shape.space === Space.lds && !shape.isMarked && !view.judgesLds) return undefined;
    const name = `judge ${Object.values(shape).join(" ")}`;
    const test = this.tests.get(name) ?? {
      name,
      ofLanes: lazyTest(view, name, LANES_SIGNATURE, (test) => this.emitLanes(test, shape)),
      ofStretch: lazyTest(view, `${name} in a row`, STRETCH_SIGNATURE, (test) => emitStretch(test, shape)),
    };
    this.tests.set(name, test);
    return test;
  }

  /** A group starts to be followed in the interpreter. */
  private emitLanes({ code, module, fail }: TestCode, shape: Shape): void {
    const { entry, hosts, data, lanes } = LanesParameter;
    code.block((judged) => {
      const area = emitArea(code, shape, entry, judged);
      const left = code.get(lanes).keep(Type.i64);
      code.loop((again) => {
        code.get(left).op(I64.ctz).op(I32.wrap).i32(2).op(I32.shl).get(hosts).op(I32.add);
        const host = code.memory(I32.load).keep(Type.i32);
        for (const byte of [0, shape.bytes - 1]) pushIsConcerned(code, shape, area, host, byte).brIf(judged);
        code.withoutLowestLane(left).tee(left).op(I64.eqz).op(I32.eqz).brIf(again);
      });
      code.i32(1).op(Op.return);
    });
    code.scalar(Field.isFollowed).op(I32.eqz).brIf(fail);
    code.setMask(SUSPECT_LANES, lanes);
    const space = code.i32(shape.space).keep(Type.i32);
    this.view.callbacks.emitCallWith(code, module, this.callback, WAVE, space, entry, data).op(I32.eqz).brIf(fail);
  }

  private call(wave: Wave, space: Space, entry: number, data: number): boolean {
    const { lanes, pool, view } = this;
    const id = wave.scalar(Field.accessId);
    const site = view.sites.withAccessId(id);
    const step = site.stepWithId(id);
    const region = space === Space.global ? view.regions.ofEntry(entry) : undefined;
    const start = region?.host ?? wave.group.slot;
    const hosts = wave.indexOf("vector", HOSTS, 0);
    let count = 0;
    const active = wave.mask(SUSPECT_LANES);
    for (let lane = 0; lane < wave.size; lane++) {
      if (!hasLane(active, lane)) continue;
      const access = pool[lane];
      access.lane = lane;
      access.space = space;
      access.region = region;
      access.host = wave.words[hosts + lane] >>> 0;
      access.offset = access.host - start;
      access.bytesInside = step.bytes;
      lanes[count++] = access;
    }
    lanes.length = count;
    return this.judge.judge(wave, site, step, lanes, data >>> 2);
  }
}

function emitStretch({ code, fail }: TestCode, shape: Shape): void {
  const { entry, host } = StretchParameter;
  const area = emitArea(code, shape, entry, fail);
  const bytes = code.waveSize * shape.bytes;
  for (let byte = 0; byte < bytes; byte += 1 << BLOCK_SHIFT) pushIsConcerned(code, shape, area, host, byte).brIf(fail);
  pushIsConcerned(code, shape, area, host, bytes - 1).brIf(fail);
}

/** Settles the access, either way, if that needs no look at its lanes. */
function emitArea(code: WaveCode, { space, isMarked }: Shape, entry: Local, judged: Label): Area {
  if (isMarked) code.scalar(Field.isFollowed).brIf(judged);
  if (space === Space.global) pushIsStamped(code, entry, RegionEntry.judgedIn);
  else {
    code.scalar(Field.groupOrdinal).i32(JUDGED_GROUPS.bytes - 1);
    code.op(I32.and).memory(I32.load8U, JUDGED_GROUPS.start);
  }
  code.op(I32.eqz).if(() => code.i32(1).op(Op.return));
  if (space === Space.lds)
    return { start: code.scalar(Field.lds).keep(Type.i32), marks: code.i32(JUDGED_LDS).keep(Type.i32) };
  const [start, marks] = [RegionEntry.host, RegionEntry.judged].map((word) =>
    pushEntryWord(code, entry, word).keep(Type.i32),
  );
  return { start, marks };
}

function pushIsConcerned(code: WaveCode, { isMarked }: Shape, area: Area, host: Local, byte: number): WaveCode {
  code.get(host).i32(byte).op(I32.add).get(area.start).op(I32.sub).i32(BLOCK_SHIFT).op(I32.shrU);
  code.get(area.marks).op(I32.add).memory(I32.load8U);
  return isMarked ? code : code.i32(Mark.holders).op(I32.and);
}
