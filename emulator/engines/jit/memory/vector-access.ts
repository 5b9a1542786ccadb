import { PRIVATE_APERTURE, SHARED_APERTURE } from "../../../../isa/semantics/operation.js";
import { Space } from "../../../state/in-flight.js";
import { UNSET_STORE_LANES, WRITTEN_BITS } from "../../../state/layout.js";
import { granulesBetween } from "../../../state/lds-summary.js";
import { CHUNK_BYTES, CHUNK_LANES, WAVE, type WaveCode } from "../../../state/wave-code.js";
import type { Label, Local } from "../../../wasm/code.js";
import { I32, I32x4, I64, Op, Type, V128 } from "../../../wasm/opcodes.js";
import { ACCESS_SIGNATURE, type AccessContext, type AccessShape, DONE, Parameter } from "./access-shape.js";
import { NO_TESTS, TestCalls } from "./access-tests.js";
import { Copies } from "./copies.js";
import { LaneWalk } from "./lane-walk.js";
import { emitLocate, emitLocateStretch, type Hull } from "./locate.js";
import { emitNarrowing, pushLeavesRange } from "./ranges.js";
import { emitSaveLanes, emitSaveStretch } from "./saving.js";
import { emitSlotAccess } from "./slot-code.js";
import { emitForget, unlessWhole } from "./whole-granules.js";
import { emitWindow, pushFirstAddress, type Window } from "./windows.js";
import { WrittenBytes } from "./written-bytes.js";

/** Emits the function for one shape of access: it locates the lanes, shows them to the checks, and copies. */
export class VectorAccess {
  private readonly code: WaveCode;
  /** Its range check, if it has one, is over by then. */
  private readonly shape: AccessShape;

  constructor(
    private readonly context: AccessContext,
    private readonly given: AccessShape,
    private readonly fail: Label,
  ) {
    this.code = context.code;
    this.shape = given.address === "ranged" ? { ...given, address: "based" } : given;
  }

  /** Leaves the result on the stack. */
  emit(): void {
    const { code, shape } = this;
    if (!shape.hasAllLanes)
      code
        .get(Parameter.lanes)
        .op(I64.eqz)
        .if(() => code.i32(DONE).op(Op.return));
    if (shape.space === "flat") {
      this.emitFlat();
      return;
    }
    if (this.given.address === "ranged") {
      pushLeavesRange(code, shape).if(() => {
        emitNarrowing(code, shape, this.fail);
        this.forward({ hasAllLanes: false });
      });
    }
    if (!shape.hasAllLanes) code.hasAllLanes(Parameter.lanes).if(() => this.forward({ hasAllLanes: true }));
    this.emitInMemory();
    if (shape.space === "global" && shape.part === "data") this.emitUnsetBits();
    code.i32(DONE | Space[shape.space]);
  }

  /** Returns what the function of another shape gives. */
  private forward(changes: Partial<AccessShape>): void {
    const { code, late, functions } = this.context;
    for (const parameter of ACCESS_SIGNATURE.params.keys()) code.get(parameter);
    late.emit(() => functions.vectorAccess({ ...this.shape, ...changes }), ACCESS_SIGNATURE);
    code.op(Op.return);
  }

  /** The first active lane picks the memory. A wave that addresses two at once goes to the interpreter. */
  private emitFlat(): void {
    const { code } = this;
    const highWord = pushFirstAddress(code, this.shape, 1).keep(Type.i32);
    code
      .get(highWord)
      .i32(PRIVATE_APERTURE)
      .op(I32.eq)
      .if(() => this.forward({ space: "scratch" }));
    code
      .get(highWord)
      .i32(SHARED_APERTURE)
      .op(I32.eq)
      .if(() => this.forward({ space: "lds" }));
    this.forward({ space: "global" });
  }

  /** The shadow is laid out as its region is, so the same access moves the unset bits, which are the inverse rows. */
  private emitUnsetBits(): void {
    const { shape } = this;
    const { code, module, functions } = this.context;
    const access = functions.vectorAccess({ ...shape, part: "unset", movesWrittenBits: false, tests: NO_TESTS });
    changeWrittenBits(code, shape.bytes, "invert");
    code.get(WAVE).get(Parameter.addressRow).get(Parameter.displacement).rowAddress(WRITTEN_BITS).get(Parameter.lanes);
    code.call(module.import(access, ACCESS_SIGNATURE)).op(I32.eqz).brIf(this.fail);
    if (shape.kind === "load") changeWrittenBits(code, shape.bytes, "invert");
  }

