import { evaluate } from "../../../../isa/semantics/evaluate.js";
import { type Expr, OPS, vector } from "../../../../isa/semantics/expr.js";
import { onlyLaneOf } from "../../../../isa/semantics/footprint.js";
import type { MaskWrite, ScalarWrite, VectorWrite, Write } from "../../../../isa/semantics/operation.js";
import { type Lanes, listLanes, NO_LANES, oneLane, unite } from "../../../state/lanes.js";
import type { Future } from "./future.js";
import { FreshSymbols, isKnown, Row, UNKNOWN } from "./row.js";

/** A mask with more independent unknown flags than this is not tried every way, but is unknown as a whole. */
const MOST_OPEN_FLAGS = 3;

/** What makes an expression differ from lane to lane. */
interface LaneInputs {
  readonly vectors: Set<number>;
  readonly masks: Set<number>;
  usesLaneId: boolean;
}

function laneInputsOf(root: Expr): LaneInputs {
  const inputs: LaneInputs = { vectors: new Set(), masks: new Set(), usesLaneId: false };
  const nodes = new Set([root]);
  for (const node of nodes) {
    if (node.uniform) continue;
    if (node.kind === "vector") inputs.vectors.add(node.register);
    else if (node.kind === "maskBit") inputs.masks.add(node.register);
    else if (node.kind === "apply") for (const arg of node.args) nodes.add(arg);
    else inputs.usesLaneId = true;
  }
  return inputs;
}

/** Gives a word for each of the lanes. Those with the same inputs share the work, and a symbol. */
function evaluateLanes(future: Future, value: Expr, lanes: readonly number[]): number[] {
  const { vectors, masks, usesLaneId } = laneInputsOf(value);
  const rows = [...vectors].map((register) => future.vectorRow(register).words);
  const flagOf = (register: number, lane: number): number => {
    const word = future.scalarWord(register + (lane >> 5));
    return isKnown(word) ? (word >>> lane) & 1 : UNKNOWN + lane;
  };
  for (const register of masks)
    rows.push(Array.from({ length: future.wave.size }, (_, lane) => flagOf(register, lane)));

  const symbols = new FreshSymbols();
  const words: number[] = [];
  for (const [index, lane] of lanes.entries()) {
    const isLikeLast = index > 0 && !usesLaneId && rows.every((row) => row[lane] === row[lanes[index - 1]]);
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

/** The value of a write, with whatever it keeps of the old one. */
function wholeValueOf(write: VectorWrite): Expr {
  const old = vector(write.register);
  const value = write.bits === undefined ? write.value : OPS.select(write.bits, write.value, old);
  return write.when && onlyLaneOf(write) === undefined ? OPS.select(write.when, value, old) : value;
}

function rowAfter(future: Future, write: VectorWrite, lanes: readonly number[]): Row {
  const words = future.vectorRow(write.register).words.slice();
  for (const [index, word] of evaluateLanes(future, wholeValueOf(write), lanes).entries()) words[lanes[index]] = word;
  return new Row(words);
}

/** Every mask that a write may give, unless there are too many. */
function masksAfter(future: Future, { value }: MaskWrite, lanes: readonly number[]): Lanes[] | undefined {
  const lanesByFlag = new Map<number, Lanes>();
  for (const [index, flag] of evaluateLanes(future, value, lanes).entries())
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
  for (const [first, ...others] of writes.map((write) => outcomesOf(future, write, active))) {
    for (const one of futures.slice()) {
      for (const change of others) {
        const fork = one.fork();
        change(fork);
        futures.push(fork);
      }
      first(one);
    }
  }
  return futures;
}
