import { EXEC } from "../../../isa/registers.js";
import { type Expr, OPS, scalar } from "../../../isa/semantics/expr.js";
import type { Use } from "../../../isa/semantics/footprint.js";
import { QuickTest } from "../../code/quick-test.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { lowBytes } from "../../state/heap.js";
import { CONDITION, JUMP_TARGET, shadowOf } from "../../state/layout.js";
import { anyBit } from "../../unset/shadows.js";
import type { UnsetTests } from "../stand-ins.js";

const { and, or } = OPS;

/** Where translated code must leave unset bits to `Uninitialized`. */
export const UNSET_TESTS: UnsetTests = {
  isCarried({ source, addressReads }: AccessStep, { file, register }: Use): boolean {
    const isInAddress = addressReads.some((read) => read.file === file && read.register === register);
    return !source.when && register !== EXEC && !isInAddress;
  },

  decidesBranch: CONDITION,

  /** Only a store that may be wholly unset can be a fault. See `unsetResult`. */
  suspectStore: ({ bytes }: AccessStep, unsetBits: readonly Expr[]): Expr =>
    unsetBits.map((bits) => anyBit(and(bits, lowBytes(bytes)))).reduce((all, one) => and(all, one)),
};

export const UNSET_JUMP_TARGET: Expr = or(
  scalar(shadowOf("scalar", JUMP_TARGET)),
  scalar(shadowOf("scalar", JUMP_TARGET + 1)),
);

/** See `unsetDescriptor`. */
export function descriptorTests({ steps, assumptions }: Site): QuickTest[] {
  if (steps.accesses.length === 0) return [];
  return assumptions.map(({ register, mask }) => new QuickTest(and(scalar(shadowOf("scalar", register)), mask)));
}
