import { LaneAccess } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { entryOf, pushIsStamped, RegionEntry } from "../../memory/region-entry.js";
import { DeviceWord } from "../../state/heap-map.js";
import { Space } from "../../state/in-flight.js";
import { Field, HOSTS, SUSPECT_LANES } from "../../state/layout.js";
import type { Wave } from "../../state/wave.js";
import { WAVE } from "../../state/wave-code.js";
import { I32, Op } from "../../wasm/opcodes.js";
import {
  type AccessTest,
  LANES_SIGNATURE,
  LanesParameter,
  lazyTest,
  STRETCH_SIGNATURE,
  StretchParameter,
  type TestCode,
} from "../access-test.js";
import { IN_LDS } from "../hints.js";
import type { MemoryView } from "../view.js";

export interface Judge {
  waveAt(base: number): Wave;
  /** `data` is an index in the heap. Tells whether the access may go on in translated code. */
  judge(wave: Wave, site: Site, step: AccessStep, lanes: readonly LaneAccess[], data: number): boolean;
}

/** Lets translated code call the exact judge, and go on. */
export class JudgeCalls {
  private readonly pool = Array.from({ length: 64 }, () => new LaneAccess());
  private readonly lanes: LaneAccess[] = [];
  private readonly inLds: AccessTest;
  private readonly ofFlags: AccessTest;
  private readonly ofPlain: AccessTest;

  constructor(
    private readonly view: MemoryView,
    private readonly judge: Judge,
  ) {
    this.inLds = { name: "judge lds", ofLanes: this.lanesTest(Space.lds, false) };
    this.ofFlags = {
      name: "judge flags",
      seesQuietLoads: true,
      ofLanes: this.lanesTest(Space.global, false),
      ofStretch: lazyTest(view, "never", STRETCH_SIGNATURE, ({ code, fail }) => code.br(fail)),
    };
    this.ofPlain = {
      name: "judge",
      ofLanes: this.lanesTest(Space.global, true),
      ofStretch: lazyTest(view, "unless judged", STRETCH_SIGNATURE, ({ code, fail }) =>
        pushIsStamped(code, StretchParameter.entry, RegionEntry.judgedIn).brIf(fail),
      ),
    };
  }

  startLaunch(): void {
    const { heap, launch } = this.view;
    for (const index of launch.hints.contested.keys())
      if (index !== IN_LDS) heap.words[entryOf(index) + RegionEntry.judgedIn] = heap.words[DeviceWord.stamp];
  }

  /** A marked access may be a flag wherever it is. */
  testOf(space: Space, isMarked: boolean): AccessTest | undefined {
    if (space === Space.global) return isMarked ? this.ofFlags : this.ofPlain;
    return isMarked || this.view.judgesLds ? this.inLds : undefined;
  }

  private lanesTest(space: Space, onlyIfJudged: boolean): AccessTest["ofLanes"] {
    const { view } = this;
    const callback = view.callbacks.add((base, entry, data) => this.call(space, this.judge.waveAt(base), entry, data));
    return lazyTest(view, "call the judge", LANES_SIGNATURE, ({ code, module, fail }: TestCode) => {
      const { entry, data, lanes } = LanesParameter;
      if (onlyIfJudged)
        pushIsStamped(code, entry, RegionEntry.judgedIn)
          .op(I32.eqz)
          .if(() => code.i32(1).op(Op.return));
      code.setMask(SUSPECT_LANES, lanes);
      view.callbacks.emitCallWith(code, module, callback, WAVE, entry, data).op(I32.eqz).brIf(fail);
    });
  }

  private call(space: Space, wave: Wave, entry: number, data: number): boolean {
    const { lanes, pool, view } = this;
    const { site, step } = view.sites.accessWithId(wave.scalar(Field.accessId)) as { site: Site; step: AccessStep };
    const region = space === Space.global ? view.regions.ofEntry(entry) : undefined;
    const start = region?.host ?? wave.group.slot;
    const hosts = wave.indexOf("vector", HOSTS, 0);
    let count = 0;
    for (let lane = 0; lane < wave.size; lane++) {
      if (!((wave.scalar(SUSPECT_LANES + (lane >> 5)) >>> lane) & 1)) continue;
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
