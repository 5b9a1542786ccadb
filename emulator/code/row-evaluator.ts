import { EXEC } from "../../isa/registers.js";
import type { Application, Expr } from "../../isa/semantics/expr.js";
import type { MaskWrite, VectorWrite, Write } from "../../isa/semantics/operation.js";
import { PRIMITIVES } from "../../isa/semantics/primitives.js";
import type { Wave } from "../state/wave.js";

// Runs writes by walking their expressions, with a row of values for each node. That is slow, but needs no preparation,
// and most instructions are interpreted only a few times.

type Row = Int32Array | Float64Array;

const MOST_LANES = 64;

/** Rows are used again by each evaluation. */
class RowPool {
  private readonly rows: Row[] = [];
  used = 0;

  constructor(private readonly make: () => Row) {}

  take(): Row {
    if (this.used === this.rows.length) this.rows.push(this.make());
    return this.rows[this.used++];
  }
}

const POOLS = {
  word: new RowPool(() => new Int32Array(MOST_LANES)),
  double: new RowPool(() => new Float64Array(MOST_LANES)),
};

function applyToLanes(
  meaning: Application["primitive"]["lane"],
  args: Row[],
  row: Row,
  first: number,
  end: number,
): void {
  const [a, b, c] = [args[0], args[1], args[2]];
  if (args.length === 1) for (let lane = first; lane < end; lane++) row[lane] = meaning(a[lane]);
  else if (args.length === 2) for (let lane = first; lane < end; lane++) row[lane] = meaning(a[lane], b[lane]);
  else if (args.length === 3) for (let lane = first; lane < end; lane++) row[lane] = meaning(a[lane], b[lane], c[lane]);
  else for (let lane = first; lane < end; lane++) row[lane] = meaning(...args.map((arg) => arg[lane]));
}

class RowEvaluator {
  private readonly known = new Map<Expr, Row>();

  constructor(
    private readonly wave: Wave,
    private readonly first: number,
    private readonly end: number,
  ) {}

  rowOf(expr: Expr): Row {
    if (expr.kind !== "apply") return this.leaf(expr);
    const row = this.known.get(expr) ?? this.applied(expr);
    this.known.set(expr, row);
    return row;
  }

  flagsOf(register: number): Row {
    const row = POOLS.word.take();
    for (let lane = this.first; lane < this.end; lane++)
      row[lane] = (this.wave.scalar(register + (lane >> 5)) << ~lane) >> 31;
    return row;
  }

  private leaf(expr: Exclude<Expr, Application>): Row {
    const { wave, first, end } = this;
    if (expr.kind === "maskBit") return this.flagsOf(expr.register);
    const row = POOLS[expr.type].take();
    if (expr.kind === "constant") return row.fill(expr.value);
    if (expr.kind === "scalar") return row.fill(wave.scalar(expr.register));
    const start = expr.kind === "laneId" ? 0 : wave.indexOf("vector", expr.register, 0);
    const sources = expr.kind === "vectorAt" ? this.rowOf(expr.lane) : undefined;
    for (let lane = first; lane < end; lane++)
      row[lane] =
        expr.kind === "laneId" ? lane : wave.words[start + (sources ? sources[lane] & (wave.size - 1) : lane)];
    return row;
  }

  private applied({ primitive, args, type, uniform }: Application): Row {
    const { first, end } = this;
    if (primitive === PRIMITIVES.rarely && !this.rowOf(args[0]).subarray(first, end).includes(-1))
      return this.rowOf(args[2]);
    const rows = args.map((arg) => this.rowOf(arg));
    const row = POOLS[type].take();
    applyToLanes(primitive.lane, rows, row, first, uniform ? first + 1 : end);
    return uniform ? row.fill(row[first]) : row;
  }
}

/** A write's values, and a flag for each lane that takes one. */
interface Evaluated {
  readonly values: Row;
  readonly when: Row | undefined;
  readonly active: Row | undefined;
}

const takes = ({ when, active }: Evaluated, lane: number): boolean => when?.[lane] !== 0 && active?.[lane] !== 0;

function storeRow(
  wave: Wave,
  { register, bits = -1 }: VectorWrite,
  result: Evaluated,
  first: number,
  end: number,
): void {
  const { words } = wave;
  const start = wave.indexOf("vector", register, 0);
  for (let lane = first; lane < end; lane++)
    if (takes(result, lane)) words[start + lane] = (words[start + lane] & ~bits) | (result.values[lane] & bits);
}

function storeMask(wave: Wave, { register }: MaskWrite, result: Evaluated, first: number, end: number): void {
  const mask = [0, 0];
  for (let lane = first; lane < end; lane++)
    if (takes(result, lane) && result.values[lane] !== 0) mask[lane >> 5] |= 1 << lane;
  wave.setScalar(register, mask[0]);
  if (wave.size === 64) wave.setScalar(register + 1, mask[1]);
}

/** Makes the writes in the lanes from `first` up to `end`. */
export function evaluateWrites(wave: Wave, writes: readonly Write[], first: number, end: number): void {
  POOLS.word.used = POOLS.double.used = 0;
  const hasLanes = writes.some(({ kind }) => kind !== "scalar");
  const evaluator = new RowEvaluator(wave, first, hasLanes ? end : first + 1);
  const active = hasLanes ? evaluator.flagsOf(EXEC) : undefined;
  const results = writes.map((write) => ({
    values: evaluator.rowOf(write.value),
    when: write.kind !== "mask" && write.when ? evaluator.rowOf(write.when) : undefined,
    active: write.kind === "scalar" || write.ignoresExec ? undefined : active,
  }));
  writes.forEach((write, index) => {
    const result = results[index];
    if (write.kind === "vector") storeRow(wave, write, result, first, end);
    else if (write.kind === "mask") storeMask(wave, write, result, first, end);
    else if (takes(result, first)) wave.setScalar(write.register, result.values[first]);
  });
}
