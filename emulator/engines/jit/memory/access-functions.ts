import { LOADED_SCALAR, PRIVATE_APERTURE, SHARED_APERTURE } from "../../../../isa/semantics/operation.js";
import type { Pattern } from "../../../code/steps.js";
import { Space } from "../../../state/in-flight.js";
import { HOSTS, STAGING, UNSET_STORE_LANES, WRITTEN_BITS } from "../../../state/layout.js";
import { loadSpan, spansOf, storeSpan } from "../../../state/spans.js";
import { CHUNK_BYTES, WAVE, WaveCode } from "../../../state/wave-code.js";
import { type Label, signature } from "../../../wasm/code.js";
import { type Callable, ModuleBuilder } from "../../../wasm/module.js";
import { I32, I32x4, I64, Op, Type, V128 } from "../../../wasm/opcodes.js";
import type { LastingMachine } from "../../machine.js";
import { ACCESS_SIGNATURE, type AccessContext, type AccessShape, DONE, Parameter } from "./access-shape.js";
import { type AccessTests, NO_TESTS, namesOfTests, TestCalls } from "./access-tests.js";
import { emitLocate, emitLocateContiguous, pushFirstAddress } from "./locate.js";
import { MoveEmitter } from "./move.js";
import { emitListedTests, emitSummary, LISTED_TESTS_SIGNATURE, SUMMARY_SIGNATURE } from "./patterns.js";
import { emitRegionLookup, type RegionLocals } from "./region-code.js";
import { addSaveCallback, emitSaveLanes, emitSaveStretch } from "./saving.js";
import { emitSlotAccess } from "./slot-code.js";

export const SCALAR_LOAD_SIGNATURE = signature([Type.i32]);

/** The WebAssembly functions that make memory accesses, each built when a trace first needs it. */
export class AccessFunctions {
  private readonly built = new Map<string, Callable>();
  private readonly save: number;

  constructor(private readonly machine: LastingMachine) {
    this.save = addSaveCallback(machine);
  }

  vectorAccess(shape: AccessShape): Callable {
    const key = Object.values({ ...shape, tests: namesOfTests(shape.tests) }).join(" ");
    return this.cached(key, ACCESS_SIGNATURE, (context, fail) => {
      const { code, module } = context;
      if (!shape.hasAllLanes)
        code
          .get(Parameter.lanes)
          .op(I64.eqz)
          .if(() => code.i32(DONE).op(Op.return));
      if (shape.space === "flat") this.emitFlat(code, module, shape);
      else this.emitAccess(context, shape, Space[shape.space], fail);
      if (shape.space === "global" && shape.part === "data") this.emitUnsetBits(code, module, shape, fail);
    });
  }

  summary(pattern: Pattern, listsChunks: boolean): Callable {
    return this.cached(`summary ${pattern} ${listsChunks}`, SUMMARY_SIGNATURE, ({ code }) =>
      emitSummary(code, pattern, listsChunks),
    );
  }

  listedTests(tests: AccessTests, bytes: number, pattern: Pattern): Callable {
    const key = `listed tests ${bytes} ${pattern} ${namesOfTests(tests)}`;
    return this.cached(key, LISTED_TESTS_SIGNATURE, (context, fail) =>
      emitListedTests(context, tests.lds, bytes, pattern, fail),
    );
  }

  /** Loads from the staged address into `LOADED_SCALAR`. It returns as an access function does. */
  scalarLoad(tests: AccessTests, bytes: number, into = LOADED_SCALAR): Callable {
    const key = `scalar load ${bytes} ${into} ${namesOfTests(tests)}`;
    return this.cached(key, SCALAR_LOAD_SIGNATURE, ({ code, module }, fail) => {
      const { address } = STAGING.scalar;
      const words = { pushLow: () => code.scalar(address), pushHigh: () => code.scalar(address + 1) };
      const region = emitRegionLookup(code, words, { bytes, part: "defined" }, fail);
      const offset = code.scalar(address).get(region.lowWord).op(I32.sub).keep(Type.i32);
      code.get(offset).get(region.lastOffset).op(I32.gtU).brIf(fail);
      const host = code.get(offset).get(region.host).op(I32.add).keep(Type.i32);
      code.get(WAVE).get(host).memory(I32.store, code.rowOffset(HOSTS));
      const calls = new TestCalls(code, module, tests.global, true, region.entry);
      calls.emitForLanes("before", () => code.i32(0).i64(1), fail);
      if (bytes < 4) code.setScalar(into, () => code.i32(0));
      for (const span of spansOf({ host, offset: 0 }, bytes))
        storeSpan(code, { ...span, host: WAVE }, 4 * into, loadSpan(code, span, 0).keep(Type.v128));
      code.i32(DONE | Space.global);
    });
  }

