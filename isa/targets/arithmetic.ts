import { type FeatureTable, no, yes } from "./table.js";

/** Floating point, and the matrix cores. */
// biome-ignore format: a table
export const ARITHMETIC = {
  //                   900   906   908   90a   942   950   1030  1100  1150  1200
  /** Whether MODE has the IEEE and DX10 clamp bits. */
  hasLegacyModes:     [yes,  yes,  yes,  yes,  yes,  yes,  yes,  yes,  yes,  no],
  /** Whether each group of 16 lanes holds the whole of a WMMA's factors. */
  wmmaRepeatsFactors: [no,   no,   no,   no,   no,   no,   no,   yes,  yes,  no],
} satisfies FeatureTable;
