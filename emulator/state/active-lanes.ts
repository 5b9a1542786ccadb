import type { Label, Local } from "../wasm/code.js";
import { I32, I64, Type } from "../wasm/opcodes.js";
import { CHUNK_LANES, type WaveCode } from "./wave-code.js";

const WHOLE_CHUNK = (1 << CHUNK_LANES) - 1;

/** Each gets the offset of its first lane in a row. */
export interface LaneSteps {
  /** For a chunk whose lanes are all active. It branches to `oneByOne` to have them come singly. */
  emitChunk(column: Local, oneByOne: Label): void;
  emitLane(column: Local): void;
}

/**
 * Goes through the lanes of a mask in order, and spoils it. One flat loop does that, because a loop in a loop would
 * have a branch for each chunk that the processor cannot predict.
 */
export function emitForActiveLanes(code: WaveCode, lanes: Local, steps: LaneSteps): void {
  code.block((done) =>
    code.loop((again) => {
      code.get(lanes).op(I64.eqz).brIf(done);
      const lane = code.get(lanes).op(I64.ctz).keep(Type.i64);
      const column = code.get(lane).op(I32.wrap).i32(2).op(I32.shl).keep(Type.i32);
      const chunk = code.i64(WHOLE_CHUNK).get(lane).i64(-CHUNK_LANES).op(I64.and).op(I64.shl).keep(Type.i64);
      code.block((oneByOne) => {
        code.get(lanes).get(chunk).op(I64.and).get(chunk).op(I64.ne).brIf(oneByOne);
        steps.emitChunk(column, oneByOne);
        code.get(lanes).get(chunk).op(I64.xor).set(lanes).br(again);
      });
      steps.emitLane(column);
      code.withoutLowestLane(lanes).set(lanes).br(again);
    }),
  );
}
