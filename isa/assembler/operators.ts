import type { Target } from "../targets.js";

/** Gives undefined where the result has no value, as on division by zero. */
type Calculation = (left: bigint, right: bigint) => bigint | undefined;

/** As in GNU as, a comparison that holds is -1. */
const truth = (holds: boolean): bigint => (holds ? -1n : 0n);
const SHIFT_MASK = 63n;

/** From the loosest binding to the tightest. Unlike in C, `|` and `&` bind tighter than `+`, and shifts as `*` does. */
const LEVELS: readonly Readonly<Record<string, Calculation>>[] = [
  { "||": (a, b) => BigInt(a !== 0n || b !== 0n) },
  { "&&": (a, b) => BigInt(a !== 0n && b !== 0n) },
  {
    "==": (a, b) => truth(a === b),
    "!=": (a, b) => truth(a !== b),
    "<>": (a, b) => truth(a !== b),
    "<": (a, b) => truth(a < b),
    "<=": (a, b) => truth(a <= b),
    ">": (a, b) => truth(a > b),
    ">=": (a, b) => truth(a >= b),
  },
  { "+": (a, b) => a + b, "-": (a, b) => a - b },
  { "|": (a, b) => a | b, "&": (a, b) => a & b, "^": (a, b) => a ^ b, "!": (a, b) => a | ~b },
  {
    "*": (a, b) => a * b,
    "/": (a, b) => (b === 0n ? undefined : a / b),
    "%": (a, b) => (b === 0n ? undefined : a % b),
    "<<": (a, b) => a << (b & SHIFT_MASK),
    ">>": (a, b) => BigInt.asUintN(64, a) >> (b & SHIFT_MASK),
  },
];

export interface BinaryOperator {
  readonly text: string;
  readonly precedence: number;
  readonly apply: Calculation;
}

export const BINARY_OPERATORS: ReadonlyMap<string, BinaryOperator> = new Map(
  LEVELS.flatMap((level, precedence) =>
    Object.entries(level).map(([text, apply]) => [text, { text, precedence, apply }] as const),
  ),
);

/** A unary operator, or one of the functions with which LLVM counts resources. */
export interface Callee {
  readonly text: string;
  /** Absent if any number will do. */
  readonly arity?: number;
  readonly apply: (args: readonly bigint[], target: Target) => bigint | undefined;
}

const byText = (callees: readonly Callee[]): ReadonlyMap<string, Callee> =>
  new Map(callees.map((callee) => [callee.text, callee]));

export const UNARY_OPERATORS = byText([
  { text: "-", apply: ([a]) => -a },
  { text: "+", apply: ([a]) => a },
  { text: "~", apply: ([a]) => ~a },
  { text: "!", apply: ([a]) => BigInt(a === 0n) },
]);

const larger = (a: bigint, b: bigint): bigint => (a > b ? a : b);
const smaller = (a: bigint, b: bigint): bigint => (a < b ? a : b);
const alignTo = (value: bigint, unit: bigint): bigint => ((value + unit - 1n) / unit) * unit;

export const FUNCTIONS = byText([
  { text: "max", apply: (args) => args.reduce(larger) },
  { text: "min", apply: (args) => args.reduce(smaller) },
  { text: "or", apply: (args) => args.reduce((a, b) => a | b) },
  { text: "alignto", arity: 2, apply: ([value, unit]) => (unit > 0n ? alignTo(value, unit) : undefined) },
  {
    text: "totalnumvgprs",
    arity: 2,
    apply: ([agprs, vgprs], target) =>
      target.accumulators === "unified" && agprs !== 0n ? alignTo(vgprs, 4n) + agprs : larger(agprs, vgprs),
  },
  {
    text: "extrasgprs",
    arity: 3,
    apply: ([vcc, flatScratch, xnack], target) =>
      BigInt(extraSgprs(target, vcc !== 0n, flatScratch !== 0n, xnack !== 0n)),
  },
  { text: "occupancy", arity: 7, apply: occupancy },
]);

/** The SGPRs that gfx9 stacks above the numbered ones: VCC, then XNACK_MASK, then FLAT_SCRATCH. */
export function extraSgprs(target: Target, vcc: boolean, flatScratch: boolean, xnack: boolean): number {
  if (target.allocatesSgprs) {
    if (flatScratch || target.scratch === "architected") return 6;
    if (xnack) return 4;
  }
  return vcc ? 2 : 0;
}

/** The number of gfx10 in LLVM's list of generations. From there on, SGPRs do not limit occupancy. */
const LLVM_GENERATION_GFX10 = 9n;
/** gfx9 runs 10 waves, less one for each of these SGPR counts that is exceeded. */
const SGPR_STEPS = [80n, 88n, 100n];

function occupancy(args: readonly bigint[]): bigint | undefined {
  const [maxWaves, granule, vgprFile, generation, initial, sgprs, vgprs] = args;
  if (granule <= 0n) return undefined;
  const limits = [initial];
  if (sgprs > 0n) {
    const lost = SGPR_STEPS.filter((step) => sgprs > step).length;
    limits.push(generation >= LLVM_GENERATION_GFX10 ? maxWaves : BigInt(10 - lost));
  }
  if (vgprs > 0n) limits.push(maxWaves, larger(vgprFile / alignTo(vgprs, granule), 1n));
  return limits.reduce(smaller);
}
