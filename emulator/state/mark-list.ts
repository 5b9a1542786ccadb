import { EXEC } from "../../isa/registers.js";
import type { Use } from "../../isa/semantics/footprint.js";
import type { WaveSize } from "../../isa/targets.js";
import { isPerLane, laneMarksOf } from "./unset-uses.js";
import type { Wave } from "./wave.js";

/** Bits of a scalar register that marks what is unset: those of a word of EXEC, or else fixed ones. */
interface Mark {
  readonly word: number;
  readonly execWord: number;
  readonly bits: number;
}

const NO_EXEC = -1;

/**
 * `isUnset` and `markDefined` for several uses, worked out once, since the interpreter needs them at every step. Its
 * loops count, because V8 runs `for...of` slowly until it has optimized a function.
 */
export class MarkList {
  private readonly marks: Mark[] = [];

  constructor(uses: readonly Use[], waveSize: WaveSize) {
    for (const use of uses) {
      const word = laneMarksOf(use);
      const { lanes } = use;
      if (!isPerLane(use)) this.add(word, NO_EXEC, use.bits);
      else if (typeof lanes === "number") this.add(word + (lanes >> 5), NO_EXEC, 1 << lanes);
      else {
        for (let half = 0; half < waveSize / 32; half++)
          this.add(word + half, lanes === "active" ? EXEC + half : NO_EXEC, -1);
      }
    }
  }

  hasUnset({ words, scalars }: Wave): boolean {
    let unset = 0;
    for (let index = 0; index < this.marks.length; index++) {
      const { word, execWord, bits } = this.marks[index];
      unset |= words[scalars + word] & (execWord === NO_EXEC ? bits : words[scalars + execWord]);
    }
    return unset !== 0;
  }

  markDefined({ words, scalars }: Wave): void {
    for (let index = 0; index < this.marks.length; index++) {
      const { word, execWord, bits } = this.marks[index];
      words[scalars + word] &= ~(execWord === NO_EXEC ? bits : words[scalars + execWord]);
    }
  }

  private add(word: number, execWord: number, bits: number): void {
    this.marks.push({ word, execWord, bits: bits | 0 });
  }
}
