import type { MachineInstruction } from "../ir/instruction.js";
import type { Paths } from "./paths.js";
import { pointerOf } from "./pointers.js";

/**
 * Scalar loads use another cache than stores, so a store could overtake a load of the same address. As in LLVM, all
 * memory operands without an IR pointer count as one address.
 */
export class ScalarReads {
  /** For each pointer, the block of the first load through it that a store has yet to await. */
  readonly #blocks = new Map<string | undefined, number>();

  constructor(private readonly paths: Paths) {}

  note({ real, memory }: MachineInstruction, block: number): void {
    if (real?.format !== "smem") return;
    for (const pointer of memory.filter(({ isInvariant }) => !isInvariant).map(pointerOf)) {
      if (!this.#blocks.has(pointer)) this.#blocks.set(pointer, block);
    }
  }

  /** Tells whether an instruction must await scalar memory, and takes it that it will. */
  claim({ memory }: MachineInstruction, block: number): boolean {
    let mustWait = false;
    for (const pointer of memory.filter(({ stores }) => stores).map(pointerOf)) {
      const loadedIn = this.#blocks.get(pointer);
      if (loadedIn === undefined) continue;
      mustWait = true;
      if (this.paths.postDominates(block, loadedIn)) this.#blocks.delete(pointer);
    }
    return mustWait;
  }
}
