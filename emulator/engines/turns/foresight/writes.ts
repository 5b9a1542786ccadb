import { evaluate } from "../../../../isa/semantics/evaluate.js";
import { type Expr, OPS, vector } from "../../../../isa/semantics/expr.js";
import { onlyLaneOf } from "../../../../isa/semantics/footprint.js";
import type { MaskWrite, ScalarWrite, VectorWrite, Write } from "../../../../isa/semantics/operation.js";
import { type Lanes, listLanes, NO_LANES, oneLane, unite } from "../../../state/lanes.js";
import type { Future } from "./future.js";
import { FreshSymbols, isKnown, Row, UNKNOWN } from "./row.js";

/** A mask with more independent unknown flags than this is not tried every way, but is unknown as a whole. */
const MOST_OPEN_FLAGS = 3;

/** The value that a write gives a lane, and what makes it differ from lane to lane. */
interface Formula {
  readonly value: Expr;
  readonly vectors: number[];
  readonly masks: number[];
  usesLaneId: boolean;
}

const formulas = new WeakMap<Write, Formula>();

/** The value of a write, with whatever it keeps of the old one. */
function wholeValueOf(write: VectorWrite): Expr {
  const old = vector(write.register);
  const value = write.bits === undefined ? write.value : OPS.select(write.bits, write.value, old);
  return write.when && onlyLaneOf(write) === undefined ? OPS.select(write.when, value, old) : value;
}

function formulaOf(write: VectorWrite | MaskWrite): Formula {
  const known = formulas.get(write);
  if (known) return known;
  const value = write.kind === "vector" ? wholeValueOf(write) : write.value;
  const formula: Formula = { value, vectors: [], masks: [], usesLaneId: false };
  const nodes = new Set([value]);
  for (const node of nodes) {
    if (node.uniform) continue;
    if (node.kind === "vector") formula.vectors.push(node.register);
    else if (node.kind === "maskBit") formula.masks.push(node.register);
    else if (node.kind === "apply") for (const arg of node.args) nodes.add(arg);
    else formula.usesLaneId = true;
  }
  formulas.set(write, formula);
  return formula;
}

function flagsOf(future: Future, register: number, lanes: readonly number[]): number[] {
  const flags = new Array<number>(future.wave.size).fill(0);
  for (const lane of lanes) {
    const word = future.scalarWord(register + (lane >> 5));
    flags[lane] = isKnown(word) ? (word >>> lane) & 1 : UNKNOWN + lane;
  }
  return flags;
}

function areAlike(rows: readonly (readonly number[])[], lane: number, other: number): boolean {
  for (const row of rows) if (row[lane] !== row[other]) return false;
  return true;
}

/** Gives a word for each of the lanes. Those with the same inputs share the work, and a symbol. */
function evaluateLanes(future: Future, write: VectorWrite | MaskWrite, lanes: readonly number[]): number[] {
  const { value, vectors, masks, usesLaneId } = formulaOf(write);
  const rows = vectors.map((register) => future.vectorRow(register).words);
  for (const register of masks) rows.push(flagsOf(future, register, lanes));
  const symbols = new FreshSymbols();
  const words: number[] = [];
  for (let index = 0; index < lanes.length; index++) {
    const lane = lanes[index];
    const isLikeLast = index > 0 && !usesLaneId && areAlike(rows, lane, lanes[index - 1]);
    const word = isLikeLast ? words[index - 1] : evaluate(value, lane, future.wave.size, future);
    words.push(word ?? symbols.for(usesLaneId ? lane : rows.map((row) => row[lane]).join()));
  }
  return words;
}

function scalarAfter(future: Future, { register, value, when }: ScalarWrite): number {
  const flag = when ? evaluate(when, 0, future.wave.size, future) : -1;
  if (flag === 0) return future.scalarWord(register);
  return (flag && evaluate(value, 0, future.wave.size, future)) ?? UNKNOWN;
}

function rowAfter(future: Future, write: VectorWrite, lanes: readonly number[]): Row {
  const words = future.vectorRow(write.register).words.slice();
  const results = evaluateLanes(future, write, lanes);
  for (let index = 0; index < lanes.length; index++) words[lanes[index]] = results[index];
  return new Row(words);
}

/** Every mask that a write may give, unless there are too many. */
function masksAfter(future: Future, write: MaskWrite, lanes: readonly number[]): Lanes[] | undefined {
  const lanesByFlag = new Map<number, Lanes>();
  for (const [index, flag] of evaluateLanes(future, write, lanes).entries())
    if (flag !== 0) lanesByFlag.set(flag, unite(lanesByFlag.get(flag) ?? NO_LANES, oneLane(lanes[index])));
  let masks = [NO_LANES];
  for (const [flag, alike] of lanesByFlag) {
    const withThem = masks.map((mask) => unite(mask, alike));
    masks = isKnown(flag) ? withThem : [...masks, ...withThem];
    if (masks.length > 2 ** MOST_OPEN_FLAGS) return undefined;
  }
  return masks;
}

type Change = (future: Future) => void;

/** The ways in which one write may turn out. */
function outcomesOf(future: Future, write: Write, active: readonly number[]): Change[] {
  const { register } = write;
  if (write.kind === "scalar") {
    const word = scalarAfter(future, write);
    return [(next) => next.setScalar(register, word)];
  }
  const lanes = write.ignoresExec ? listLanes(future.wave.allLanes) : active;
  if (write.kind === "vector") {
    const onlyLane = onlyLaneOf(write);
    const row = rowAfter(future, write, onlyLane === undefined ? lanes : [onlyLane]);
    return [(next) => next.setVectorRow(register, row)];
  }
  return (masksAfter(future, write, lanes) ?? [{ low: UNKNOWN, high: UNKNOWN }]).map(({ low, high }) => (next) => {
    next.setScalar(register, low);
    if (next.wave.size === 64) next.setScalar(register + 1, high);
  });
}

/** Makes writes that take effect together. Gives the future itself, and a fork for each other way that a mask may be. */
export function applyWrites(future: Future, writes: readonly Write[], active: readonly number[]): Future[] {
  const futures = [future];
  for (const outcomes of writes.map((write) => outcomesOf(future, write, active))) {
    for (const one of futures.slice()) {
      for (const change of outcomes.slice(1)) {
        const fork = one.fork();
        change(fork);
        futures.push(fork);
      }
      outcomes[0](one);
    }
  }
  return futures;
}
