import { SCALAR_REGISTER_COUNT } from "../../../isa/registers.js";
import type { Site } from "../../code/site.js";
import type { Wave } from "../../state/wave.js";

export const LONGEST_SPIN_LOOP = 128;

/** `waiting`: the loop reads memory, so another wave can end it. `endless`: nothing can. */
export type Verdict = "progressing" | "waiting" | "endless";

const isBarrier = ({ operation }: Site): boolean => operation.control?.kind === "barrier";
const readsMemory = ({ steps }: Site): boolean => steps.accesses.some(({ kind }) => kind !== "store");
const readsBeyondLds = (site: Site): boolean => readsMemory(site) && site.steps.accesses[0].space !== "lds";

/** Follows one wave twice round its loop, to see whether the second trip leaves its registers as they were. */
class Trips {
  readonly loop: Site[] = [];
  /** The registers after the first trip, and how far the second has got. */
  private registers: Int32Array | undefined;
  private position = 0;

  constructor(private readonly wave: Wave) {}

  /** Tells whether the wave repeats itself, once that is known. */
  saw(site: Site): boolean | undefined {
    const { wave, loop } = this;
    if (this.registers) {
      if (site !== loop[this.position++]) return false;
      return this.position < loop.length ? undefined : this.isAsIn(this.registers);
    }
    if (loop.push(site) > LONGEST_SPIN_LOOP || wave.status === "ended") return false;
    if (wave.pc === loop[0].address) this.registers = this.copyRegisters();
    return undefined;
  }

  /** The scalar registers, and then the VGPRs up to the last that the loop writes. */
  private copyRegisters(): Int32Array {
    const { words, scalars, vectors, size } = this.wave;
    let rows = 0;
    for (const { writes } of this.loop)
      for (const { file, register } of writes) if (file === "vector") rows = Math.max(rows, register + 1);
    const copy = new Int32Array(SCALAR_REGISTER_COUNT + rows * size);
    copy.set(words.subarray(scalars, scalars + SCALAR_REGISTER_COUNT));
    copy.set(words.subarray(vectors, vectors + rows * size), SCALAR_REGISTER_COUNT);
    return copy;
  }

  private isAsIn(registers: Int32Array): boolean {
    return this.copyRegisters().every((word, index) => word === registers[index]);
  }
}

/** Looks on as some waves run, and tells whether all of them spin. The caller makes sure that memory does not change. */
export class SpinWatch {
  private readonly undecided: Map<Wave, Trips>;
  private readonly loops = new Map<Wave, readonly Site[]>();

  constructor(waves: readonly Wave[]) {
    this.undecided = new Map(waves.map((wave) => [wave, new Trips(wave)]));
  }

  /** After each instruction, until it gives a verdict. */
  saw(wave: Wave, site: Site): Verdict | undefined {
    const trips = this.undecided.get(wave);
    const repeats = trips?.saw(site);
    if (repeats === false) return "progressing";
    if (trips && repeats) {
      this.undecided.delete(wave);
      this.loops.set(wave, trips.loop);
      wave.spinsAt = (trips.loop.find(readsMemory) ?? trips.loop[0]).address;
      if (!trips.loop.some(readsMemory)) return "endless";
    }
    if (this.loops.size === 0) return undefined;
    for (const other of this.undecided.keys()) if (!this.staysAtBarrier(other)) return undefined;
    this.blameSharedPolls();
    return "waiting";
  }

  private staysAtBarrier({ status, group }: Wave): boolean {
    return status === "at-barrier" && !group.waves.some((wave) => this.loops.get(wave)?.some(isBarrier));
  }

  /** In a loop with a barrier, one wave usually polls for its whole group, and passes the value on through LDS. */
  private blameSharedPolls(): void {
    for (const [wave, loop] of this.loops) {
      if (!loop.some(isBarrier)) continue;
      const polls = wave.group.waves.flatMap((member) => this.loops.get(member)?.filter(readsBeyondLds) ?? []);
      if (polls.length > 0) wave.spinsAt = Math.min(...polls.map(({ address }) => address));
    }
  }
}
