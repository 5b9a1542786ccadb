import { type MatrixProduct, SCALE_SPAN } from "../../../isa/semantics/matrix/product.js";
import type { Code, Local } from "../../wasm/code.js";
import { I32, I32x4, Type, V128 } from "../../wasm/opcodes.js";
import { addSaturating, addScaled, type MultiplyAdd } from "./arithmetic.js";
import { type Panel, repeat, steps, VECTOR_BYTES } from "./panel.js";

// Adds A × B to the panel of C, in order of k. The sums of one tile stay in the CPU's registers all the while.

/** Eight sums keep a CPU's multipliers busy, and leave it registers for the factors. */
const TILE_ROWS = 2;
const TILE_VECTORS = 4;

export interface Panels {
  readonly a: Panel;
  readonly b: Panel;
  readonly c: Panel;
  readonly places?: Panel;
  readonly aScales?: Panel;
  readonly bScales?: Panel;
}

/** A tile's place. `inA` and `inC` hold the byte offsets of its first row in a line of A, and in C. */
interface Tile {
  readonly block: number;
  /** The first column of each of its vectors. */
  readonly columns: readonly number[];
  readonly inA: Local;
  readonly inC: Local;
}

const ROWS = steps(TILE_ROWS);

export class Multiplier {
  constructor(
    private readonly code: Code,
    private readonly product: MatrixProduct,
    private readonly panels: Panels,
    private readonly multiplyAdd: MultiplyAdd,
  ) {}

  emit(): void {
    const { blocks, size, depth, scales } = this.product;
    const { a, c } = this.panels;
    const perVector = VECTOR_BYTES / c.valueBytes;
    const width = Math.min(size, TILE_VECTORS * perVector);
    const span = scales ? SCALE_SPAN : depth;
    repeat(this.code, size / TILE_ROWS, [TILE_ROWS * a.valueBytes, TILE_ROWS * c.lineBytes], (inA, inC) => {
      for (const block of steps(blocks)) {
        for (const first of steps(size, width)) {
          const columns = steps(width, perVector).map((offset) => first + offset);
          for (const start of steps(depth, span)) this.emitTile({ block, columns, inA, inC }, start, span);
        }
      }
    });
  }

  /** Adds the products for `span` values of k. Sums that are to be scaled or clamped start at zero, and join C after. */
  private emitTile(tile: Tile, start: number, span: number): void {
    const { code, product } = this;
    const { block, columns, inC } = tile;
    const startsAtZero = product.scales || product.clamps;
    const addressInC = (row: number, column: number) => this.panels.c.addressOf(block, column, row);
    const sums = ROWS.map((row) =>
      columns.map((column) =>
        startsAtZero ? code.i32(0).op(I32x4.splat).keep(Type.v128) : this.load(inC, addressInC(row, column)),
      ),
    );
    // Unrolled, V8 would load every factor before the first product, and spill them all.
    repeat(code, span, [this.panels.a.lineBytes], (along) => this.emitStep(tile, start, along, sums));
    for (const row of ROWS) {
      for (const [index, column] of columns.entries()) {
        const sum = sums[row][index];
        if (startsAtZero) this.joinAddend(tile, row, column, start, sum);
        code.get(inC).get(sum).memory(V128.store, addressInC(row, column));
      }
    }
    this.release(sums.flat());
  }

  /** `along` holds the byte offset of this step's line of A from line `start`. */
  private emitStep(tile: Tile, start: number, along: Local, sums: readonly Local[][]): void {
    const { code } = this;
    const { a, b, places } = this.panels;
    const { block, columns } = tile;
    const inA = code.get(tile.inA).get(along).op(I32.add).keep(Type.i32);
    const factors = ROWS.map((row) => this.broadcast(a, { ...tile, inA }, row, start));
    const pickedLines = places ? ROWS.map((row) => this.pickedLine(places, { ...tile, inA }, row, along)) : [];
    for (const [index, column] of columns.entries()) {
      const others = (places ? pickedLines : [along]).map((line) => this.load(line, b.addressOf(block, column, start)));
      for (const row of ROWS) {
        this.multiplyAdd(factors[row], others[places ? row : 0], sums[row][index]);
        code.set(sums[row][index]);
      }
      this.release(others);
    }
    this.release([inA, ...factors, ...pickedLines]);
  }

  /** Each two lines of a sparse A go with four of B. Gives the offset of the one that this element's place picks. */
  private pickedLine(places: Panel, { block, inA }: Tile, row: number, along: Local): Local {
    const { code } = this;
    const { lineBytes } = places;
    code.get(along).i32(~lineBytes).op(I32.and).i32(1).op(I32.shl);
    code
      .get(inA)
      .memory(I32.load, places.addressOf(block, row, 0))
      .i32(lineBytes)
      .op(I32.mul);
    return code.op(I32.add).keep(Type.i32);
  }

  private joinAddend(tile: Tile, row: number, column: number, k: number, sum: Local): void {
    const { code } = this;
    const { c, aScales, bScales } = this.panels;
    const addend = this.load(tile.inC, c.addressOf(tile.block, column, row));
    if (aScales && bScales) {
      const aScale = this.broadcast(aScales, tile, row, k / SCALE_SPAN);
      const bScale = this.load(undefined, bScales.addressOf(tile.block, column, k / SCALE_SPAN));
      addScaled(code, addend, sum, aScale, bScale);
      this.release([aScale, bScale]);
    } else addSaturating(code, addend, sum);
    code.set(sum).release(addend);
  }

  private broadcast(panel: Panel, { block, inA }: Tile, row: number, line: number): Local {
    const opcode = panel.valueBytes === 8 ? V128.load64Splat : V128.load32Splat;
    return this.code
      .get(inA)
      .memory(opcode, panel.addressOf(block, row, line))
      .keep(Type.v128);
  }

  private load(offset: Local | undefined, address: number): Local {
    const code = offset === undefined ? this.code.i32(0) : this.code.get(offset);
    return code.memory(V128.load, address).keep(Type.v128);
  }

  private release(locals: readonly Local[]): void {
    for (const local of locals) this.code.release(local);
  }
}
