// Before an AGPR copy of gfx908, LLVM pads for the slowest MFMA since the one that matters, whatever its registers.

import { sharedRange } from "../../isa/register-use.js";
import { nops } from "../../isa/wait-states/cures.js";
import { aged, nameOf, type WindowRow } from "../../isa/wait-states/row.js";
import { isMfma } from "../../isa/wait-states/rows/parties.js";
import { neededAfter, type SpacingRow } from "../../isa/wait-states/spacing.js";

const LONGEST_DELAY = 18;

/** The same row, with a trail that holds the later MFMAs. */
export function afterSlowestMfma(row: SpacingRow): WindowRow {
  const { kind, first, second } = row;
  return {
    form: "window",
    kind,
    opens: first.registers,
    check({ producer, registers, age, trail }, next) {
      const shared = sharedRange(second.registers(next), registers);
      const later = trail.map(({ footprint }) => footprint);
      if (!shared || later.some((mfma) => sharedRange(first.registers(mfma), [shared]))) return undefined;
      const needed = Math.max(...[producer, ...later].map((mfma) => neededAfter(row, mfma)));
      if (needed <= age) return undefined;
      const message = `${second.does} ${nameOf(shared)} soon after ${first.does} it, and the slowest MFMA since needs ${needed} wait states`;
      return { message, cure: nops(needed - age) };
    },
    advance(window, next) {
      const age = window.age + next.footprint.waitStates;
      if (age >= LONGEST_DELAY) return undefined;
      return aged(window, age, isMfma(next.footprint) ? [...window.trail, next] : window.trail);
    },
  };
}
