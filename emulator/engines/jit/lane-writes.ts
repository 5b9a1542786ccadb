import type { Expr } from "../../../isa/semantics/expr.js";
import type { WaveCode } from "../../state/wave-code.js";
import type { Local } from "../../wasm/code.js";
import { Type } from "../../wasm/opcodes.js";
import type { Chunks } from "./chunks.js";
import type { ValueEmitter } from "./value-emitter.js";

/** What a run writes for each lane, by register. */
export interface LaneWrites {
  readonly rows: readonly (readonly [register: number, value: Expr])[];
  readonly masks: readonly (readonly [register: number, flag: Expr])[];
}

export const valuesOf = ({ rows, masks }: LaneWrites): Expr[] => [...rows, ...masks].map(([, value]) => value);

/** The value that a row had before the run, and where in the tables it is to be kept, if anywhere. */
export interface OldRow {
  readonly value: Expr;
  readonly backup?: number;
}

/** Stores each value of a chunk as soon as it is computed, so that few are alive at once. */
export class LaneStores {
  /** An i64 for each mask. */
  readonly gathered: readonly Local[];
  private readonly storesOf = new Map<Expr, (() => void)[]>();

  constructor(
    private readonly code: WaveCode,
    private readonly values: ValueEmitter,
    private readonly chunks: Chunks,
    { rows, masks }: LaneWrites,
    private readonly oldRowOf: (register: number) => OldRow | undefined,
  ) {
    this.gathered = masks.map(() => code.i64(0).keep(Type.i64));
    for (const [register, value] of rows) this.add(value, () => this.storeRow(register, value));
    for (const [index, [, flag]] of masks.entries()) this.add(flag, () => this.addToMask(this.gathered[index], flag));
  }

  /** If any value was guessed, gives a local with a flag for each lane in which all guesses are right. */
  emitChunk(): Local | undefined {
    const areRight = this.values.emitChunk(this.chunks, (value) => this.emitStoresOf(value));
    for (const value of this.storesOf.keys()) if (value.uniform) this.emitStoresOf(value);
    return areRight;
  }

  private add(value: Expr, store: () => void): void {
    this.storesOf.set(value, [...(this.storesOf.get(value) ?? []), store]);
  }

  private emitStoresOf(value: Expr): void {
    const stores = this.storesOf.get(value);
    if (stores) for (const store of stores) store();
  }

  private storeRow(register: number, value: Expr): void {
    const { values, chunks } = this;
    const old = this.oldRowOf(register);
    if (old) values.loadNow(old.value, chunks);
    const backup = old?.backup;
    if (old && backup !== undefined) values.useVector(old.value, (local) => chunks.storeTable(backup, local));
    values.useVector(value, (local) => chunks.storeRegister(register, local));
  }

  private addToMask(mask: Local, flag: Expr): void {
    this.values.useVector(flag, (local) => {
      this.code.get(local);
      this.chunks.addToMask(mask);
    });
  }
}
