import { EXEC } from "../../registers.js";
import { type Expr, OPS, type Pair, scalar } from "../expr.js";
import { not64, pair } from "../int64.js";
import { not } from "../logic.js";
import { scalarWrites, wordsOf } from "../operands.js";
import { scalarPair } from "../sources.js";
import { type Definition, isNonZero, type Outcome, salu, tested } from "./meaning.js";

const { and, or, xor } = OPS;

interface Gate {
  readonly names: readonly string[];
  readonly apply: (a: Expr, b: Expr) => Expr;
}

const AND_NOT_SECOND: Gate = { names: ["and_not1", "andn2"], apply: (a, b) => and(a, not(b)) };
const AND_NOT_FIRST: Gate = { names: ["and_not0", "andn1"], apply: (a, b) => and(not(a), b) };
const OR_NOT_FIRST: Gate = { names: ["or_not0", "orn1"], apply: (a, b) => or(not(a), b) };

const GATES: readonly Gate[] = [
  { names: ["and"], apply: and },
  { names: ["or"], apply: or },
  { names: ["xor"], apply: xor },
  { names: ["nand"], apply: (a, b) => not(and(a, b)) },
  { names: ["nor"], apply: (a, b) => not(or(a, b)) },
  { names: ["xnor"], apply: (a, b) => not(xor(a, b)) },
  { names: ["or_not1", "orn2"], apply: (a, b) => or(a, not(b)) },
  AND_NOT_SECOND,
];

const named = (gate: Gate, suffix: string): string[] => gate.names.map((name) => `s_${name}_${suffix}`);
const apply64 = ({ apply }: Gate, a: Pair, b: Pair): Pair => pair(apply(a.low, b.low), apply(a.high, b.high));

/** Instructions that combine their source with EXEC, and give the destination EXEC's old or its new value. */
function onExec(gate: Gate, kind: "saveexec" | "wrexec"): Definition[] {
  const update = (before: Expr | Pair, after: Expr | Pair): Outcome => ({
    dst: kind === "saveexec" ? before : after,
    scc: isNonZero(after),
    writes: scalarWrites(EXEC, wordsOf(after)),
  });
  return [
    salu(named(gate, `${kind}_b32`), ({ a }) => update(scalar(EXEC), gate.apply(a, scalar(EXEC)))),
    salu(named(gate, `${kind}_b64`), ({ a64 }) => update(scalarPair(EXEC), apply64(gate, a64, scalarPair(EXEC)))),
  ];
}

export const LOGIC: readonly Definition[] = [
  salu("s_not_b32", ({ a }) => tested(not(a))),
  salu("s_not_b64", ({ a64 }) => tested(not64(a64))),
  ...GATES.map((gate) => salu(named(gate, "b32"), ({ a, b }) => tested(gate.apply(a, b)))),
  ...GATES.map((gate) => salu(named(gate, "b64"), ({ a64, b64 }) => tested(apply64(gate, a64, b64)))),
  ...[...GATES, AND_NOT_FIRST, OR_NOT_FIRST].flatMap((gate) => onExec(gate, "saveexec")),
  ...[AND_NOT_FIRST, AND_NOT_SECOND].flatMap((gate) => onExec(gate, "wrexec")),
];
