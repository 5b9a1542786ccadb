import type { Expr } from "../../../isa/semantics/expr.js";
import type { Local } from "../../wasm/code.js";
import type { Chunks } from "./chunks.js";
import type { ValueEmitter } from "./value-emitter.js";

/** What a run writes for each lane, by register. */
export interface LaneWrites {
  readonly rows: readonly (readonly [register: number, value: Expr])[];
  readonly masks: readonly (readonly [register: number, flag: Expr])[];
}

export const valuesOf = ({ rows, masks }: LaneWrites): Expr[] => [...rows, ...masks].map(([, value]) => value);

/** Stores the values of the present chunk. `gathered` has an i64 for each mask. */
export function storeChunk(writes: LaneWrites, gathered: readonly Local[], values: ValueEmitter, chunks: Chunks): void {
  for (const [register, value] of writes.rows) {
    values.pushVector(value);
    chunks.storeRegister(register);
  }
  for (const [index, [, flag]] of writes.masks.entries()) {
    values.pushVector(flag);
    chunks.addToMask(gathered[index]);
  }
}
