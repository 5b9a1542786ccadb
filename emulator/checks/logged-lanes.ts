import { LANE_IDS } from "../state/heap-map.js";
import { CHUNK_LANES, type WaveCode } from "../state/wave-code.js";
import type { Local } from "../wasm/code.js";
import { I32, I32x4, I64, Type, V128 } from "../wasm/opcodes.js";
import { LanesParameter, StretchParameter } from "./access-test.js";

/** What `lds-log.ts` needs of an access, from the parameters of a test. */
export interface LoggedLanes {
  /** The heap addresses between which all active lanes lie. */
  readonly lowest: Local;
  readonly end: Local;
  pushMask(): WaveCode;
  /** Those of the chunk at an offset in a row. */
  pushHosts(at: number): WaveCode;
}

export function lanesInStretch(code: WaveCode, bytes: number): LoggedLanes {
  const lowest = StretchParameter.host;
  return {
    lowest,
    end: code
      .get(lowest)
      .i32(code.waveSize * bytes)
      .op(I32.add)
      .keep(Type.i32),
    pushMask: () => code.allLanes(),
    pushHosts(at) {
      code
        .i32(0)
        .memory(V128.load, LANE_IDS + at)
        .i32(bytes)
        .op(I32x4.splat)
        .op(I32x4.mul);
      return code.get(lowest).op(I32x4.splat).op(I32x4.add);
    },
  };
}

export function scatteredLanes(code: WaveCode, bytes: number): LoggedLanes {
  const [highest, highestInverse] = [0, 0].map((zero) => code.i32(zero).op(I32x4.splat).keep(Type.v128));
  const [hosts, active] = [code.local(Type.v128), code.local(Type.v128)];
  const emitSurvey = (hasAllLanes: boolean) => (): void => {
    for (let lane = 0; lane < code.waveSize; lane += CHUNK_LANES) {
      if (hasAllLanes) code.i32(-1).op(I32x4.splat).set(active);
      else code.get(LanesParameter.lanes).i64(lane).op(I64.shrU).flagsOfLowBits().set(active);
      code.get(LanesParameter.hosts).memory(V128.load, 4 * lane);
      code.tee(hosts).get(active).op(V128.and).get(highest).op(I32x4.maxU).set(highest);
      code.get(active).get(hosts).op(V128.andNot).get(highestInverse).op(I32x4.maxU).set(highestInverse);
    }
  };
  code.hasAllLanes(LanesParameter.lanes).if(emitSurvey(true), emitSurvey(false));
  return {
    lowest: code.highestOf(highestInverse).i32(-1).op(I32.xor).keep(Type.i32),
    end: code.highestOf(highest).i32(bytes).op(I32.add).keep(Type.i32),
    pushMask: () => code.get(LanesParameter.lanes),
    pushHosts: (at) => code.get(LanesParameter.hosts).memory(V128.load, at),
  };
}
