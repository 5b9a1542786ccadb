import { vector } from "../../../isa/semantics/expr.js";
import type { MatrixProduct } from "../../../isa/semantics/matrix/product.js";
import type { Heap } from "../../state/heap.js";
import type { Code, Local } from "../../wasm/code.js";
import { F32x4, I32, I32x4, Type, V128 } from "../../wasm/opcodes.js";
import { emitFourLanes } from "./four-lanes.js";
import { valueWords, withOneNan } from "./packing.js";
import { type Panel, repeat, steps, VECTOR_BYTES } from "./panel.js";

/** A row of C and D, by the place of each vector in it. */
export interface RowOfSums {
  pushAddend(block: number, column: number): void;
  /** What `store` has left there. */
  pushResult(block: number, column: number): void;
  store(block: number, column: number, sum: Local): void;
}

/** Where a product finds its addends and leaves its results. */
export interface Sums {
  /** The row that lies `further` beyond the one whose number is in a local. */
  rowAt(number: Local, further: number): RowOfSums;
  /** After the last store. */
  finish(): void;
}

/** For results that must be packed afterwards. */
export class SumsInPanel implements Sums {
  constructor(
    private readonly code: Code,
    private readonly panel: Panel,
    readonly finish: () => void,
  ) {}

  rowAt(number: Local, further: number): RowOfSums {
    const { code, panel } = this;
    const row = code.get(number).i32(panel.lineBytes).op(I32.mul).keep(Type.i32);
    const push = (block: number, column: number): Code =>
      code.get(row).memory(V128.load, panel.addressOf(block, column, further));
    return {
      pushAddend: push,
      pushResult: push,
      store: (block, column, sum) =>
        code
          .get(row)
          .get(sum)
          .memory(V128.store, panel.addressOf(block, column, further)),
    };
  }
}

/** For elements of one word, where D is C or lies apart from it. */
export class SumsInRegisters implements Sums {
  /** Of all floats that were stored. If one is a NaN, so is this. */
  private readonly total: Local | undefined;

  /** `table` is room for the offset of each row. */
  constructor(
    private readonly code: Code,
    private readonly product: MatrixProduct,
    private readonly registers: { readonly c: Local; readonly d: Local },
    private readonly table: { readonly heap: Heap; readonly address: number },
  ) {
    const offsets = steps(product.size).map((row) => this.offsetOf(0, 0, row));
    table.heap.words.set(offsets, table.address >>> 2);
    if (product.d.type.arithmetic === "f32") this.total = code.i32(0).op(I32x4.splat).keep(Type.v128);
  }

  rowAt(number: Local, further: number): RowOfSums {
    const { code, product, registers, total } = this;
    code.get(number).i32(2).op(I32.shl);
    const offset = code.memory(I32.load, this.table.address + 4 * further).keep(Type.i32);
    const [c, d] = [registers.c, registers.d].map((first) => code.get(first).get(offset).op(I32.add).keep(Type.i32));
    const load = (row: Local, block: number, column: number): Code =>
      code.get(row).memory(V128.load, this.offsetOf(block, column, 0));
    return {
      pushAddend: (block, column) => emitFourLanes(code, valueWords(product.c, 0)[0], () => load(c, block, column)),
      pushResult: (block, column) => load(d, block, column),
      store: (block, column, sum) => {
        code
          .get(d)
          .get(sum)
          .memory(V128.store, this.offsetOf(block, column, 0));
        if (total !== undefined) code.get(total).get(sum).op(F32x4.add).set(total);
      },
    };
  }

  finish(): void {
    const { code, product, registers, total } = this;
    if (total === undefined) return;
    code.get(total).get(total).op(F32x4.eq).op(I32x4.allTrue).op(I32.eqz);
    code.if(() =>
      repeat(code, (product.result.count * product.waveSize) / 4, [VECTOR_BYTES], (offset) => {
        const pushAddress = (): Code => code.get(registers.d).get(offset).op(I32.add);
        emitFourLanes(pushAddress(), withOneNan(product.d.type, vector(0)), () => pushAddress().memory(V128.load));
        code.memory(V128.store);
      }),
    );
  }

  private offsetOf(block: number, column: number, row: number): number {
    const { lane, index } = this.product.d.layout(block, column, row);
    return 4 * (index * this.product.waveSize + lane);
  }
}
