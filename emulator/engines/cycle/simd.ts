import type { StallCause } from "../../profile/causes.js";
import type { InstructionTiming } from "./instruction-timing.js";
import type { Parameters } from "./parameters.js";
import { PIPE_COUNT, Pipe } from "./pipes.js";
import type { WaveClock } from "./wave-clock.js";

/** Shares its issue ports and its vector ALU between waves. Of those that can issue soonest, the oldest goes first. */
export class Simd<Wave extends { readonly clock: WaveClock }> {
  /** Oldest first. */
  readonly waves: Wave[] = [];
  /** When the wave that `pick` gave can issue. */
  pickedAt = 0;
  // Plain arrays keep cycles small integers, which V8 passes around without allocating.
  private readonly portFree: number[] = new Array(PIPE_COUNT).fill(0);
  /** When the latest vector instructions leave the queue before the ALU, as a ring. */
  private readonly queue: number[];
  private queueHead = 0;
  private aluFree = 0;
  private aluCause: StallCause = "alu-busy";
  private transcendentalFree = 0;
  private matrixFree = 0;

  constructor({ aluQueue }: Parameters) {
    this.queue = new Array(aluQueue).fill(0);
  }

  pick(): Wave | undefined {
    let picked: Wave | undefined;
    let pickedAt = 0;
    for (let index = 0; index < this.waves.length; index++) {
      const wave = this.waves[index];
      const { readyAt, pipe, isBlocked } = wave.clock;
      const cycle = Math.max(readyAt, this.portFree[pipe]);
      if (isBlocked || (picked && cycle >= pickedAt)) continue;
      picked = wave;
      pickedAt = cycle;
    }
    this.pickedAt = pickedAt;
    return picked;
  }

  /** Gives the port to the wave that was picked. Its clock then stands at the cycle of issue. */
  grant(clock: WaveClock, timing: InstructionTiming): void {
    const { pipe } = timing;
    const cycle = this.pickedAt;
    if (cycle > clock.readyAt) clock.stallUntil(cycle, this.causeOfDelay(pipe));
    if (pipe >= Pipe.vector) {
      clock.interlocks.issued(timing, this.execute(timing, cycle, clock.interlocks.pass(timing.sourceGates, cycle)));
      return;
    }
    if (pipe !== Pipe.none) this.portFree[pipe] = cycle + timing.portCycles;
    clock.interlocks.issued(timing, cycle);
  }

  private causeOfDelay(pipe: Pipe): StallCause {
    if (pipe < Pipe.vector) return "arbitration";
    if (this.portFree[pipe] === this.portFree[Pipe.vector]) return this.aluCause;
    return pipe === Pipe.matrix ? "matrix-busy" : "transcendental-busy";
  }

  /** The ALU works in order, so an instruction that waits in the queue for a source holds up every wave. */
  private execute(timing: InstructionTiming, cycle: number, sourcesReady: number): number {
    const { queue, portFree } = this;
    const start = Math.max(sourcesReady, this.aluFree);
    this.aluFree = start + timing.aluCycles;
    this.aluCause = timing.pipe === Pipe.matrix ? "matrix-busy" : "alu-busy";
    if (timing.pipe === Pipe.transcendental) this.transcendentalFree = cycle + timing.sideCycles;
    else if (timing.pipe === Pipe.matrix) this.matrixFree = cycle + timing.sideCycles;

    let roomAt = this.aluFree;
    if (queue.length > 0) {
      queue[this.queueHead] = start;
      if (++this.queueHead === queue.length) this.queueHead = 0;
      roomAt = queue[this.queueHead];
    }
    const free = Math.max(cycle + timing.portCycles, roomAt);
    portFree[Pipe.vector] = free;
    portFree[Pipe.transcendental] = Math.max(free, this.transcendentalFree);
    portFree[Pipe.matrix] = Math.max(free, this.matrixFree);
    return start;
  }
}
