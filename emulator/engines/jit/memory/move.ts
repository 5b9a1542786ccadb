import { LANE_IDS } from "../../../state/heap-map.js";
import { HOSTS } from "../../../state/layout.js";
import type { Place } from "../../../state/spans.js";
import { CHUNK_BYTES, CHUNK_LANES, WAVE, type WaveCode } from "../../../state/wave-code.js";
import type { Label, Local } from "../../../wasm/code.js";
import { I32, I32x4, Type, V128 } from "../../../wasm/opcodes.js";
import { type AccessContext, type AccessShape, Parameter } from "./access-shape.js";
import { type Column, Copies } from "./copies.js";
import { WrittenBytes } from "./written-bytes.js";

const WHOLE_CHUNK = (1 << CHUNK_LANES) - 1;

/** The second half of an access: copies its lanes, four at a time where all four take part. */
export class MoveEmitter {
  private readonly code: WaveCode;
  private readonly written: WrittenBytes;
  private readonly copies: Copies;

  constructor(
    context: AccessContext,
    private readonly shape: AccessShape,
    fail: Label,
  ) {
    this.code = context.code;
    this.written = new WrittenBytes(context, shape, fail);
    this.copies = new Copies(context.code, context.machine, shape);
  }

  /** The whole of an access whose lanes follow one another from the heap address `host`. */
  emitContiguous(host: Local): void {
    for (let lane = 0; lane < this.code.waveSize; lane += CHUNK_LANES)
      this.copies.emitNeighbours({ host, offset: lane * this.copies.laneStride }, { bytes: 4 * lane });
  }

  /** The whole of an access whose addresses are in the `HOSTS` row. */
  emitLocated(): void {
    const { code, shape } = this;
    code.i32(0).memory(V128.load, LANE_IDS).i32(this.copies.laneStride).op(I32x4.splat);
    const steps = code.op(I32x4.mul).keep(Type.v128);
    const lanesLeft = code.get(Parameter.lanes).keep(Type.i64);
    const chunk = code.i32(0).keep(Type.i32);
    code.loop((again) => {
      code.block((done) => {
        if (!shape.hasAllLanes) {
          const bits = code.get(lanesLeft).op(I32.wrap).i32(WHOLE_CHUNK).op(I32.and).keep(Type.i32);
          code.get(bits).i32(WHOLE_CHUNK).op(I32.ne);
          code.if(() => this.emitLanes(chunk, bits, done));
        }
        this.emitChunk(chunk, steps, done);
      });
      code.increase(chunk, CHUNK_BYTES);
      code.dropChunk(lanesLeft).brIf(again);
    });
  }

  private emitChunk(chunk: Local, steps: Local, done: Label): void {
    const { code, shape, written, copies } = this;
    const column: Column = { local: chunk, bytes: 0 };
    const first = this.placeOfLane(chunk, 0);
    code.get(chunk).get(WAVE).op(I32.add).memory(V128.load, code.rowOffset(HOSTS)).get(first.host).op(I32x4.splat);
    const distances = code.op(I32x4.sub).keep(Type.v128);
    if (shape.bytes >= 4 || shape.space !== "scratch") {
      code.get(distances).get(steps).op(V128.xor).op(V128.anyTrue);
      code.op(I32.eqz).if(() => {
        this.emitNeighbours(first, column);
        code.br(done);
      });
    }
    if (shape.kind === "load") {
      code.get(distances).op(V128.anyTrue).op(I32.eqz);
      code.if(() => {
        written.emitNeighbours(first, 1);
        copies.emitBroadcast(first, column);
        code.br(done);
      });
    }
    const places = [first, ...[1, 2, 3].map((lane) => this.placeOfLane(chunk, lane))];
    written.emitScattered(places);
    copies.emitScattered(places, column);
  }

  private emitNeighbours(first: Place, column: Column): void {
    this.written.emitNeighbours(first, CHUNK_LANES);
    this.copies.emitNeighbours(first, column);
  }

  private emitLanes(chunk: Local, bits: Local, done: Label): void {
    const { code } = this;
    code.loop((again) => {
      code.get(bits).op(I32.eqz).brIf(done);
      const local = code.get(bits).op(I32.ctz).i32(2).op(I32.shl).get(chunk).op(I32.add).keep(Type.i32);
      const place = this.placeOfLane(local, 0);
      this.written.emitNeighbours(place, 1);
      this.copies.emitLane(place, { local, bytes: 0 });
      code.get(bits).get(bits).i32(1).op(I32.sub).op(I32.and).set(bits).br(again);
    });
  }

  /** `lane` counts from the one at `column`. */
  private placeOfLane(column: Local, lane: number): Place {
    const { code } = this;
    code.get(column).get(WAVE).op(I32.add);
    return { host: code.memory(I32.load, code.rowOffset(HOSTS) + 4 * lane).keep(Type.i32), offset: 0 };
  }
}
