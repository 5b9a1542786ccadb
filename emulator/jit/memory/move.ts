import type { Machine } from "../../machine.js";
import { Field, WRITTEN_BITS } from "../../state/layout.js";
import type { Label, Local } from "../../wasm/code.js";
import { I32, I32x4, I64, Type, V128 } from "../../wasm/opcodes.js";
import { CHUNK_BYTES, CHUNK_LANES, type WaveCode } from "../wave-code.js";
import { JitArea, LANE_IDS } from "../work-area.js";
import { type AccessShape, Parameter } from "./access-shape.js";
import { PATTERN_BITS, Pattern } from "./patterns.js";
import { loadSpan, spansOf, storeSpan } from "./spans.js";
import { TagTests } from "./tag-tests.js";

const WORD_LOADS: Readonly<Record<number, number>> = { 1: I32.load8U, 2: I32.load16U, 4: I32.load };
const WORD_STORES: Readonly<Record<number, number>> = { 1: I32.store8, 2: I32.store16, 4: I32.store };

/** A displacement with one of these bits is negative, huge or not a whole word. */
const ODD_DISPLACEMENT = ~0xffffc;

/** Rows of the wave that are copied to or from memory, or from a plane of it. */
interface Transfer {
  /** Pushes the address of the first row. */
  pushRow(): void;
  readonly plane: number;
}

export const isTagged = ({ rules }: Machine, { space }: AccessShape): boolean =>
  (space === "lds" && rules.has("lds-race")) || (space === "global" && rules.has("global-race"));

/**
 * The second half of an access: checks and copies, from the addresses in `JitArea.hosts`. Four lanes go together when
 * they are neighbours in memory or all read one address, as they mostly do.
 */
export class MoveEmitter {
  private readonly tags: TagTests | undefined;
  private readonly transfers: Transfer[] = [];
  private readonly writtenPlane: number;
  private readonly hosts: number;
  /** How far apart in memory neighbouring lanes are when they are in order, and one lane's dwords. */
  private readonly laneStride: number;
  private readonly dwordStride: number;
  private readonly host: Local;
  /** The offset in a row of the lanes being moved. */
  private readonly column: Local;

  constructor(
    private readonly code: WaveCode,
    machine: Machine,
    private readonly shape: AccessShape,
    private readonly needsTags: Local | undefined,
    private readonly fail: Label,
  ) {
    const { space, bytes, kind } = shape;
    const { slotPlan, tracksUnset, workArea } = machine;
    this.tags = isTagged(machine, shape) ? new TagTests(code, machine, space === "lds", fail) : undefined;
    this.writtenPlane = tracksUnset && space !== "global" ? slotPlan[space === "lds" ? "ldsPlane" : "scratchPlane"] : 0;
    this.hosts = workArea + JitArea.hosts;
    this.laneStride = space === "scratch" ? 4 : bytes;
    this.dwordStride = space === "scratch" ? code.rowBytes : 4;
    this.host = code.local(Type.i32);
    this.column = code.local(Type.i32);
    if (kind !== "atomic") this.transfers.push({ pushRow: () => code.get(Parameter.dataRow), plane: 0 });
    if (shape.movesWrittenBits && this.writtenPlane !== 0) {
      this.transfers.push({
        pushRow: () => code.rowAddress(WRITTEN_BITS),
        plane: this.writtenPlane,
      });
    }
  }

  emit(): void {
    const { code, shape } = this;
    const steps = code
      .i32(0)
      .memory(V128.load, LANE_IDS)
      .i32(this.laneStride)
      .op(I32x4.splat)
      .op(I32x4.mul)
      .keep(Type.v128);
    const lanesLeft = code.get(Parameter.lanes).keep(Type.i64);
    const chunk = code.i32(0).keep(Type.i32);
    const pushLowBits = (): WaveCode => code.get(lanesLeft).op(I32.wrap).i32(15).op(I32.and);
    code.loop((again) => {
      code.block((done) => {
        code.block((oneByOne) => {
          if (!shape.hasAllLanes) pushLowBits().i32(15).op(I32.ne).brIf(oneByOne);
          this.emitChunk(chunk, steps, done);
        });
        this.emitLanes(chunk, pushLowBits().keep(Type.i32), done);
      });
      code.increase(chunk, CHUNK_BYTES);
      code.get(lanesLeft).i64(CHUNK_LANES).op(I64.shrU).tee(lanesLeft).i64(0).op(I64.ne).brIf(again);
    });
  }

