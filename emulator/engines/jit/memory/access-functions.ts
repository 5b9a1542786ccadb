import { LOADED_SCALAR } from "../../../../isa/semantics/operation.js";
import type { AccessStep } from "../../../code/steps.js";
import { pushIsStamped, RegionEntry } from "../../../memory/region-entry.js";
import { Space } from "../../../state/in-flight.js";
import { HOSTS, STAGING } from "../../../state/layout.js";
import { loadSpan, spansOf, storeSpan } from "../../../state/spans.js";
import { WAVE, WaveCode } from "../../../state/wave-code.js";
import { type Label, type Signature, signature } from "../../../wasm/code.js";
import { type Callable, ModuleBuilder } from "../../../wasm/module.js";
import { I32, Op, Type } from "../../../wasm/opcodes.js";
import type { LastingMachine } from "../../machine.js";
import { LateCalls } from "../late-calls.js";
import { Tables } from "../tables.js";
import { ACCESS_SIGNATURE, type AccessContext, type AccessShape, DONE } from "./access-shape.js";
import { type AccessTests, namesOfTests, TestCalls } from "./access-tests.js";
import { emitSeriesTest, SERIES_SIGNATURE, type SeriesShape } from "./load-series.js";
import { emitRegionLookup } from "./region-code.js";
import { addSaveCallback } from "./saving.js";
import { VectorAccess } from "./vector-access.js";
import { emitScan, SCAN_SIGNATURE } from "./whole-granules.js";

export const SCALAR_LOAD_SIGNATURE = signature([Type.i32]);

/** What a scalar load fails without: that its bytes are the last of a region, or that the launch does not write there. */
export interface ScalarNeeds {
  readonly endOfRegion: boolean;
  readonly quietRegion: boolean;
}

const keyOf = (shape: AccessShape | SeriesShape): string =>
  Object.values({ ...shape, tests: namesOfTests(shape.tests) }).join(" ");

/** The WebAssembly functions that make memory accesses, each built when it is first needed. */
export class AccessFunctions {
  /** The number of the callback for `saving.ts`. */
  readonly save: number;
  private readonly built = new Map<string, Callable>();

  constructor(private readonly machine: LastingMachine) {
    this.save = addSaveCallback(machine);
  }

  vectorAccess(shape: AccessShape): Callable {
    return this.cached(keyOf(shape), ACCESS_SIGNATURE, (context, fail) =>
      new VectorAccess(context, shape, fail).emit(),
    );
  }

  seriesTest(shape: SeriesShape): Callable {
    return this.cached(`series ${keyOf(shape)}`, SERIES_SIGNATURE, (context, fail) =>
      emitSeriesTest(context, shape, fail),
    );
  }

  scan(): Callable {
    return this.cached("scan granules", SCAN_SIGNATURE, emitScan);
  }

  /** Loads from the staged address. It returns as an access function does. */
  scalarLoad(tests: AccessTests, { bytes, into = LOADED_SCALAR }: AccessStep, needs: ScalarNeeds): Callable {
    const key = `scalar load ${bytes} ${into} ${Object.values(needs)} ${namesOfTests(tests)}`;
    return this.cached(key, SCALAR_LOAD_SIGNATURE, (context, fail) => {
      const { code } = context;
      const { address } = STAGING.scalar;
      const words = { pushLow: () => code.scalar(address), pushHigh: () => code.scalar(address + 1) };
      const region = emitRegionLookup(code, words, { bytes, part: "defined" }, fail);
      const offset = code.scalar(address).get(region.lowWord).op(I32.sub).keep(Type.i32);
      code
        .get(offset)
        .get(region.lastOffset)
        .op(needs.endOfRegion ? I32.ne : I32.gtU)
        .brIf(fail);
      if (needs.quietRegion) pushIsStamped(code, region.entry, RegionEntry.quietIn).op(I32.eqz).brIf(fail);
      const host = code.get(offset).get(region.host).op(I32.add).keep(Type.i32);
      code.get(WAVE).get(host).memory(I32.store, code.rowOffset(HOSTS));
      const calls = new TestCalls(context, tests.global, { isLoad: true, entry: region.entry });
      calls.emitForLanes("before", () => code.i32(0).i64(1), fail);
      if (bytes < 4) code.setScalar(into, () => code.i32(0));
      for (const span of spansOf({ host, offset: 0 }, bytes))
        storeSpan(code, { ...span, host: WAVE }, 4 * into, loadSpan(code, span, 0).keep(Type.v128));
      code.i32(DONE | Space.global);
    });
  }

  /** `write` leaves the result on the stack, or branches to `fail`. */
  private cached(key: string, type: Signature, write: (context: AccessContext, fail: Label) => void): Callable {
    const known = this.built.get(key);
    if (known) return known;
    const { machine } = this;
    const module = new ModuleBuilder(machine.heap.memory);
    const code = new WaveCode(type, machine.waveSize);
    const tables = new Tables(machine.memory);
    const late = new LateCalls(machine, code, module, tables);
    code.block((fail) => {
      write({ machine, code, module, late, functions: this }, fail);
      code.op(Op.return);
    });
    const built = tables.build(module, code.i32(0), key);
    this.built.set(key, built);
    return built;
  }
}
