import type { Rule } from "../isa/finding.js";

export const RULE_DESCRIPTIONS: Readonly<Record<Rule, string>> = {
  "missing-wait": "A register, or LDS filled by a direct load, is read before a wait guarantees its load.",
  "overwrite-in-flight": "A register is written while a pending operation can still write or read it.",
  "return-in-flight": "A callable function returns with a counter other than the store counter possibly non-zero.",
  "callee-saved": "A function returns with a callee-saved register changed.",
  "use-after-dealloc": "A VGPR is touched after MSG_DEALLOC_VGPRS.",
  "dealloc-scratch": "MSG_DEALLOC_VGPRS is sent while a scratch store may be pending.",
  "dealloc-in-callee": "A callable function sends MSG_DEALLOC_VGPRS without waiting for stores and ending the wave.",
  "stack-pointer": "The stack or frame pointer is used unset or misaligned, or is not restored.",
  "stack-overlap": "A callee's frame or a dynamic allocation lies over a live frame.",
  "stack-overflow": "Scratch is accessed outside the declared private segment.",
  "register-budget": "A register is used beyond what the descriptor or metadata declares.",
  uninitialized: "A value that was never written decides an address, a branch or a stored result.",
  "out-of-bounds": "Global memory is accessed outside every buffer, or LDS outside its allocation.",
  "lds-race": "Two waves make conflicting LDS accesses that no wait and barrier order.",
  "global-race": "Two waves make conflicting global accesses that no wait, barrier or atomic orders.",
  "wait-states": "Wait states that the hardware does not interlock are missing.",
  deadlock: "Every unfinished wave is blocked.",
};
