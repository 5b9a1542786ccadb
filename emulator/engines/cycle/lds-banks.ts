import type { LaneAccess } from "../../code/lane-accesses.js";
import { Space } from "../../state/in-flight.js";

export const BANK_BYTES = 4;
const MOST_LANES = 64;

/** The bytes of banks that a lane takes. Twelve bytes are aligned to sixteen, and take as much. */
const widthOf = (bytes: number): number => (bytes === 12 ? 16 : Math.max(bytes, BANK_BYTES));

/** LDS serves as many lanes in a pass as its banks are wide. Lanes that want different words of a bank take turns. */
export class LdsBanks {
  private readonly depths: Uint8Array;
  private readonly wanted: Int32Array;

  constructor(private readonly banks: number) {
    this.depths = new Uint8Array(banks);
    this.wanted = new Int32Array(banks * MOST_LANES);
  }

  /** The passes of an access with no conflict. */
  passes(bytes: number, waveSize: number): number {
    return Math.ceil(waveSize / this.lanesPerPass(bytes));
  }

  /** The passes that conflicts add. Lanes at one address share a pass, unless the access is atomic. */
  conflicts(lanes: readonly LaneAccess[], bytes: number, isAtomic: boolean): number {
    const { depths, wanted } = this;
    const width = widthOf(bytes);
    const columns = this.lanesPerPass(bytes);
    let conflicts = 0;
    let passEnd = 0;
    let deepest = 1;
    let lastOffset = -1;
    for (const { lane, space, offset } of lanes) {
      if (space !== Space.lds) continue;
      if (lane >= passEnd) {
        passEnd = lane - (lane % columns) + columns;
        deepest = 1;
        for (let column = 0; column < columns; column++) depths[column] = 0;
      } else if (offset === lastOffset && !isAtomic) continue;
      lastOffset = offset;
      const element = (offset / width) | 0;
      const column = element % columns;
      const first = column * MOST_LANES;
      let turn = isAtomic ? depths[column] : 0;
      while (turn < depths[column] && wanted[first + turn] !== element) turn++;
      if (turn < depths[column]) continue;
      wanted[first + turn] = element;
      if (++depths[column] <= deepest) continue;
      deepest++;
      conflicts++;
    }
    return conflicts;
  }

  private lanesPerPass(bytes: number): number {
    return Math.max(1, Math.floor((this.banks * BANK_BYTES) / widthOf(bytes)));
  }
}
