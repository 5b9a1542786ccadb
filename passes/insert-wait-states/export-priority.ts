// LLVM's form of the export workaround: a raised priority from the entry on, and a pause after each run of exports.

import { NULL_REGISTER } from "../../isa/registers.js";
import { EXPORT_PRIORITY } from "../../isa/wait-states/cures.js";
import { isExport } from "../../isa/wait-states/footprint.js";
import { priorityOf } from "../../isa/wait-states/history.js";
import { immediate } from "../mir/operands.js";
import { sgpr } from "../mir/registers.js";
import type { Listing } from "./listing.js";
import type { Step } from "./step.js";

const HIGHEST_PRIORITY = 3;
const NEVER_EXPORTS = /^amdgpu_(cs|kernel)/;
/** Their callers have raised the priority. */
const ONLY_CALLED = /^amdgpu_gfx/;

const exports = (step: Step | undefined): boolean => step !== undefined && isExport(step.whole);
const prioritySetBy = (step: Step | undefined): number | undefined => step && priorityOf(step.whole);
const endsShader = ({ machine, opcode }: Step): boolean =>
  machine.flow?.kind === "end" || opcode === "SI_RETURN_TO_EPILOG";

function pauseAfterExports(listing: Listing, next: Step | undefined): Step[] {
  const pause = [listing.make("S_NOP", 0), listing.make("S_NOP", 0)];
  if (next?.opcode === "S_ENDPGM") return [listing.make("S_SETPRIO", 0), ...pause];
  const wait = listing.make("S_WAITCNT_EXPCNT", sgpr(NULL_REGISTER), 0);
  return [listing.make("S_SETPRIO", 0), wait, ...pause, listing.make("S_SETPRIO", EXPORT_PRIORITY)];
}

function raised(listing: Listing, step: Step, previous: Step | undefined): Step {
  const priority = prioritySetBy(step);
  if (priority === undefined || priority >= EXPORT_PRIORITY || (priority === 0 && exports(previous))) return step;
  const higher = immediate(Math.min(priority + EXPORT_PRIORITY, HIGHEST_PRIORITY));
  const changed = listing.change(step, (operand, index) => (index === 0 ? higher : operand));
  listing.explain(
    "rewrote it as",
    [changed],
    `a wave that may export stays at priority ${EXPORT_PRIORITY} or above`,
    step,
  );
  return changed;
}

export function raiseExportPriority(listing: Listing): void {
  const { fn, blocks, mode } = listing;
  const convention = fn.convention ?? "";
  if (!mode.target.needsExportPriority || NEVER_EXPORTS.test(convention)) return;

  for (const [block, steps] of blocks.entries()) {
    blocks[block] = steps.flatMap((step, index) => {
      const next: Step | undefined = steps[index + 1];
      if (!exports(step) || exports(next) || prioritySetBy(next) === 0) return raised(listing, step, steps[index - 1]);
      const pause = pauseAfterExports(listing, next);
      listing.explain("inserted after it", pause, "a wave gives way to the waves that have yet to export", step);
      return [step, ...pause];
    });
  }

  const needsPriority = (step: Step): boolean =>
    exports(step) ? !ONLY_CALLED.test(convention) : fn.frame.hasCalls && endsShader(step);
  const cause = blocks.flat().find(needsPriority);
  if (!cause || (prioritySetBy(blocks[0][0]) ?? 0) >= EXPORT_PRIORITY) return;
  const first = listing.make("S_SETPRIO", EXPORT_PRIORITY);
  blocks[0].unshift(first);
  listing.explain(
    "inserted at the entry",
    [first],
    `a wave or its callees export at priority ${EXPORT_PRIORITY}`,
    cause,
  );
}