  /** The whole of an LDS access whose addresses have a pattern. It branches to `done` if they do. */
  emitPatterned(done: Label): void {
    const { code, shape, host, column } = this;
    const { summary, displacement, addressRow } = Parameter;
    const inEveryChunk = (pattern: number, lanes: number, move: (transfer: Transfer) => void): void => {
      code
        .get(summary)
        .i32((1 << PATTERN_BITS) - 1)
        .op(I32.and)
        .i32(pattern)
        .op(I32.eq);
      code.if(() => {
        for (let at = 0; at < code.rowBytes; at += CHUNK_BYTES) {
          code.i32(at).set(column).get(addressRow).memory(I32.load, at).get(start).op(I32.add).set(host);
          this.check(lanes);
          for (const transfer of this.transfers) move(transfer);
        }
        code.br(done);
      });
    };
    const start = code.scalar(Field.lds).get(displacement).op(I32.add).keep(Type.i32);
    code.get(summary).i32(PATTERN_BITS).op(I32.shrU).get(displacement).op(I32.add).i32(shape.bytes).op(I32.add);
    code.scalar(Field.ldsLimit).op(I32.leU).get(displacement).i32(ODD_DISPLACEMENT).op(I32.and).op(I32.eqz).op(I32.and);
    code.if(() => {
      inEveryChunk(Pattern.neighbours, CHUNK_LANES, (transfer) => this.moveNeighbours(transfer));
      if (shape.kind === "load") inEveryChunk(Pattern.oneAddress, 1, (transfer) => this.broadcast(transfer));
    });
  }

  /** The whole of an access whose lanes follow one another from the heap address `first`. */
  emitContiguous(first: Local): void {
    const { code, host, column } = this;
    for (let lane = 0; lane < code.waveSize; lane += CHUNK_LANES) {
      code
        .i32(4 * lane)
        .set(column)
        .get(first)
        .i32(lane * this.laneStride)
        .op(I32.add)
        .set(host);
      this.check(CHUNK_LANES);
      for (const transfer of this.transfers) this.moveNeighbours(transfer);
    }
  }

  private emitChunk(chunk: Local, steps: Local, done: Label): void {
    const { code, shape, host } = this;
    code.get(chunk).tee(this.column).memory(I32.load, this.hosts).set(host);
    const distances = code
      .get(chunk)
      .memory(V128.load, this.hosts)
      .get(host)
      .op(I32x4.splat)
      .op(I32x4.sub)
      .keep(Type.v128);
    const fillsWords = shape.bytes >= 4;
    if (fillsWords || shape.space !== "scratch") {
      code.get(distances).get(steps).op(V128.xor).op(V128.anyTrue);
      if (!fillsWords) code.get(host).i32(3).op(I32.and).op(I32.or);
      code.op(I32.eqz).if(() => {
        this.check(CHUNK_LANES);
        for (const transfer of this.transfers) this.moveNeighbours(transfer);
        code.br(done);
      });
    }
    if (shape.kind !== "load") return;
    code
      .get(distances)
      .op(V128.anyTrue)
      .op(I32.eqz)
      .if(() => {
        this.check(1);
        for (const transfer of this.transfers) this.broadcast(transfer);
        code.br(done);
      });
  }

  private emitLanes(chunk: Local, bits: Local, done: Label): void {
    const { code } = this;
    code.loop((again) => {
      code.get(bits).op(I32.eqz).brIf(done);
      code.get(bits).op(I32.ctz).i32(2).op(I32.shl).get(chunk).op(I32.add).tee(this.column);
      code.memory(I32.load, this.hosts).set(this.host);
      this.check(1);
      for (const transfer of this.transfers) this.moveLane(transfer, 0);
      code.get(bits).get(bits).i32(1).op(I32.sub).op(I32.and).set(bits).br(again);
    });
  }

