import { unsupported } from "../../isa/errors.js";
import { traitsOf } from "../../isa/semantics/traits/index.js";
import { atInstruction } from "../located.js";
import { reversePostOrder } from "./cfg.js";
import { isCall, type MachineInstruction } from "./instruction.js";
import type { MachineFunction, MachineModule } from "./module.js";

/** For the passes that follow every path: what flows into a subroutine and out again would escape them. */
export function withoutSubroutines(fn: MachineFunction, { functions }: MachineModule): MachineFunction {
  const isFunction = (callee: string | undefined): boolean => functions.some(({ name }) => name === callee);
  const mayLeadInside = ({ flow, mir }: MachineInstruction): boolean =>
    !mir && isCall(flow) && !isFunction(flow.callee);
  const reached = new Set(reversePostOrder(fn.blocks));
  if (![...reached].some((block) => fn.blocks[block].instructions.some(mayLeadInside))) return fn;
  const hidden = fn.blocks
    .flatMap(({ instructions }, index) => (reached.has(index) ? [] : instructions))
    .find(({ real }) => real && !traitsOf(real).isPadding);
  if (!hidden) return fn;
  return atInstruction(hidden, () => {
    throw unsupported(`${fn.name} may reach this code as a subroutine, which wavesan fix follows, but no pass does`);
  });
}
