// The wait states around the matrix core of gfx908 and later gfx9.

import type { UsedRange } from "../register-use.js";
import { AGPR0 } from "../registers.js";
import { exec, isValu, VALU_WRITES_SGPR, VALU_WRITES_VGPR, vectorReads, vectorWrites } from "./gfx9.js";
import type { MatrixTiming } from "./matrix-timing.js";
import type { HazardRule } from "./rule.js";
import { type Party, party, spaced } from "./spacing.js";
import { movesVectorData, type Traits } from "./traits.js";

type Pipeline = MatrixTiming["pipeline"];
/** Wait states after an MFMA, by its pipeline, from its passes. */
type Delay = Partial<Record<Pipeline, (passes: number) => number>>;

const after =
  (delay: Delay) =>
  ({ matrix }: Traits): number =>
    (matrix && delay[matrix.pipeline]?.(matrix.passes)) ?? 0;

const isMfma = (traits: Traits): boolean => traits.matrix !== undefined;
const isPlainValu = (traits: Traits): boolean => isValu(traits) && !isMfma(traits);

/** A sparse MFMA accumulates in its destination, and has its index where the others have C. */
function isOperandC({ instruction }: Traits, { role }: UsedRange): boolean {
  return role === (instruction.mnemonic.startsWith("v_smfmac") ? "dst" : "src2");
}
const operandC = (traits: Traits): UsedRange[] => traits.vectorReads.filter((range) => isOperandC(traits, range));
const operandsAB = (traits: Traits): UsedRange[] =>
  traits.vectorReads.filter(({ role }) => role !== "src2" && role !== "dst");

function takesExactResult(first: Traits, second: Traits): boolean {
  const [result] = first.vectorWrites;
  return operandC(second).some(({ register, count }) => register === result.register && count === result.count);
}
const takesPartOfResult = (first: Traits, second: Traits): boolean => !takesExactResult(first, second);

const MFMA_WRITES = party("an MFMA writes", isMfma, vectorWrites);
const MFMA_READS_C = party("an MFMA accumulates", isMfma, operandC);
const MFMA_READS_AB = party("an MFMA multiplies", isMfma, operandsAB);
const VALU_READS = party("a VALU instruction reads", isPlainValu, vectorReads);
const MEMORY_READS = party("a memory instruction reads", movesVectorData, vectorReads);
const OVERWRITES = party("this instruction overwrites", (t) => isPlainValu(t) || movesVectorData(t), vectorWrites);

const readsC = (pipeline: Pipeline): Party =>
  party("an MFMA accumulates", ({ matrix }) => matrix?.pipeline === pipeline, operandC);
const afterResult = (second: Party, delay: Delay, when?: typeof takesExactResult): HazardRule =>
  spaced(MFMA_WRITES, second, after(delay), { when, latestOnly: true });

interface MatrixDelays {
  /** Before the result is read, other than as C, or overwritten. f64 has its own figures. */
  readonly result: Delay;
  /** Before a VALU instruction or operand A or B reads the result of the f64 16x16 shape. */
  readonly largeF64Result: number;
  /** Before an MFMA takes exactly the result as C. */
  readonly exactC: Delay;
  /** Before an MFMA of each pipeline takes a range that overlaps the result as C. */
  readonly overlappingC: Partial<Record<Pipeline, Delay>>;
}

const SMALL_F64_PASSES = 4;
const f64BySize = (small: number, large: number) => (passes: number) => (passes === SMALL_F64_PASSES ? small : large);

function unifiedRules({ result, largeF64Result, exactC, overlappingC }: MatrixDelays): HazardRule[] {
  const read = { ...result, f64: f64BySize(6, largeF64Result) };
  const valuWrites = party("a VALU instruction writes", (t) => isPlainValu(t) && !t.is.dot, vectorWrites);
  const f64Runs = party("an f64 MFMA enters", ({ matrix }) => matrix?.pipeline === "f64", exec);
  const fmaRuns = party("v_fma_f64 enters", ({ is }) => is.fmaF64, exec);
  return [
    spaced(valuWrites, party("an MFMA reads", isMfma, vectorReads), 2),
    spaced(VALU_WRITES_SGPR, party("an MFMA runs under", isMfma, exec), 4),
    afterResult(VALU_READS, read),
    afterResult(MFMA_READS_AB, read),
    afterResult(MEMORY_READS, { ...result, f64: f64BySize(9, 18) }),
    afterResult(OVERWRITES, { ...result, f64: f64BySize(6, 11) }),
    afterResult(MFMA_READS_C, exactC, takesExactResult),
    afterResult(readsC("f64"), { f64: f64BySize(4, 0) }, takesExactResult),
    ...Object.entries(overlappingC).map(([pipeline, delay]) =>
      afterResult(readsC(pipeline as Pipeline), delay, takesPartOfResult),
    ),
    spaced(MFMA_READS_C, OVERWRITES, after({ xdl: (passes) => passes - 1 }), {
      latestOnly: true,
      when: (first) => first.instruction.operands.src2 !== undefined && !first.instruction.mnemonic.includes("smfmac"),
    }),
    spaced(f64Runs, fmaRuns, 2, { subject: "the f64 pipeline" }),
  ];
}

