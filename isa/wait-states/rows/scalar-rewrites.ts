// SGPRs that the VALU has read, and whose next write gfx11 in wave64 and gfx12 do not interlock.

import { overlaps, sharedRange, type UsedRange } from "../../register-use.js";
import { isInVcc, type RegisterRange } from "../../registers.js";
import { type AluCounter, aluCountOf } from "../alu-counters.js";
import { aluWait } from "../cures.js";
import type { Footprint } from "../footprint.js";
import { isBanked, wasReadByValu } from "../history.js";
import { covers, NONE, nameOf, type Step, type Window, type WindowRow, where } from "../row.js";
import { laneMask } from "./parties.js";

const isVcc = ({ register }: RegisterRange): boolean => isInVcc(register);

/** The counter that a write of a scalar register is pending on. */
function counterOf({ producer, registers }: Window): AluCounter {
  if (producer.unit === "salu") return "sa_sdst";
  return isVcc(registers[0]) ? "va_vcc" : "va_sdst";
}

const isAwaited = (window: Window, footprint: Footprint): boolean => aluCountOf(footprint, counterOf(window)) === 0;

/** A SALU write endangers SALU and VALU reads; the SALU waits by itself for a VALU write. */
const checkRead: WindowRow["check"] = (window, next, { target, inserts }) => {
  const { producer, registers } = window;
  if (next.unit !== "valu" && next.unit !== "salu") return undefined;
  const isAtRisk = next.unit === "valu" || producer.unit === "salu";
  const mustSettle = inserts && next.leavesFunction;
  const shared = mustSettle ? registers[0] : isAtRisk && sharedRange(next.scalarReads, registers);
  if (!shared) return undefined;
  return {
    message: `${nameOf(shared)} is read before its ${producer.unit.toUpperCase()} write is sure to have landed, since a VALU instruction read the old value`,
    cure: aluWait(counterOf(window), 0, target),
  };
};

export function settlesScalarWrites({ unit, instruction: { format } }: Footprint): boolean {
  return unit === "smem" || format === "mubuf" || format === "mtbuf" || format === "image";
}

/** gfx12: any write to a pair that the VALU has ever read. */
const REWRITE_AFTER_VALU_READ: WindowRow = {
  form: "window",
  kind: "sgpr-rewritten",
  opens: ({ unit, leavesFunction, scalarWrites }) =>
    (unit === "salu" || unit === "valu") && !leavesFunction ? scalarWrites.filter(isBanked) : NONE,
  isAtStake: ([written], history) => wasReadByValu(history, written),
  check: checkRead,
  advance(window, { footprint }, { inserts }, history) {
    const [written] = window.registers;
    if (settlesScalarWrites(footprint) || isAwaited(window, footprint)) return undefined;
    if (footprint.unit !== "salu" && footprint.unit !== "valu") return window;

    // LLVM keeps one pending write for all of VCC.
    const replaces = (range: RegisterRange): boolean =>
      isVcc(written) ? isVcc(range) : footprint.unit === window.producer.unit && covers(range, written);
    if (footprint.scalarWrites.some(replaces)) return undefined;

    // A SALU read of any pair that the VALU may have read, on any path, makes LLVM drop its wait for VALU writes.
    const stalls = (range: RegisterRange): boolean =>
      isBanked(range) && isVcc(range) === isVcc(written) && (!inserts || wasReadByValu(history, range));
    const waitsForValu =
      footprint.unit === "salu" && window.producer.unit === "valu" && footprint.scalarReads.some(stalls);
    return waitsForValu ? undefined : window;
  },
  crossesCalls: true,
};

const maskOf = (footprint: Footprint): UsedRange[] => laneMask(footprint).filter(isBanked);

/** Whether a VALU instruction displaces the mask from its scalar port, with another register or a literal. */
function readsOtherScalar(footprint: Footprint, mask: readonly RegisterRange[]): boolean {
  if (footprint.unit !== "valu") return false;
  const hasLiteral = Object.values(footprint.instruction.operands).some((operand) => operand?.kind === "literal");
  return hasLiteral || footprint.scalarReads.some((range) => !overlaps(range, mask[0]));
}

// The two rows below have two stages. A window opens where a mask is read, and moves to the instruction that rewrites it.
const READ = 0;
const REWRITTEN = 1;

function afterRewrite(window: Window, { footprint, address }: Step): Window | undefined {
  const rewritten = sharedRange(footprint.scalarWrites, window.registers);
  if (!rewritten) return window;
  if (footprint.unit === "smem") return undefined;
  return { ...window, producer: footprint, address, registers: [rewritten], age: REWRITTEN };
}

/** gfx11 in wave64: a write to the lane mask that the VALU read last. */
const LAST_MASK_REWRITTEN: WindowRow = {
  form: "window",
  kind: "mask-rewritten",
  opens: maskOf,
  check: (window, ...rest) => (window.age === REWRITTEN ? checkRead(window, ...rest) : undefined),
  advance(window, next) {
    const { footprint } = next;
    const isDisplaced = readsOtherScalar(footprint, window.registers);
    if (window.age === REWRITTEN) {
      const stallsForValu = window.producer.unit === "valu" && sharedRange(footprint.scalarReads, window.registers);
      return isAwaited(window, footprint) || stallsForValu || isDisplaced ? undefined : window;
    }
    if (aluCountOf(footprint, "sa_sdst") === 0) return undefined;
    // The writer's own sources come too late to displace the mask.
    const after = afterRewrite(window, next);
    return after === window && (isDisplaced || maskOf(footprint).length > 0) ? undefined : after;
  },
};

/** LLVM 22 never forgets a mask, and waits for its rewrite before any SGPR is read or the block ends. */
const ANY_MASK_REWRITTEN: WindowRow = {
  form: "window",
  kind: "old-mask-rewritten",
  opens: maskOf,
  check(window, { traits, leavesFunction, scalarReads }, { target }) {
    const isDue = leavesFunction || traits.branches || traits.endsWave || scalarReads.some(isBanked);
    if (window.age === READ || !isDue) return undefined;
    return {
      message: `no wait follows the write of ${nameOf(window.registers[0])}, which the VALU has read as a lane mask`,
      cure: aluWait(counterOf(window), 0, target),
    };
  },
  advance(window, next) {
    if (window.age === REWRITTEN) return isAwaited(window, next.footprint) ? undefined : window;
    const after = afterRewrite(window, next);
    return after === window && sharedRange(maskOf(next.footprint), window.registers) ? undefined : after;
  },
};

export const SCALAR_REWRITE_ROWS = [
  where("tracksValuReadsOfSgprs", [REWRITE_AFTER_VALU_READ]),
  where(
    ({ target, waveSize }) => target.hasWave64Hazards && waveSize === 64,
    [LAST_MASK_REWRITTEN, ANY_MASK_REWRITTEN],
  ),
];
