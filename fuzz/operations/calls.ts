import { I32 } from "../program/types.js";
import { callIntrinsic, type Operation, words } from "./operation.js";

const WORK_ITEM_NAME = "amdgcn.workitem.id.x";

export const WORK_ITEM_ID: Operation = {
  name: WORK_ITEM_NAME,
  text: (spelling) => callIntrinsic(spelling, WORK_ITEM_NAME, [], I32.text, []),
  evaluate: ({ item }) => [BigInt(item.id)],
};

/** The first operand is the callee. */
export const call = (convention: string): Operation => ({
  name: "call",
  hasEffects: true,
  flags: ["tail"],
  text: ({ flags, type, names, typed, hasResult }) =>
    `${words(...flags, "call", convention, hasResult ? type.text : "void", names[0])}(${typed.slice(1).join(", ")})`,
  evaluate: (step) => step.item.call(convention, step),
});

/** Forces whatever lives in these registers into others, or onto the stack. */
export const clobber = (registers: readonly string[]): Operation => ({
  name: "clobber",
  hasEffects: true,
  text: () => `call void asm sideeffect "", "${registers.map((register) => `~{${register}}`).join(",")}"()`,
  evaluate: () => undefined,
});
