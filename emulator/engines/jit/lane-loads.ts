import type { Application, CrossLaneRead, Expr } from "../../../isa/semantics/expr.js";
import { constantValue } from "../../../isa/semantics/logic.js";
import { WAVE, type WaveCode } from "../../state/wave-code.js";
import type { Local } from "../../wasm/code.js";
import { I32, I32x4, Type, V128 } from "../../wasm/opcodes.js";
import type { Operands } from "./applications.js";
import { type Chunks, NeighbourChunks } from "./chunks.js";
import { fixedValuesOf, type Windows, windowsOf } from "./fixed-rows.js";
import { isFusedLoad, LOAD_NEIGHBOURS } from "./pseudo-primitives.js";
import type { Tables } from "./tables.js";

/** Pushes a chunk of the values that are not computed: they come from the wave, a table or memory. */
export class LaneLoads {
  constructor(
    private readonly code: WaveCode,
    private readonly operands: Operands,
    private readonly tables: Tables | undefined,
  ) {}

  /** Tells whether the value is such a one. `source` is that of its `Slot`. */
  push(expr: Expr, source: Local | undefined, chunks: Chunks): boolean {
    if (expr.kind === "vector") chunks.loadRegister(expr.register);
    else if (expr.kind === "laneId") chunks.loadTable(this.tableOf([...Array(this.code.waveSize).keys()]));
    else if (expr.kind === "vectorAt") this.permute(expr, source ?? WAVE, chunks);
    else if (source !== undefined) chunks.flagsOf(source);
    else if (expr.kind === "apply" && expr.args.length === 0) chunks.loadTable(this.tableOf(fixedValuesOf(expr) ?? []));
    else if (expr.kind === "apply" && isFusedLoad(expr.primitive)) this.loadFromHeap(expr);
    else return false;
    return true;
  }

  private tableOf(row: readonly number[]): number {
    return this.tables?.constantRow(row) ?? 0;
  }

  private loadFromHeap({ primitive, args: [row, base, offset, width] }: Application): void {
    this.operands.pushVector(row);
    this.code.op(I32x4.extractLane).lane(0);
    this.operands.pushWord(base);
    this.code.op(I32.add);
    const [bytes = 4, at = 0] = [constantValue(width), constantValue(offset)];
    if (primitive === LOAD_NEIGHBOURS) this.code.loadNeighbours(bytes, at);
    // V8 would spend a register on each offset of this instruction.
    else this.code.i32(at).op(I32.add).memory(V128.load32Splat);
  }

  private permute(read: CrossLaneRead, row: Local, chunks: Chunks): void {
    const sources = fixedValuesOf(read.lane);
    const windows: Windows | undefined = sources && windowsOf(sources);
    if (!windows || !(chunks instanceof NeighbourChunks)) {
      this.gather(read, row);
      return;
    }
    const { starts, shuffles, pattern } = windows;
    chunks.pushColumnInTables().memory(I32.load, this.tableOf(starts)).get(row).op(I32.add).memory(V128.load);
    if (pattern)
      this.code
        .i32(0)
        .op(I32x4.splat)
        .shuffle(...pattern);
    else {
      chunks.loadTable(this.tableOf(shuffles));
      this.code.op(V128.relaxedSwizzle);
    }
  }

  private gather({ lane }: CrossLaneRead, row: Local): void {
    const { code } = this;
    this.operands.pushVector(lane);
    code
      .i32(code.waveSize - 1)
      .op(I32x4.splat)
      .op(V128.and)
      .i32(2)
      .op(I32x4.shl)
      .get(row)
      .op(I32x4.splat)
      .op(I32x4.add);
    const addresses = code.keep(Type.v128);
    for (const index of [3, 2, 1, 0]) code.get(addresses).op(I32x4.extractLane).lane(index);
    code.memory(V128.load32Zero);
    for (const index of [1, 2, 3]) code.memory(V128.load32Lane).lane(index);
    code.release(addresses);
  }
}