const plus = (extra: number) => (passes: number) => passes + extra;
/** gfx950 adds a wait state to every XDL shape but those of two passes. */
const plusUnlessShort = (extra: number) => (passes: number) => passes + extra - (passes === 2 ? 1 : 0);
const ifShort = (passes: number): number => (passes === 2 ? 2 : 0);

export const GFX90A_MATRIX_RULES = unifiedRules({
  result: { xdl: plus(3) },
  largeF64Result: 11,
  exactC: {},
  overlappingC: { xdl: { xdl: plus(0) }, f64: { xdl: plus(1), f64: f64BySize(4, 9) } },
});

const GFX942_INTO_WIDE: Delay = { xdl: plus(1), f32: plus(0), f64: f64BySize(4, 9) };

export const GFX942_MATRIX_RULES = unifiedRules({
  result: { xdl: plus(3), f32: plus(2) },
  largeF64Result: 11,
  exactC: { xdl: ifShort, f32: ifShort },
  overlappingC: { xdl: { xdl: plus(1) }, f32: GFX942_INTO_WIDE, f64: GFX942_INTO_WIDE },
});

const GFX950_INTO_WIDE: Delay = { xdl: plusUnlessShort(2), f32: plus(0), f64: f64BySize(4, 17) };

export const GFX950_MATRIX_RULES = unifiedRules({
  result: { xdl: plusUnlessShort(4), f32: plus(2) },
  largeF64Result: 19,
  exactC: { xdl: ifShort, f32: ifShort },
  overlappingC: { xdl: { xdl: plus(2) }, f32: GFX950_INTO_WIDE, f64: GFX950_INTO_WIDE },
});

// On gfx908 only MFMAs, v_accvgpr_read and v_accvgpr_write reach the AGPRs.

const readsAccumulator = ({ instruction }: Traits): boolean => instruction.mnemonic.startsWith("v_accvgpr_read");
const writesAccumulator = ({ instruction }: Traits): boolean => instruction.mnemonic.startsWith("v_accvgpr_write");
const feedsCore = (traits: Traits): boolean => isMfma(traits) || writesAccumulator(traits);
const plainVgprReads = (traits: Traits): UsedRange[] => traits.vectorReads.filter(({ register }) => register < AGPR0);

const ACCUMULATOR_READ = party("v_accvgpr_read reads", readsAccumulator, vectorReads);
const ACCUMULATOR_WRITE = party("v_accvgpr_write writes", writesAccumulator, vectorWrites);

export const GFX908_MATRIX_RULES: readonly HazardRule[] = [
  spaced(VALU_WRITES_VGPR, party("the matrix core reads", feedsCore, plainVgprReads), 2),
  spaced(VALU_WRITES_SGPR, party("the matrix core runs under", feedsCore, exec), 4),
  afterResult(MFMA_READS_AB, { xdl: () => 4 }),
  afterResult(MFMA_READS_C, { xdl: () => 2 }, takesPartOfResult),
  afterResult(ACCUMULATOR_READ, { xdl: plus(2) }),
  afterResult(ACCUMULATOR_WRITE, { xdl: plus(-1) }),
  spaced(MFMA_READS_C, ACCUMULATOR_WRITE, after({ xdl: plus(-3) }), { latestOnly: true }),
  spaced(ACCUMULATOR_WRITE, MFMA_READS_C, 1),
  spaced(ACCUMULATOR_WRITE, MFMA_READS_AB, 3),
  spaced(ACCUMULATOR_WRITE, ACCUMULATOR_READ, 3),
  spaced(party("v_accvgpr_read writes", readsAccumulator, vectorWrites), MEMORY_READS, 2),
];
