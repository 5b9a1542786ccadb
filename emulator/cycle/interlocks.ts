import { SCALAR_REGISTER_COUNT, VECTOR_REGISTER_COUNT } from "../../isa/registers.js";
import { type InstructionTiming, Pipe } from "./instruction-timing.js";
import type { Parameters } from "./parameters.js";

/** The dependencies that `s_delay_alu` can name start at these numbers. */
const Dependency = { vector: 1, transcendental: 5, accumulator: 8, scalar: 9 } as const;
const HISTORY = 4;
const LONG_AGO = -1_000_000;

/** The fields of `s_wait_alu`. Each waits if it is zero. */
const VECTOR_RESULTS = 0xf000;
const VECTOR_SCALAR_RESULTS = 0x0e00;
const VCC_RESULTS = 0x0002;
const SCALAR_RESULTS = 0x0001;

function latest(cycles: readonly number[], registers: readonly number[]): number {
  let cycle = 0;
  for (const register of registers) if (cycles[register] > cycle) cycle = cycles[register];
  return cycle;
}

const zeros = (length: number): number[] => new Array(length).fill(0);

/** When one wave's ALU results are ready, and so when its next instruction may issue. Memory is left to the counters. */
export class Interlocks {
  /** By register. */
  private readonly vectorReady = zeros(VECTOR_REGISTER_COUNT);
  private readonly vectorHeld = zeros(VECTOR_REGISTER_COUNT);
  private readonly scalarReady = zeros(SCALAR_REGISTER_COUNT);
  /** Rings of the latest results, for `s_delay_alu`. */
  private readonly vectorResults = zeros(HISTORY);
  private readonly transcendentalResults = zeros(HISTORY);
  private vectorCount = 0;
  private transcendentalCount = 0;
  /** The hardware counts these events for the whole wave, whichever register they concern. */
  private scalarWriteAt = LONG_AGO;
  private vectorWritesDone = 0;
  private maskWritesDone = 0;
  private scalarSourcesRead = 0;
  private memorySent = 0;
  /** The two halves of the last `s_delay_alu`, and how many instructions come before the second applies. */
  private firstHint = 0;
  private secondHint = 0;
  private untilSecondHint = 0;

  constructor(private readonly parameters: Parameters) {}

  /** The first cycle at which the wave's next instruction may issue. */
  earliest(timing: InstructionTiming): number {
    if (timing.aluWait !== undefined) return this.afterAluWait(timing.aluWait);
    if (timing.issueCycles === 0) return 0;
    const second = this.untilSecondHint === 0 ? this.afterHint(this.secondHint) : 0;
    return Math.max(this.afterHint(this.firstHint), second, this.afterOperands(timing));
  }

  /** When a vector instruction can start to execute. */
  sourcesReady({ vectorReads }: InstructionTiming): number {
    return latest(this.vectorReady, vectorReads);
  }

  /** `start` is when it starts to execute, which a queue can put after its issue. */
  issued(timing: InstructionTiming, start: number): void {
    this.followHints(timing);
    if (timing.pipe >= Pipe.vector) this.issuedVector(timing, start);
    else if (timing.pipe === Pipe.scalar && timing.scalarWrites.length > 0) this.scalarWriteAt = start;
    else if (timing.pipe === Pipe.vectorMemory || timing.pipe === Pipe.lds) this.issuedMemory(timing, start);
  }

  private afterOperands(timing: InstructionTiming): number {
    const { parameters } = this;
    const { pipe, scalars } = timing;
    if (pipe === Pipe.none) return this.memorySent;
    const afterScalar = scalars.length > 0 ? this.scalarWriteAt + parameters.scalarToVector : 0;
    if (pipe >= Pipe.vector) {
      const sources = parameters.aluQueue === 0 ? this.sourcesReady(timing) : 0;
      return Math.max(afterScalar, sources, latest(this.vectorHeld, timing.vectorWrites));
    }
    const afterVector = latest(this.scalarReady, scalars);
    switch (pipe) {
      case Pipe.scalar:
        return Math.max(afterVector, timing.scalarWrites.length > 0 ? this.scalarSourcesRead : 0);
      case Pipe.branch:
        return scalars.length > 0 ? Math.max(afterVector, this.scalarWriteAt + parameters.scalarToBranch) : 0;
      case Pipe.scalarMemory:
        return Math.max(afterVector, afterScalar);
      default:
        return Math.max(afterVector, afterScalar, this.vectorWritesDone, this.sourcesReady(timing));
    }
  }

  private afterAluWait(fields: number): number {
    const awaitsMasks = (fields & VECTOR_SCALAR_RESULTS) === 0 || (fields & VCC_RESULTS) === 0;
    return Math.max(
      (fields & VECTOR_RESULTS) === 0 ? this.vectorWritesDone : 0,
      awaitsMasks ? this.maskWritesDone : 0,
      (fields & SCALAR_RESULTS) === 0 ? this.scalarWriteAt + this.parameters.scalarToVector : 0,
    );
  }

  private afterHint(hint: number): number {
    if (hint === 0 || hint === Dependency.accumulator) return 0;
    if (hint >= Dependency.scalar) return this.scalarWriteAt + 2 + hint - Dependency.scalar;
    if (hint >= Dependency.transcendental) {
      const back = hint - Dependency.transcendental + 1;
      return this.transcendentalResults[(this.transcendentalCount - back) & (HISTORY - 1)];
    }
    return this.vectorResults[(this.vectorCount - hint) & (HISTORY - 1)];
  }

  private followHints({ delayHint, issueCycles }: InstructionTiming): void {
    if (delayHint !== undefined) {
      this.firstHint = delayHint & 0xf;
      this.untilSecondHint = (delayHint >> 4) & 0x7;
      this.secondHint = (delayHint >> 7) & 0xf;
    } else if (issueCycles > 0) {
      this.firstHint = 0;
      if (this.untilSecondHint === 0) this.secondHint = 0;
      else this.untilSecondHint--;
    }
  }

  private issuedMemory({ pipe, vectorReads, vectorWrites }: InstructionTiming, start: number): void {
    const { loadToControl, storeToControl, memorySourceHold } = this.parameters;
    const isVectorStore = pipe === Pipe.vectorMemory && vectorWrites.length === 0;
    this.memorySent = start + (isVectorStore ? storeToControl : loadToControl);
    if (pipe === Pipe.vectorMemory)
      for (const register of vectorReads) this.vectorHeld[register] = start + memorySourceHold;
  }

  private issuedVector(timing: InstructionTiming, start: number): void {
    const { parameters } = this;
    const ready = start + timing.latency;
    if (timing.pipe === Pipe.transcendental)
      this.transcendentalResults[this.transcendentalCount++ & (HISTORY - 1)] = ready;
    else this.vectorResults[this.vectorCount++ & (HISTORY - 1)] = ready;
    for (const register of timing.vectorWrites) this.vectorReady[register] = ready;
    if (timing.vectorWrites.length > 0) this.vectorWritesDone = start + parameters.vectorToMemory;
    if (timing.scalars.length > 0) this.scalarSourcesRead = start + parameters.scalarSourceHold;
    for (const register of timing.scalarWrites) {
      this.maskWritesDone = start + parameters.vectorToScalar;
      this.scalarReady[register] = this.maskWritesDone;
    }
  }
}
