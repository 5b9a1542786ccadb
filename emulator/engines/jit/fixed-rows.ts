import { apply, constant, type Expr, laneId, OPS } from "../../../isa/semantics/expr.js";
import type { Primitive } from "../../../isa/semantics/primitives.js";
import type { WaveSize } from "../../../isa/targets.js";

// A value that depends on nothing but the lane, as the source lanes and masks of DPP do, is computed at translation.

const valuesOfRows = new WeakMap<Expr, readonly number[]>();

/** Each lane's value, if the expression is a fixed row. */
export const fixedValuesOf = (expr: Expr): readonly number[] | undefined => valuesOfRows.get(expr);

function valueInLane(expr: Expr, lane: number): number {
  if (expr.kind === "constant") return expr.value;
  return expr === laneId ? lane : (valuesOfRows.get(expr)?.[lane] ?? 0);
}

const isFixed = (expr: Expr): boolean =>
  expr.kind === "constant" || expr === laneId || (expr.kind === "apply" && expr.args.length === 0);

/** The result of a primitive as a constant or a fixed row, if its arguments are all such. A row has no arguments. */
export function foldFixed(primitive: Primitive, args: readonly Expr[], waveSize: WaveSize): Expr | undefined {
  if (primitive.result !== "word" || !args.every(isFixed) || args.every(({ uniform }) => uniform)) return undefined;
  const values = Array.from(
    { length: waveSize },
    (_, lane) => primitive.lane(...args.map((arg) => valueInLane(arg, lane))) | 0,
  );
  if (values.every((value) => value === values[0])) return constant(values[0]);
  const row: Expr = { kind: "apply", type: "word", uniform: false, primitive: FIXED_ROW, args: [] };
  valuesOfRows.set(row, values);
  return row;
}

/** A shift by a fixed row of two amounts, as a choice between two shifts of all lanes. */
export function splitShift(primitive: Primitive, args: readonly Expr[]): Expr | undefined {
  const amounts = primitive.unset === "shift" ? valuesOfRows.get(args[1]) : undefined;
  if (!amounts) return undefined;
  const [value, amount] = args;
  const [first, second, third] = new Set(amounts);
  if (third !== undefined) return undefined;
  const shifted = (by: number): Expr => apply(primitive, [value, constant(by)]);
  return OPS.select(OPS.eq(amount, first), shifted(first), shifted(second));
}

const FIXED_ROW: Primitive = { name: "fixedRow", result: "word", unset: "any", lane: () => 0 };

/** A permutation as, for each chunk, where to load four neighbouring lanes and how to shuffle their bytes. */
export interface Windows {
  readonly starts: readonly number[];
  readonly shuffles: readonly number[];
  /** The words that each chunk picks, if all pick the same. */
  readonly pattern: [number, number, number, number] | undefined;
}

/** Absent if some chunk reads lanes that lie further apart. */
export function windowsOf(sources: readonly number[]): Windows | undefined {
  const lanes = sources.map((lane) => lane & (sources.length - 1));
  const firsts = lanes.map((_, lane) => Math.min(...lanes.slice(lane & ~3, (lane & ~3) + 4)));
  if (lanes.some((source, lane) => source - firsts[lane] > 3)) return undefined;
  const bytesOfWord = (word: number): number => 0x03020100 + 0x04040404 * word;
  const words = lanes.map((source, lane) => source - firsts[lane]);
  return {
    starts: firsts.map((first) => 4 * first),
    shuffles: words.map(bytesOfWord),
    pattern: words.every((word, lane) => word === words[lane & 3])
      ? [words[0], words[1], words[2], words[3]]
      : undefined,
  };
}