  /** `write` leaves the result on the stack, or branches to `fail`. */
  private cached(
    key: string,
    type: typeof ACCESS_SIGNATURE,
    write: (context: AccessContext, fail: Label) => void,
  ): Callable {
    const known = this.built.get(key);
    if (known) return known;
    const module = new ModuleBuilder(this.machine.heap.memory);
    const code = new WaveCode(type, this.machine.waveSize);
    code.block((fail) => {
      write({ machine: this.machine, code, module, save: this.save }, fail);
      code.op(Op.return);
    });
    const built = module.build(code.i32(0), key);
    this.built.set(key, built);
    return built;
  }

  /** The first active lane picks the memory. A wave that addresses two at once goes to the interpreter. */
  private emitFlat(code: WaveCode, module: ModuleBuilder, shape: AccessShape): void {
    const forward = (space: AccessShape["space"]): WaveCode => {
      for (const parameter of ACCESS_SIGNATURE.params.keys()) code.get(parameter);
      return code.call(module.import(this.vectorAccess({ ...shape, space, viaFlat: true }), ACCESS_SIGNATURE));
    };
    const highWord = pushFirstAddress(code, 1).keep(Type.i32);
    code
      .get(highWord)
      .i32(PRIVATE_APERTURE)
      .op(I32.eq)
      .if(() => forward("scratch").op(Op.return));
    code
      .get(highWord)
      .i32(SHARED_APERTURE)
      .op(I32.eq)
      .if(() => forward("lds").op(Op.return));
    forward("global");
  }

  /** The shadow is laid out as its region is, so the same access moves the unset bits, which are the inverse rows. */
  private emitUnsetBits(code: WaveCode, module: ModuleBuilder, shape: AccessShape, fail: Label): void {
    const access = this.vectorAccess({ ...shape, part: "unset", movesWrittenBits: false, tests: NO_TESTS });
    const result = code.keep(Type.i32);
    changeWrittenBits(code, shape.bytes, "invert");
    code.get(WAVE).get(Parameter.addressRow).get(Parameter.displacement).rowAddress(WRITTEN_BITS).get(Parameter.lanes);
    code.call(module.import(access, ACCESS_SIGNATURE)).op(I32.eqz).brIf(fail);
    if (shape.kind === "load") changeWrittenBits(code, shape.bytes, "invert");
    code.get(result);
  }

  private emitAccess(context: AccessContext, shape: AccessShape, space: Space, fail: Label): void {
    const { code, module } = context;
    const { kind, bytes } = shape;
    // The unset bits of a block are saved with its data.
    const needsSaving = kind !== "load" && shape.part !== "unset";
    if (shape.space === "global" && shape.movesWrittenBits) {
      if (kind === "store") code.mask(UNSET_STORE_LANES).get(Parameter.lanes).op(I64.and).i64(0).op(I64.ne).brIf(fail);
      else changeWrittenBits(code, bytes, "set");
    }
    const alignment = kind === "atomic" ? bytes : shape.space === "scratch" ? Math.min(bytes, 4) : 1;
    const tests = shape.space === "global" || shape.space === "lds" ? shape.tests[shape.space] : [];
    const callsIn = (region: RegionLocals | undefined): TestCalls =>
      new TestCalls(code, module, tests, kind === "load", region?.entry);
    code.block((done) => {
      if (shape.space === "scratch" && shape.isUniform && bytes >= 4 && kind !== "atomic") {
        code.block((otherwise) => {
          emitSlotAccess(code, this.machine, shape, otherwise, fail);
          code.br(done);
        });
      }
      if (shape.space === "global" && kind !== "atomic") {
        code.block((otherwise) => {
          const { host, region } = emitLocateContiguous(context, shape, otherwise);
          callsIn(region).emitForStretch(host, otherwise);
          if (needsSaving) emitSaveStretch(context, region, host, code.waveSize * bytes);
          new MoveEmitter(context, shape, fail).emitContiguous(host);
          code.br(done);
        });
      }
      const region = emitLocate(context, shape, alignment, fail);
      const pushDataAndLanes = (): WaveCode => code.get(Parameter.dataRow).get(Parameter.lanes);
      callsIn(region).emitForLanes("before", pushDataAndLanes, fail);
      if (region && needsSaving) emitSaveLanes(context, region, bytes);
      new MoveEmitter(context, shape, fail).emitLocated();
      callsIn(region).emitForLanes("after", pushDataAndLanes, fail);
    });
    code.i32(DONE | space);
  }
}

function changeWrittenBits(code: WaveCode, bytes: number, change: "set" | "invert"): void {
  for (let offset = 0; offset < Math.ceil(bytes / 4) * code.rowBytes; offset += CHUNK_BYTES) {
    const at = code.rowOffset(WRITTEN_BITS) + offset;
    code.get(WAVE);
    if (change === "set") code.i32(-1).op(I32x4.splat);
    else code.get(WAVE).memory(V128.load, at).op(V128.not);
    code.memory(V128.store, at);
  }
}
