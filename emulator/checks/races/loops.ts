import type { Instruction } from "../../../isa/instruction.js";
import { branchTarget } from "../../../isa/semantics/jumps.js";
import { traitsOf } from "../../../isa/semantics/traits/index.js";
import type { View } from "../view.js";

/** At -O0 a loop that only polls has a few hundred instructions. */
const LONGEST_SEARCH = 1024;

interface Step {
  readonly instruction: Instruction;
  /** The next instruction comes first. */
  readonly successors: readonly number[];
}

/** A flat or buffer store may be to the stack. */
function endsWaiting(instruction: Instruction): boolean {
  const { stores, usesBarrier, endsWave, jumpsToRegister } = traitsOf(instruction);
  const { format } = instruction;
  return (stores && (format === "global" || format === "ds")) || usesBarrier || endsWave || jumpsToRegister;
}

/** Finds the loops in which a wave could be waiting for another: those with no barrier, and no store that others can see. */
export class WaitingLoops {
  private readonly steps = new Map<number, Step | undefined>();

  constructor(private readonly view: View) {}

  /** The instructions on the ways from an address back to it, by their addresses. Empty if there are none. */
  around(start: number): ReadonlyMap<number, Instruction> {
    const predecessors = new Map<number, number[]>([[start, []]]);
    for (const address of predecessors.keys()) {
      if (predecessors.size > LONGEST_SEARCH) break;
      for (const successor of this.stepAt(address)?.successors ?? [])
        predecessors.set(successor, [...(predecessors.get(successor) ?? []), address]);
    }
    const loop = new Set(predecessors.get(start));
    for (const address of loop) for (const predecessor of predecessors.get(address) ?? []) loop.add(predecessor);
    return new Map([...loop].map((address) => [address, (this.stepAt(address) as Step).instruction]));
  }

  /** Whether some lane can get back to an address without meeting such an instruction. A skip is taken by no lane. */
  hasWayAround(start: number, isAvoided: (instruction: Instruction) => boolean): boolean {
    const loop = this.around(start);
    const reached = new Set([start]);
    for (const address of reached) {
      const { instruction, successors } = this.stepAt(address) as Step;
      if (isAvoided(instruction)) continue;
      const isSkip = traitsOf(instruction).skipsIfNoLanes && successors.every((successor) => successor > address);
      for (const successor of isSkip ? successors.slice(0, 1) : successors) {
        if (successor === start) return true;
        if (loop.has(successor)) reached.add(successor);
      }
    }
    return false;
  }

  private stepAt(address: number): Step | undefined {
    if (!this.steps.has(address)) this.steps.set(address, this.decode(address));
    return this.steps.get(address);
  }

  private decode(address: number): Step | undefined {
    const { locator } = this.view;
    const instruction = locator.isCode(address) ? locator.instructionAt(address) : undefined;
    if (!instruction || endsWaiting(instruction)) return undefined;
    const target = branchTarget(instruction, address);
    const fallsThrough = target === undefined || traitsOf(instruction).branchesOnCondition;
    const successors = [
      ...(fallsThrough ? [address + instruction.size] : []),
      ...(target === undefined ? [] : [target]),
    ];
    return { instruction, successors };
  }
}
