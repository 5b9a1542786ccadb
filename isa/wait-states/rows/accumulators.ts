// The matrix core of gfx908. Only MFMAs, v_accvgpr_read and v_accvgpr_write reach its AGPRs.

import type { UsedRange } from "../../register-use.js";
import { AGPR0 } from "../../registers.js";
import { type Footprint, isMemory } from "../footprint.js";
import { where } from "../row.js";
import { latestOnly, party, spaced } from "../spacing.js";
import { lostInterlock } from "./lost-interlock.js";
import { after, plus, takesPartOfResult } from "./matrix-delays.js";
import {
  exec,
  isMfma,
  MFMA_READS_AB,
  MFMA_READS_C,
  MFMA_WRITES,
  VALU_WRITES_SGPR,
  VALU_WRITES_VGPR,
  vectorReads,
  vectorWrites,
} from "./parties.js";

const readsAccumulator = ({ traits }: Footprint): boolean => traits.readsAccumulator;
const writesAccumulator = ({ traits }: Footprint): boolean => traits.writesAccumulator;
const feedsCore = (footprint: Footprint): boolean => isMfma(footprint) || writesAccumulator(footprint);
const plainVgprReads = ({ vectorReads }: Footprint): UsedRange[] =>
  vectorReads.filter(({ register }) => register < AGPR0);

const COPIES_OUT = party("v_accvgpr_read reads", readsAccumulator, vectorReads);
const COPY_WRITES_VGPR = party("v_accvgpr_read writes", readsAccumulator, vectorWrites);
const COPIES_IN = party("v_accvgpr_write writes", writesAccumulator, vectorWrites);
const LATEST_READS_C = latestOnly(MFMA_READS_C);

export const ACCUMULATOR_ROWS = [
  where(
    ({ target }) => target.matrixCore === "cdna1",
    [
      spaced("mfma-input", VALU_WRITES_VGPR, party("the matrix core reads", feedsCore, plainVgprReads), 2),
      spaced("mfma-input", VALU_WRITES_SGPR, party("the matrix core runs under", feedsCore, exec), 4),
      spaced("mfma-result", MFMA_WRITES, MFMA_READS_AB, 4),
      spaced("mfma-result", MFMA_WRITES, COPIES_OUT, after({ xdl: plus(2) })),
      spaced("mfma-result", MFMA_WRITES, COPIES_IN, after({ xdl: plus(-1) })),
      spaced("mfma-accumulator", MFMA_WRITES, MFMA_READS_C, 2, { when: takesPartOfResult }),
      spaced("mfma-accumulator", LATEST_READS_C, COPIES_IN, after({ xdl: plus(-3) })),
      spaced("accvgpr-move", COPIES_IN, MFMA_READS_C, 1),
      spaced("accvgpr-move", COPIES_IN, MFMA_READS_AB, 3),
      spaced("accvgpr-move", COPIES_IN, COPIES_OUT, 3),
      spaced("accvgpr-rewritten", COPIES_IN, COPIES_IN, 3),
      spaced("accvgpr-move", COPY_WRITES_VGPR, party("a memory instruction reads", isMemory, vectorReads), 2),
      lostInterlock("an AGPR copy", (footprint) => readsAccumulator(footprint) || writesAccumulator(footprint)),
    ],
  ),
];
