import { LOADED_SCALAR, PRIVATE_APERTURE, SHARED_APERTURE } from "../../../../isa/semantics/operation.js";
import type { Pattern } from "../../../code/steps.js";
import { Space } from "../../../state/in-flight.js";
import { STAGING, UNSET_STORE_LANES, WRITTEN_BITS } from "../../../state/layout.js";
import { CHUNK_BYTES, WAVE, WaveCode } from "../../../state/wave-code.js";
import { type Label, signature } from "../../../wasm/code.js";
import { type Callable, ModuleBuilder } from "../../../wasm/module.js";
import { I32, I32x4, I64, Op, Type, V128 } from "../../../wasm/opcodes.js";
import type { LastingMachine } from "../../machine.js";
import {
  ACCESS_SIGNATURE,
  type AccessContext,
  type AccessShape,
  DONE,
  isTagged,
  Parameter,
  writtenPlaneOf,
} from "./access-shape.js";
import { emitLocate, emitLocateContiguous, pushFirstAddress } from "./locate.js";
import { MoveEmitter } from "./move.js";
import { emitListedTests, emitSummary, LISTED_TESTS_SIGNATURE, SUMMARY_SIGNATURE } from "./patterns.js";
import { emitRegionLookup } from "./region-code.js";
import type { RegionServices } from "./region-services.js";
import { emitSaveLanes, emitSaveStretch } from "./saving.js";
import { emitSlotAccess } from "./slot-code.js";
import { loadSpan, spansOf, storeSpan } from "./spans.js";
import { WordTestCode } from "./word-tests.js";

export const SCALAR_LOAD_SIGNATURE = signature([Type.i32]);

const LDS_LOAD: AccessShape = {
  space: "lds",
  viaFlat: false,
  kind: "load",
  bytes: 4,
  hasAllLanes: true,
  isUniform: false,
  movesWrittenBits: false,
  part: "defined",
};

/** The WebAssembly functions that make memory accesses, each built when a trace first needs it. */
export class AccessFunctions {
  private readonly built = new Map<string, Callable>();

  constructor(
    private readonly machine: LastingMachine,
    private readonly services: RegionServices,
  ) {}

  vectorAccess(shape: AccessShape): Callable {
    return this.cached(Object.values(shape).join(" "), ACCESS_SIGNATURE, (context, fail) => {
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

  summary(pattern: Pattern): Callable {
    return this.cached(`summary ${pattern}`, SUMMARY_SIGNATURE, ({ code }) =>
      emitSummary(code, pattern, this.testsLds),
    );
  }

  /** Absent if no check concerns an LDS load. */
  listedTests(bytes: number, pattern: Pattern): Callable | undefined {
    if (!this.testsLds) return undefined;
    return this.cached(`listed tests ${bytes} ${pattern}`, LISTED_TESTS_SIGNATURE, (context, fail) =>
      emitListedTests(context, { ...LDS_LOAD, bytes }, pattern, fail),
    );
  }

  private get testsLds(): boolean {
    return isTagged(this.machine, LDS_LOAD) || writtenPlaneOf(this.machine, LDS_LOAD) !== 0;
  }

  /** Loads from the staged address into `LOADED_SCALAR`. It returns as an access function does. */
  scalarLoad(bytes: number, into = LOADED_SCALAR): Callable {
    return this.cached(`scalar load ${bytes} ${into}`, SCALAR_LOAD_SIGNATURE, (context, fail) => {
      const { code } = context;
      const { address } = STAGING.scalar;
      const words = { pushLow: () => code.scalar(address), pushHigh: () => code.scalar(address + 1) };
      const region = emitRegionLookup(context, words, { bytes, kind: "load", part: "defined" }, fail);
      const offset = code.scalar(address).get(region.lowWord).op(I32.sub).keep(Type.i32);
      code.get(offset).get(region.lastOffset).op(I32.gtU).brIf(fail);
      const host = code.get(offset).get(region.host).op(I32.add).keep(Type.i32);
      const [{ tags: planes }, tests] = [region, this.machine.standIns.words];
      if (planes && tests) {
        code.get(planes.areNeeded).if(() => {
          const tags = new WordTestCode(context, tests, Space.global, "load", planes);
          const word = code.get(host).i32(~3).op(I32.and).keep(Type.i32);
          for (const span of spansOf({ host: word, offset: 0 }, Math.max(bytes, 4))) tags.emit(span, fail);
        });
      }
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
      write({ machine: this.machine, code, module, services: this.services }, fail);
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
    const access = this.vectorAccess({ ...shape, part: "unset", movesWrittenBits: false });
    const result = code.keep(Type.i32);
    changeWrittenBits(code, shape.bytes, "invert");
    code.get(WAVE).get(Parameter.addressRow).get(Parameter.displacement).rowAddress(WRITTEN_BITS).get(Parameter.lanes);
    code.call(module.import(access, ACCESS_SIGNATURE)).op(I32.eqz).brIf(fail);
    if (shape.kind === "load") changeWrittenBits(code, shape.bytes, "invert");
    code.get(result);
  }

  private emitAccess(context: AccessContext, shape: AccessShape, space: Space, fail: Label): void {
    const { code } = context;
    const { kind, bytes } = shape;
    // The unset bits of a block are saved with its data.
    const needsSaving = kind !== "load" && shape.part !== "unset";
    if (shape.space === "global" && shape.movesWrittenBits) {
      if (kind === "store") code.mask(UNSET_STORE_LANES).get(Parameter.lanes).op(I64.and).i64(0).op(I64.ne).brIf(fail);
      else changeWrittenBits(code, bytes, "set");
    }
    const needsWholeWords = shape.space === "scratch" || isTagged(this.machine, shape);
    const alignment = kind === "atomic" ? bytes : needsWholeWords ? Math.min(bytes, 4) : 1;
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
          if (needsSaving) emitSaveStretch(context, region, host, code.waveSize * bytes);
          new MoveEmitter(context, shape, region.tags, fail).emitContiguous(host);
          code.br(done);
        });
      }
      const region = emitLocate(context, shape, alignment, fail);
      if (region && needsSaving) emitSaveLanes(context, region, bytes);
      new MoveEmitter(context, shape, region?.tags, fail).emitLocated();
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