  private emitInMemory(): void {
    const { code, shape, fail } = this;
    const { space, kind, bytes, address } = shape;
    if (space === "global" && shape.movesWrittenBits) {
      if (kind === "store") code.mask(UNSET_STORE_LANES).get(Parameter.lanes).op(I64.and).i64(0).op(I64.ne).brIf(fail);
      else changeWrittenBits(code, bytes, "set");
    }
    const window = emitWindow(code, shape, fail);
    const isSlot = space === "scratch" && address === "uniform" && bytes >= 4;
    const mayBeStretch = shape.hasAllLanes && (space === "global" || (space === "lds" && address === "row"));
    code.block((done) => {
      code.block((otherwise) => {
        if (kind === "atomic" || !(isSlot || mayBeStretch)) return;
        if (isSlot) emitSlotAccess(this.context, shape, window, otherwise, fail);
        else this.emitStretch(window, otherwise);
        code.br(done);
      });
      this.emitScattered(window);
    });
  }

  private emitStretch(window: Window, otherwise: Label): void {
    const { code, context, shape } = this;
    const offset = emitLocateStretch(code, shape, window, otherwise);
    const first = { host: code.get(offset).get(window.host).op(I32.add).keep(Type.i32), offset: 0 };
    const granules = this.granulesOf({
      pushLowest: () => code.get(offset),
      pushHighest: () =>
        code
          .get(offset)
          .i32((code.waveSize - 1) * shape.bytes)
          .op(I32.add),
    });
    this.emitWritten(granules, (written) => written.emitLanes(first, code.waveSize));
    this.testsIn(window, granules).emitForStretch(first.host, otherwise);
    if (window.region && this.needsSaving)
      emitSaveStretch(context, window.region, first.host, code.waveSize * shape.bytes);
    const copies = new Copies(code, context.machine, shape);
    for (let lane = 0; lane < code.waveSize; lane += CHUNK_LANES)
      copies.emitNeighbours({ ...first, offset: lane * shape.bytes }, { bytes: 4 * lane });
  }

  private emitScattered(window: Window): void {
    const { code, context, shape, fail } = this;
    const granules = this.granulesOf(emitLocate(code, shape, window, fail));
    const tests = this.testsIn(window, granules);
    const pushDataAndLanes = (): WaveCode => code.get(Parameter.dataRow).get(Parameter.lanes);
    this.emitWritten(granules, (written) => new LaneWalk(code, shape, written).emit());
    tests.emitForLanes("before", pushDataAndLanes, fail);
    if (window.region && this.needsSaving) emitSaveLanes(context, window.region, shape.bytes);
    if (shape.kind !== "atomic") new LaneWalk(code, shape, new Copies(code, context.machine, shape)).emit();
    tests.emitForLanes("after", pushDataAndLanes, fail);
  }

  /** The unset bits of a block are saved with its data. */
  private get needsSaving(): boolean {
    return this.shape.kind !== "load" && this.shape.part !== "unset";
  }

  /** Only in LDS, and only for checks. */
  private granulesOf({ pushLowest, pushHighest }: Hull): Local | undefined {
    const { code, shape } = this;
    if (shape.space !== "lds" || this.context.machine.rules.size === 0) return undefined;
    return granulesBetween(code, pushLowest, () =>
      pushHighest()
        .i32(shape.bytes - 1)
        .op(I32.add),
    );
  }

  private emitWritten(granules: Local | undefined, emit: (written: WrittenBytes) => void): void {
    const { context, shape } = this;
    if (!context.machine.tracksUnset || shape.space === "global") return;
    const emitBytes = (): void => emit(new WrittenBytes(context, shape, this.fail));
    if (shape.movesWrittenBits) {
      if (granules !== undefined && shape.kind === "store") emitForget(context, granules);
    } else if (granules === undefined) emitBytes();
    else unlessWhole(context, shape.kind, granules, emitBytes);
  }

  private testsIn({ region }: Window, granules: Local | undefined): TestCalls {
    const { space, tests, kind } = this.shape;
    const inSpace = space === "global" || space === "lds" ? tests[space] : [];
    return new TestCalls(this.context, inSpace, { isLoad: kind === "load", entry: region?.entry, granules });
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
