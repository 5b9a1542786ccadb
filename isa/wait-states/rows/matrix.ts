// The wait states around the matrix core of gfx90a and later gfx9.

import { type Footprint, isMemoryOrExport } from "../footprint.js";
import type { HazardKind } from "../kinds.js";
import { type Row, where } from "../row.js";
import { latestOnly, type Party, party, type SpacingRow, spaced } from "../spacing.js";
import { lostInterlock } from "./lost-interlock.js";
import {
  after,
  CDNA2_DELAYS,
  CDNA3_DELAYS,
  CDNA4_DELAYS,
  f64BySize,
  type MatrixDelays,
  type Pipeline,
  plus,
  takesExactResult,
  takesPartOfResult,
  takesResultOfOtherShape,
} from "./matrix-delays.js";
import {
  accumulator,
  exec,
  isMfma,
  isPlainValu,
  MEMORY_READS,
  MFMA_READS_AB,
  MFMA_READS_C,
  MFMA_WRITES,
  VALU_WRITES_SGPR,
  VALU_WRITES_VGPR,
  vectorReads,
  vectorWrites,
  waveState,
} from "./parties.js";

const isF64Mfma = ({ matrix }: Footprint): boolean => matrix?.pipeline === "f64";
const readsC = (pipeline: Pipeline): Party =>
  party("an MFMA accumulates", ({ matrix }) => matrix?.pipeline === pipeline, accumulator);

const VALU_READS = party("a VALU instruction reads", isPlainValu, vectorReads);
const OVERWRITES = party(
  "this instruction overwrites",
  (next) => isPlainValu(next) || isMemoryOrExport(next),
  vectorWrites,
);
const XDL_READS_C = latestOnly(readsC("xdl"));
const F64_MFMA_RUNS = party("an f64 MFMA enters", isF64Mfma, waveState);
const FMA_RUNS = party("v_fma_f64 enters", ({ traits }) => traits.fusesDoubles, waveState);

/** The rows for an operand C that has to come from the register file. */
function unforwarded(kind: HazardKind, delays: MatrixDelays["overlappingC"], when: SpacingRow["when"]): Row[] {
  return Object.entries(delays).map(([pipeline, delay]) =>
    spaced(kind, MFMA_WRITES, readsC(pipeline as Pipeline), after(delay), { when }),
  );
}

const mixedChains = ({ overlappingC: { xdl, f32 } }: MatrixDelays): Row[] =>
  unforwarded("mfma-mixed-chain", { xdl, f32 }, takesResultOfOtherShape);

function rowsWith({ result, largeF64Result, exactC, overlappingC }: MatrixDelays): Row[] {
  const read = after({ ...result, f64: f64BySize(6, largeF64Result) });
  const exactly = { when: takesExactResult };
  return [
    spaced("mfma-input", VALU_WRITES_VGPR, party("an MFMA reads", isMfma, vectorReads), 2, {
      when: (first) => !isMfma(first) && !first.traits.isDotProduct,
    }),
    spaced("mfma-input", VALU_WRITES_SGPR, party("an MFMA runs under", isMfma, exec), 4),
    spaced("mfma-result", MFMA_WRITES, VALU_READS, read),
    spaced("mfma-result", MFMA_WRITES, MFMA_READS_AB, read),
    spaced("mfma-result", MFMA_WRITES, MEMORY_READS, after({ ...result, f64: f64BySize(9, 18) })),
    spaced("mfma-result", MFMA_WRITES, OVERWRITES, after({ ...result, f64: f64BySize(6, 11) })),
    ...(exactC ? [spaced("mfma-accumulator", MFMA_WRITES, MFMA_READS_C, after(exactC), exactly)] : []),
    spaced("mfma-accumulator", MFMA_WRITES, readsC("f64"), after({ f64: f64BySize(4, 0) }), exactly),
    ...unforwarded("mfma-accumulator", overlappingC, takesPartOfResult),
    spaced("mfma-accumulator", XDL_READS_C, OVERWRITES, after({ xdl: plus(-1) })),
    spaced("fma-after-f64-mfma", F64_MFMA_RUNS, FMA_RUNS, 2, { subject: "the f64 pipeline" }),
  ];
}

export const MATRIX_ROWS = [
  where(
    ({ target }) => target.matrixCore === "cdna2",
    [...rowsWith(CDNA2_DELAYS), lostInterlock("an f64 MFMA", isF64Mfma)],
  ),
  where(({ target }) => target.matrixCore === "cdna3", [...rowsWith(CDNA3_DELAYS), ...mixedChains(CDNA3_DELAYS)]),
  where(({ target }) => target.matrixCore === "cdna4", [...rowsWith(CDNA4_DELAYS), ...mixedChains(CDNA4_DELAYS)]),
];
