import { RETURN_ADDRESS_SGPR } from "../../../isa/registers.js";
import { jumpsIn } from "../../ir/cfg.js";
import type { MachineInstruction } from "../../ir/instruction.js";
import type { Block, FunctionKind } from "../../ir/module.js";

/**
 * A jump to an address that the caller gave looks like a return. But compiled code returns only through s[30:31], and
 * only from a callable function. Any other such jump goes to a function whose address was an argument.
 */
export function withTailCalls(blocks: readonly Block[], kind: FunctionKind): readonly Block[] {
  function isTailCall({ flow, real }: MachineInstruction): boolean {
    if (flow?.kind !== "return") return false;
    const target = real?.operands.src0;
    return kind !== "callable" || target?.kind !== "scalar" || target.register !== RETURN_ADDRESS_SGPR;
  }
  if (!jumpsIn(blocks).some(isTailCall)) return blocks;
  const mended = (each: MachineInstruction): MachineInstruction =>
    isTailCall(each) ? { ...each, flow: { kind: "tail-call" } } : each;
  return blocks.map((block) =>
    block.instructions.some(isTailCall) ? { ...block, instructions: block.instructions.map(mended) } : block,
  );
}
