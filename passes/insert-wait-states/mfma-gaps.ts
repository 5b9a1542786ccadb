// llc's `-amdgpu-mfma-padding-ratio`, which is no hazard: each MFMA waits for a share of the passes of the one before.

import { occupancyOf } from "../../isa/occupancy.js";
import { nops } from "../../isa/wait-states/cures.js";
import { matrixTiming } from "../../isa/wait-states/matrix-timing.js";
import { aged, NONE, type WindowRow } from "../../isa/wait-states/row.js";
import { isMfma, vectorWrites } from "../../isa/wait-states/rows/parties.js";
import { llcNumber } from "../ir/module.js";
import { checkHeader } from "../mir/header.js";
import type { Listing } from "./listing.js";

const MOST_PASSES = 16;

function wavesPerSimd({ fn, mode }: Listing): number {
  const declared = fn.mir && checkHeader(fn.mir.document).machineFunctionInfo.occupancy;
  return declared || occupancyOf({ vgprs: 0, ldsBytes: fn.ldsBytes }, mode.target, mode.waveSize).wavesPerSimd;
}

export function mfmaGapRows(listing: Listing): WindowRow[] {
  const percent = llcNumber(listing.module, "amdgpu-mfma-padding-ratio");
  // The gaps are there for another wave's sake.
  if (!percent || wavesPerSimd(listing) < 2) return [];
  const row: WindowRow = {
    form: "window",
    kind: "mfma-input",
    opens: (footprint) => (isMfma(footprint) ? vectorWrites(footprint) : NONE),
    check({ producer, age }, next) {
      const passes = matrixTiming(producer.instruction, listing.mode.target)?.passes ?? 0;
      const needed = Math.floor((passes * percent) / 100);
      if (!isMfma(next) || needed <= age) return undefined;
      return { message: `the RUN line asks for a gap of ${percent}% of the last MFMA`, cure: nops(needed - age) };
    },
    advance(window, { footprint }) {
      const age = window.age + footprint.waitStates;
      return isMfma(footprint) || age >= MOST_PASSES ? undefined : aged(window, age, NONE);
    },
  };
  return [row];
}
