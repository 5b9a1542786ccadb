import { castDraft, produce } from "immer";
import { overlaps } from "../../isa/register-use.js";
import type { RegisterRange } from "../../isa/registers.js";
import { rewriteInstructions } from "../ir/edit.js";
import type { MachineFunction } from "../ir/module.js";
import type { MirBuilder } from "../mir/builder.js";
import { registerOperands } from "../mir/operands.js";

export function renamed<Range extends RegisterRange>(range: Range, from: RegisterRange, to: RegisterRange): Range {
  return overlaps(range, from) ? { ...range, register: range.register - from.register + to.register } : range;
}

/** `from` must not be part of a wider tuple anywhere. */
export function renameRegister(
  fn: MachineFunction,
  from: RegisterRange,
  to: RegisterRange,
  builder: MirBuilder,
): MachineFunction {
  const rewritten = rewriteInstructions(fn, (instruction) => {
    const { mir } = instruction;
    if (!mir || !registerOperands(mir).some((operand) => overlaps(operand, from))) return undefined;
    const operands = mir.operands.map((operand) =>
      operand.kind === "register" ? renamed(operand, from, to) : operand,
    );
    return [builder.change(instruction, mir, { operands })];
  });
  return produce(rewritten, (draft) => {
    for (const [index, { liveIns }] of fn.blocks.entries()) {
      draft.blocks[index].liveIns = castDraft(liveIns.map((range) => renamed(range, from, to)));
    }
  });
}
