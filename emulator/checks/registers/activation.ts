import type { CodeSymbol } from "../../../isa/code-object/types.js";
import { EXEC } from "../../../isa/registers.js";
import { isInternal } from "../../../isa/rules/call-abi.js";
import { type Duty, dutyUnder, MOST_RESULT_VGPRS, returningConventions } from "../../../isa/rules/conventions.js";
import type { Lanes } from "../../state/lanes.js";
import type { Wave } from "../../state/wave.js";
import type { Callable } from "../../wasm/module.js";
import type { View } from "../view.js";
import type { WatchedRegister } from "./register-checksum.js";

// What the `callee-saved` rule keeps of a running function: the values that its registers had at the call.

/** Stands for the 0 in a saved register that nothing has set, so that a write of 0 shows as a change. */
const BLANK = 0x5eed5eed;
const zeroOrBlank = (wave: Wave, { file, register, isSaved }: WatchedRegister, lane: number): number =>
  isSaved && wave.unsetBits(file, register, lane) === -1 ? BLANK : 0;

/** Covers the first `registers` of a function's written registers. */
interface Checksum {
  readonly compute: Callable;
  readonly registers: number;
}

/** What a function's own code has been seen to write. Its callees answer for theirs, unless they are local. */
export interface Callee {
  readonly written: WatchedRegister[];
  /** One for each convention that it may follow. Registers are watched by the first. */
  readonly duties: readonly Duty[];
  /** LLVM lets a local function skip its saves, since it has told every caller what the function changes. */
  readonly isKnownToCallers: boolean;
  /** See `Declaration`. */
  readonly takesAllLanes: boolean;
  cleanReturns: number;
  checksum: Checksum | undefined;
}

export function newCallee(symbol: CodeSymbol | undefined, { code, target }: View): Callee {
  const signatures = symbol?.declaration
    ? [symbol.declaration]
    : returningConventions(code.abi).map((convention) => ({ convention, resultVgprs: MOST_RESULT_VGPRS }));
  return {
    written: [],
    duties: signatures.map((signature) => dutyUnder(signature, target)),
    isKnownToCallers: isInternal(symbol),
    takesAllLanes: symbol?.declaration?.takesAllLanes ?? false,
    cleanReturns: 0,
    checksum: undefined,
  };
}

/** A function that is running. A tail call adds one at the same depth. */
export interface Activation {
  callee: Callee;
  depth: number;
  /** The lanes that were off when it began. */
  inactive: Lanes;
  checksum: Checksum | undefined;
  sum: number;
  /** How many of `callee.written` it answers for, and the words of those that no checksum covers: one, a row, or the inactive lanes of a row. */
  registers: number;
  saved: Int32Array;
  savedLength: number;
}

/** The lanes of a register that a function must keep, in one word of a lane mask. */
function owedLanes({ file, isSaved }: WatchedRegister, { inactive }: Activation, word: number): number {
  if (file === "scalar") return 1 - word;
  if (isSaved) return -1;
  return word === 0 ? inactive.low : inactive.high;
}

export const checksumOf = (wave: Wave, { checksum, inactive }: Activation): number =>
  checksum?.compute(wave.base, inactive.low, inactive.high) ?? 0;
const lowestBit = (bits: number): number => 31 - Math.clz32(bits & -bits);
export const inactiveLanes = (wave: Wave): Lanes => ({
  low: ~wave.scalar(EXEC),
  high: wave.size === 64 ? ~wave.scalar(EXEC + 1) : 0,
});

export function save(wave: Wave, activation: Activation, written: WatchedRegister): void {
  if (activation.savedLength + wave.size > activation.saved.length) {
    const larger = new Int32Array(2 * activation.saved.length);
    larger.set(activation.saved);
    activation.saved = larger;
  }
  const { words } = wave;
  const { saved } = activation;
  const start = wave.indexOf(written.file, written.register, 0);
  let next = activation.savedLength;
  for (let word = 0; word < wave.size >> 5; word++) {
    for (let lanes = owedLanes(written, activation, word); lanes !== 0; lanes ^= lanes & -lanes) {
      const lane = 32 * word + lowestBit(lanes);
      saved[next++] = words[start + lane] || zeroOrBlank(wave, written, lane);
    }
  }
  activation.savedLength = next;
  activation.registers++;
}

interface Change {
  readonly written: WatchedRegister;
  /** The old value of each lane that differs. */
  readonly atCall: Map<number, number>;
}

/** Of the registers that were saved one by one. */
export function changesSince(wave: Wave, activation: Activation, { findings }: View): Change[] {
  const { words } = wave;
  const { saved, callee } = activation;
  const changes: Change[] = [];
  let next = 0;
  for (let index = activation.checksum?.registers ?? 0; index < activation.registers; index++) {
    const written = callee.written[index];
    const start = wave.indexOf(written.file, written.register, 0);
    let changed: Map<number, number> | undefined;
    for (let word = 0; word < wave.size >> 5; word++) {
      for (let lanes = owedLanes(written, activation, word); lanes !== 0; lanes ^= lanes & -lanes, next++) {
        const lane = 32 * word + lowestBit(lanes);
        const value = words[start + lane] || zeroOrBlank(wave, written, lane);
        if (value === saved[next]) continue;
        // A reload from a faulty address gives a 0 that counts as set.
        if (value === 0 && saved[next] === BLANK && findings.hasCause(wave)) continue;
        changed = (changed ?? new Map()).set(lane, saved[next]);
      }
    }
    if (changed) changes.push({ written, atCall: changed });
  }
  return changes;
}
