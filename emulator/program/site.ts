import { type CounterEvent, eventsOf, type Wait, waitOf } from "../../isa/counters/index.js";
import type { Instruction } from "../../isa/instruction.js";
import { type RegisterRange, SCALAR_REGISTER_COUNT, VECTOR_REGISTER_COUNT } from "../../isa/registers.js";
import { CLOCK, type Operation } from "../../isa/semantics/operation.js";
import type { Target, WaveSize } from "../../isa/targets.js";
import type { Check } from "../checks/check.js";
import type { Wave } from "../state/wave.js";
import { type Use, wordsOf } from "./footprint.js";
import { type Steps, stepsOf } from "./steps.js";

/** Bits of a scalar register that were taken as constant when an instruction was lowered. */
export interface Assumption {
  readonly register: number;
  readonly mask: number;
  readonly value: number;
}

const isNamed = ({ file, register }: Use): boolean =>
  register < (file === "scalar" ? SCALAR_REGISTER_COUNT : VECTOR_REGISTER_COUNT);

function usesOfRange({ file, register, count }: RegisterRange): Use[] {
  return Array.from({ length: count }, (_, index) => ({ file, register: register + index, bits: -1, lanes: "any" }));
}

/** An instruction at an address, ready to run. There is one for each set of assumptions that it has run under. */
export class Site {
  /** The address of the next instruction. */
  readonly next: number;
  readonly steps: Steps;
  /** The registers of the program that it reads and writes. EXEC as the mask of active lanes is not a read. */
  readonly reads: readonly Use[];
  readonly writes: readonly Use[];
  readonly readsClock: boolean;
  readonly events: readonly CounterEvent[];
  readonly wait: Wait | undefined;
  /** The checks that want to see it each time, so that the JIT leaves it to the interpreter. */
  watchers: readonly Check[] = [];
  /** How often the interpreter has run it, and how often it then branched. */
  runs = 0;
  branchesTaken = 0;
  /** Whether it has run with some lanes off. */
  sawPartialExec = false;
  /** Runs a matrix product. */
  multiply: ((wave: Wave) => void) | undefined;

  constructor(
    /** Small and unique in its program. */
    readonly id: number,
    readonly address: number,
    readonly instruction: Instruction,
    readonly operation: Operation,
    readonly assumptions: readonly Assumption[],
    target: Target,
    waveSize: WaveSize,
  ) {
    this.next = address + instruction.size;
    this.steps = stepsOf(operation, waveSize);
    this.events = eventsOf(instruction, target);
    this.wait = waitOf(instruction, target);

    const { accesses, result } = this.steps;
    const { matrix } = operation;
    const reads: Use[] = [
      ...accesses.flatMap(({ staging, update }) => [...staging.reads, ...(update?.reads ?? [])]),
      ...result.reads,
      ...assumptions.map(({ register, mask }): Use => ({ file: "scalar", register, bits: mask, lanes: "any" })),
      ...(matrix?.reads.flatMap(usesOfRange) ?? []),
    ];
    const writes = [...result.written, ...(matrix ? usesOfRange(matrix.result) : [])];
    this.readsClock = reads.some(({ file, register }) => file === "scalar" && register >> 1 === CLOCK >> 1);
    this.reads = reads.filter(isNamed).flatMap((use) => wordsOf(use, waveSize));
    this.writes = writes.filter(isNamed).flatMap((use) => wordsOf(use, waveSize));
  }

  suits(wave: Wave): boolean {
    for (const { register, mask, value } of this.assumptions)
      if ((wave.scalar(register) & mask) !== value) return false;
    return true;
  }
}
