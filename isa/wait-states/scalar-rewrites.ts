// SGPRs that the VALU has read, and whose next write gfx11 in wave64 and gfx12 do not interlock.

import { overlaps, sharedRange, type UsedRange } from "../register-use.js";
import { type RegisterRange, VCC } from "../registers.js";
import { type AluCounter, aluCountOf, aluWait } from "./cures.js";
import { isBanked, wasReadByValu } from "./history.js";
import { type HazardRule, NONE, nameOf, type Window } from "./rule.js";
import type { Traits } from "./traits.js";

const isVcc = ({ register }: RegisterRange): boolean => register >> 1 === VCC >> 1;

/** The counter that a write of a scalar register is pending on. */
function counterOf({ producer, registers }: Window): AluCounter {
  if (producer.unit === "salu") return "sa_sdst";
  return isVcc(registers[0]) ? "va_vcc" : "va_sdst";
}

const isAwaited = (window: Window, traits: Traits): boolean =>
  traits.is.waitsForAlu && aluCountOf(traits, counterOf(window)) === 0;

/** A SALU write endangers SALU and VALU reads; the SALU waits by itself for a VALU write. */
const checkRead: HazardRule["check"] = (window, next, { target, cautious }) => {
  const { producer, registers } = window;
  if (next.unit !== "valu" && next.unit !== "salu") return undefined;
  const isAtRisk = next.unit === "valu" || producer.unit === "salu";
  const mustSettle = cautious && next.is.leavesFunction;
  const shared = mustSettle ? registers[0] : isAtRisk && sharedRange(next.scalarReads, registers);
  if (!shared) return undefined;
  return {
    message: `${nameOf(shared)} is read before its ${producer.unit.toUpperCase()} write is sure to have landed, since a VALU instruction read the old value`,
    cure: aluWait(counterOf(window), 0, target),
  };
};

const covers = (outer: RegisterRange, inner: RegisterRange): boolean =>
  outer.register <= inner.register && outer.register + outer.count >= inner.register + inner.count;

function settlesScalarWrites({ unit, instruction: { format } }: Traits): boolean {
  return unit === "smem" || format === "mubuf" || format === "mtbuf" || format === "image";
}

/** gfx12: any write to a pair that the VALU has ever read. */
export const REWRITE_AFTER_VALU_READ: HazardRule = {
  opens: ({ unit, is, scalarWrites }) =>
    (unit === "salu" || unit === "valu") && !is.leavesFunction ? scalarWrites.filter(isBanked) : NONE,
  atStake: (registers, history) => (wasReadByValu(history, registers[0]) ? registers : NONE),
  check: checkRead,
  advance(window, { traits }, { cautious }, history) {
    const [written] = window.registers;
    if (settlesScalarWrites(traits) || isAwaited(window, traits)) return undefined;
    if (traits.unit !== "salu" && traits.unit !== "valu") return window;

    // LLVM keeps one pending write for all of VCC.
    const replaces = (range: RegisterRange): boolean =>
      isVcc(written) ? isVcc(range) : traits.unit === window.producer.unit && covers(range, written);
    if (traits.scalarWrites.some(replaces)) return undefined;

    // A SALU read of any pair that the VALU may have read, on any path, makes LLVM drop its wait for VALU writes.
    const stalls = (range: RegisterRange): boolean =>
      isBanked(range) && isVcc(range) === isVcc(written) && (!cautious || wasReadByValu(history, range));
    const waitsForValu = traits.unit === "salu" && window.producer.unit === "valu" && traits.scalarReads.some(stalls);
    return waitsForValu ? undefined : window;
  },
  crossesCalls: true,
};

function maskOf({ is, instruction, scalarReads }: Traits): readonly UsedRange[] {
  if (!is.readsMask) return NONE;
  const role = is.divFmas ? undefined : "src2";
  return instruction.second ? NONE : scalarReads.filter((range) => range.role === role && isBanked(range));
}

/** Whether a VALU instruction displaces the mask from its scalar port, with another register or a literal. */
function readsOtherScalar(traits: Traits, mask: readonly RegisterRange[]): boolean {
  if (traits.unit !== "valu") return false;
  const hasLiteral = Object.values(traits.instruction.operands).some((operand) => operand?.kind === "literal");
  return hasLiteral || traits.scalarReads.some((range) => !overlaps(range, mask[0]));
}

/** The second stage of the rule below, which no instruction opens by itself. */
export const MASK_REWRITTEN: HazardRule = {
  opens: () => NONE,
  check: checkRead,
  advance(window, { traits }) {
    const stallsForValu = window.producer.unit === "valu" && sharedRange(traits.scalarReads, window.registers);
    const isClosed = isAwaited(window, traits) || stallsForValu || readsOtherScalar(traits, window.registers);
    return isClosed ? undefined : window;
  },
};

/** gfx11 in wave64: a write to the lane mask that the VALU read last. */
export const MASK_READ: HazardRule = {
  opens: maskOf,
  check: () => undefined,
  advance(window, { traits, address }) {
    if (aluCountOf(traits, "sa_sdst") === 0) return undefined;
    const rewritten = sharedRange(traits.scalarWrites, window.registers);
    // The writer's own sources come too late to displace the mask.
    if (!rewritten) return readsOtherScalar(traits, window.registers) || maskOf(traits).length > 0 ? undefined : window;
    if (traits.unit === "smem") return undefined;
    return { rule: MASK_REWRITTEN, producer: traits, address, registers: [rewritten], age: 0, trail: NONE };
  },
};
