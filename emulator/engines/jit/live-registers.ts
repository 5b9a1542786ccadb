import { isInExec, MODE, SCALAR_REGISTER_COUNT, VECTOR_REGISTER_COUNT } from "../../../isa/registers.js";
import { type Use, usesOfRange } from "../../../isa/semantics/footprint.js";
import type { Write } from "../../../isa/semantics/operation.js";
import type { WaveSize } from "../../../isa/targets.js";
import type { Site } from "../../code/site.js";

const VECTOR_WORDS = VECTOR_REGISTER_COUNT / 32;
/** The first bit of each part of a set. */
const Part = { active: 0, inactive: VECTOR_REGISTER_COUNT, scalars: 2 * VECTOR_REGISTER_COUNT } as const;
const WORDS = Math.ceil((Part.scalars + SCALAR_REGISTER_COUNT) / 32);

/**
 * The registers whose values may yet be read, at one place in the code. A write leaves inactive lanes as they are, so a
 * VGPR has a bit for the lanes that are active there, and one for the others.
 */
export class LiveRegisters {
  private constructor(private readonly words: Int32Array) {}

  static none(): LiveRegisters {
    return new LiveRegisters(new Int32Array(WORDS));
  }

  static all(): LiveRegisters {
    return new LiveRegisters(new Int32Array(WORDS).fill(-1));
  }

  copy(): LiveRegisters {
    return new LiveRegisters(this.words.slice());
  }

  has(part: keyof typeof Part, register: number): boolean {
    const bit = Part[part] + register;
    return (this.words[bit >> 5] & (1 << bit)) !== 0;
  }

  /** Tells whether it grew. */
  include({ words: other }: LiveRegisters): boolean {
    let added = 0;
    for (let index = 0; index < WORDS; index++) {
      added |= other[index] & ~this.words[index];
      this.words[index] |= other[index];
    }
    return added !== 0;
  }

  /** Turns the set after a site into the set before it. */
  stepBack(site: Site, waveSize: WaveSize): void {
    const { writes } = site.steps.result;
    if (writes.some(({ kind, register }) => kind !== "vector" && isInExec(register))) this.mixLanes();
    // With other values in the registers that it assumed, it might read and write others.
    if (site.assumptions.every(({ register }) => register === MODE))
      for (const write of writes) this.kill(write, waveSize);
    else for (const use of site.named.reads.flatMap(usesOfRange)) this.revive(use);
    for (const use of site.reads) this.revive(use);
  }

  private mixLanes(): void {
    const { words } = this;
    for (let index = 0; index < VECTOR_WORDS; index++) {
      words[index] |= words[VECTOR_WORDS + index];
      words[VECTOR_WORDS + index] = words[index];
    }
  }

  private kill(write: Write, waveSize: WaveSize): void {
    const { kind, register } = write;
    if (register >= (kind === "vector" ? VECTOR_REGISTER_COUNT : SCALAR_REGISTER_COUNT)) return;
    if (kind !== "mask" && write.when) return;
    if (kind !== "vector") this.clear(Part.scalars + register);
    else if (write.bits === undefined) this.clear(Part.active + register);
    if (kind === "mask" && waveSize === 64) this.clear(Part.scalars + register + 1);
  }

  private revive({ file, register, lanes }: Use): void {
    this.set((file === "scalar" ? Part.scalars : Part.active) + register);
    if (file === "vector" && lanes !== "active") this.set(Part.inactive + register);
  }

  private set(bit: number): void {
    this.words[bit >> 5] |= 1 << bit;
  }

  private clear(bit: number): void {
    this.words[bit >> 5] &= ~(1 << bit);
  }
}
