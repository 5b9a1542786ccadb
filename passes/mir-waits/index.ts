// insert-waits for MIR. Those who write MIR compare with llc, so this gives the answers of LLVM 22's si-insert-waitcnts,
// its caution included. It waits more than llc only where the hardware's rules show that llc waits too little.

import { reversePostOrder } from "../ir/cfg.js";
import { withInstructions } from "../ir/edit.js";
import type { MachineInstruction } from "../ir/instruction.js";
import { instructionsOf, type MachineFunction } from "../ir/module.js";
import { isScalarStore, withExpertMode, withFreshVccz, withNopsAfterGds, withScalarWriteBack } from "./additions.js";
import type { Setting } from "./setting.js";
import { Solver } from "./solver.js";
import { instructionsIn, isMeta, type Slot, slotsOf } from "./steps.js";

function explainSlot(before: Slot, after: Slot, { fn, context }: Setting): void {
  const spelled = ({ run }: Slot): string[] =>
    run.filter((each) => !isMeta(each)).map((each) => context.print(each, fn));
  const [old, made] = [spelled(before), spelled(after)];
  const at = before.step?.instruction ?? before.run.at(-1);
  const hadSoftWaits = before.run.some(({ isSoftWait }) => isSoftWait) || before.awaitsDirectLoads;
  const reason =
    after.reason ?? (hadSoftWaits ? "a soft wait stays only for what may be pending" : "waits are neighbours");
  if (at && after.step && after.step.instruction !== at) {
    context.explain(fn, `made it ${context.print(after.step.instruction, fn)}`, reason, at);
  }
  if (old.join() === made.join()) return;
  const verb = old.length === 0 ? "inserted" : "merged into";
  context.explain(fn, made.length === 0 ? "dropped a wait" : `${verb} ${made.join(", ")}`, reason, at);
}

export function insertLlvmWaits(given: Setting): MachineFunction {
  const reached = new Set(reversePostOrder(given.fn.blocks));
  const fn = withNopsAfterGds(given, reached);
  const setting = { ...given, fn };
  const hasScalarStores = instructionsOf(fn).some(isScalarStore);
  const blocks = new Solver(setting).slots.map((slots, block) => {
    for (const [index, before] of slotsOf(fn.blocks[block], setting).entries())
      explainSlot(before, slots[index], setting);
    let instructions: readonly MachineInstruction[] = slots.flatMap(instructionsIn);
    if (hasScalarStores) instructions = withScalarWriteBack(instructions, setting);
    if (!reached.has(block)) return instructions;
    instructions = withFreshVccz(instructions, setting);
    return setting.isExpert ? withExpertMode(instructions, block === 0, setting) : instructions;
  });
  return withInstructions(fn, blocks);
}
