import { unsupported } from "../../isa/errors.js";
import type { Instruction } from "../../isa/instruction.js";
import { traitsOf } from "../../isa/semantics/traits/index.js";
import { atInstruction } from "../located.js";
import { reversePostOrder } from "./cfg.js";
import { isCall, type MachineInstruction } from "./instruction.js";
import type { MachineFunction, MachineModule } from "./module.js";

export function isPadding(instruction: Instruction): boolean {
  const { isScalarNop, marksCodeEnd } = traitsOf(instruction);
  return isScalarNop || marksCodeEnd;
}

/** The first instruction that no branch leads to, in a function with a jump or call that `mayLeadThere`. */
function hiddenCodeIn(
  { blocks }: MachineFunction,
  mayLeadThere: (instruction: MachineInstruction) => boolean,
): MachineInstruction | undefined {
  const reached = new Set(reversePostOrder(blocks));
  if (![...reached].some((block) => blocks[block].instructions.some(mayLeadThere))) return undefined;
  return blocks
    .flatMap(({ instructions }, index) => (reached.has(index) ? [] : instructions))
    .find(({ real }) => real && !isPadding(real));
}

/** For the passes that follow every path: what flows into a subroutine and out again would escape them. */
export function withoutSubroutines(fn: MachineFunction, { functions }: MachineModule): MachineFunction {
  const isFunction = (callee: string | undefined): boolean => functions.some(({ name }) => name === callee);
  const hidden = hiddenCodeIn(fn, ({ flow, mir }) => !mir && isCall(flow) && !isFunction(flow.callee));
  if (!hidden) return fn;
  return atInstruction(hidden, () => {
    throw unsupported(`${fn.name} may reach this code as a subroutine, which wavesan fix follows, but no pass does`);
  });
}