  /** The written bits and the tags of `lanes` neighbours, the first of which is at `host`. */
  private check(lanes: number): void {
    const { code, shape, host, tags } = this;
    const spans =
      shape.space === "scratch"
        ? this.dwords.flatMap((dword) => spansOf(host, dword * this.dwordStride, lanes * this.width))
        : spansOf(host, 0, lanes * shape.bytes);
    const checksWrittenBits = this.writtenPlane !== 0 && !shape.movesWrittenBits;
    for (const span of checksWrittenBits && shape.kind !== "store" ? spans : []) {
      loadSpan(code, span, this.writtenPlane).op(V128.not).op(V128.anyTrue).brIf(this.fail);
    }
    const tagSpans = (): void => {
      const word = lanes * shape.bytes < 4 ? code.get(host).i32(~3).op(I32.and).keep(Type.i32) : undefined;
      for (const span of word === undefined ? spans : spansOf(word, 0, 4)) tags?.emit(span, shape.kind);
    };
    if (tags && this.needsTags !== undefined) code.get(this.needsTags).if(tagSpans);
    else if (tags) tagSpans();
    for (const span of checksWrittenBits && shape.kind === "store" ? spans : []) {
      storeSpan(code, span, this.writtenPlane, () => code.i32(-1).op(I32x4.splat));
    }
  }

  private get dwords(): number[] {
    return Array.from({ length: Math.ceil(this.shape.bytes / 4) }, (_, dword) => dword);
  }

  private get width(): number {
    return Math.min(this.shape.bytes, 4);
  }

  private pushRegister(transfer: Transfer): WaveCode {
    transfer.pushRow();
    return this.code.get(this.column).op(I32.add);
  }

  private moveNeighbours(transfer: Transfer): void {
    const { code, host, laneStride } = this;
    const isLoad = this.shape.kind === "load";
    if (laneStride !== 4 && !(isLoad && this.width === 4)) {
      for (let lane = 0; lane < CHUNK_LANES; lane++) this.moveLane(transfer, lane);
      return;
    }
    for (const dword of this.dwords) {
      const [inRow, inMemory] = [dword * code.rowBytes, transfer.plane + dword * this.dwordStride];
      if (!isLoad) {
        code.get(host);
        this.pushRegister(transfer).memory(V128.load, inRow).memory(V128.store, inMemory);
      } else if (laneStride === 4) {
        this.pushRegister(transfer).get(host).memory(V128.load, inMemory).memory(V128.store, inRow);
      } else {
        this.pushRegister(transfer).get(host).get(host).get(host).get(host).memory(V128.load32Zero, inMemory);
        for (const lane of [1, 2, 3]) code.memory(V128.load32Lane, inMemory + lane * laneStride).lane(lane);
        code.memory(V128.store, inRow);
      }
    }
  }

  private broadcast(transfer: Transfer): void {
    const { code } = this;
    for (const dword of this.dwords) {
      this.pushRegister(transfer)
        .get(this.host)
        .memory(WORD_LOADS[this.width], transfer.plane + dword * this.dwordStride);
      code.op(I32x4.splat).memory(V128.store, dword * code.rowBytes);
    }
  }

  /** `lane` counts from the one at `host` and `column`. */
  private moveLane(transfer: Transfer, lane: number): void {
    const { code, host, width } = this;
    for (const dword of this.dwords) {
      const inRow = dword * code.rowBytes + 4 * lane;
      const inMemory = transfer.plane + dword * this.dwordStride + lane * this.laneStride;
      if (this.shape.kind === "load") {
        this.pushRegister(transfer).get(host).memory(WORD_LOADS[width], inMemory).memory(I32.store, inRow);
      } else {
        code.get(host);
        this.pushRegister(transfer).memory(I32.load, inRow).memory(WORD_STORES[width], inMemory);
      }
    }
  }
}
