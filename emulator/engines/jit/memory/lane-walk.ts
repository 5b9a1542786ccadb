import { emitForActiveLanes } from "../../../state/active-lanes.js";
import { LANE_IDS } from "../../../state/heap-map.js";
import { HOSTS } from "../../../state/layout.js";
import type { Place } from "../../../state/spans.js";
import { CHUNK_BYTES, WAVE, type WaveCode } from "../../../state/wave-code.js";
import type { Label, Local } from "../../../wasm/code.js";
import { I32, I32x4, Type, V128 } from "../../../wasm/opcodes.js";
import { type AccessShape, Parameter } from "./access-shape.js";

/** Where in a row the first lane that is meant lies: so many bytes, plus a local if there is one. */
export interface Column {
  readonly local?: Local;
  readonly bytes: number;
}

/** What to do with the lanes of an access. */
export interface LaneVisitor {
  /** A chunk whose lanes follow one another in memory, and one whose lanes lie anywhere. */
  emitNeighbours(first: Place, column: Column): void;
  emitScattered(places: readonly Place[], column: Column): void;
  emitLane(place: Place, column: Column): void;
}

/** Goes through the lanes whose addresses are in the `HOSTS` row, four at a time where all four take part. */
export class LaneWalk {
  constructor(
    private readonly code: WaveCode,
    private readonly shape: AccessShape,
    private readonly visitor: LaneVisitor,
  ) {}

  emit(): void {
    const { code, shape } = this;
    if (!shape.hasAllLanes) {
      emitForActiveLanes(code, code.get(Parameter.lanes).keep(Type.i64), {
        emitChunk: (column) => code.block((done) => this.emitChunk(column, done)),
        emitLane: (local) => this.visitor.emitLane(this.placeOfLane(local, 0), { local, bytes: 0 }),
      });
      return;
    }
    const chunk = code.i32(0).keep(Type.i32);
    code.loop((again) => {
      code.block((done) => this.emitChunk(chunk, done));
      code.increase(chunk, CHUNK_BYTES).get(chunk).i32(code.rowBytes).op(I32.ne).brIf(again);
    });
  }

  /** Only in scratch, where lanes mostly are neighbours, does asking cost less than it saves. */
  private emitChunk(chunk: Local, done: Label): void {
    const { code, shape, visitor } = this;
    const column: Column = { local: chunk, bytes: 0 };
    const first = this.placeOfLane(chunk, 0);
    if (shape.space === "scratch" && shape.bytes >= 4) {
      code.get(chunk).get(WAVE).op(I32.add).memory(V128.load, code.rowOffset(HOSTS));
      code.get(first.host).op(I32x4.splat).op(I32x4.sub);
      code.i32(0).memory(V128.load, LANE_IDS).i32(2).op(I32x4.shl).op(V128.xor).op(V128.anyTrue);
      code.op(I32.eqz).if(() => {
        visitor.emitNeighbours(first, column);
        code.br(done);
      });
    }
    visitor.emitScattered([first, ...[1, 2, 3].map((lane) => this.placeOfLane(chunk, lane))], column);
  }

  /** `lane` counts from the one at `column`. */
  private placeOfLane(column: Local, lane: number): Place {
    const { code } = this;
    code.get(column).get(WAVE).op(I32.add);
    return { host: code.memory(I32.load, code.rowOffset(HOSTS) + 4 * lane).keep(Type.i32), offset: 0 };
  }
}
