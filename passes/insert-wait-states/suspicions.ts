// Where LLVM pads more than the hazard table does, even its strict rows: it cannot see into inline assembly, takes any
// definition for a write, and tells opcodes apart that the hardware does not.

import { usesGds } from "../../isa/counters/index.js";
import { M0 } from "../../isa/registers.js";
import type { Target } from "../../isa/targets.js";
import { type Footprint, isMemory } from "../../isa/wait-states/footprint.js";
import type { HazardKind } from "../../isa/wait-states/kinds.js";
import type { Row } from "../../isa/wait-states/row.js";
import { takesPartOfResult } from "../../isa/wait-states/rows/matrix-delays.js";
import { always, scalarWrites, vectorReads, vectorUses, vectorWrites } from "../../isa/wait-states/rows/parties.js";
import { DPP_USES, TOUCHES } from "../../isa/wait-states/rows/vectors.js";
import { party, type SpacingRow, spaced } from "../../isa/wait-states/spacing.js";
import { afterSlowestMfma } from "./slowest-mfma.js";
import { isInlineAssembly, type Views } from "./step.js";

const ANYTHING_DEFINES = party("an instruction defines", () => true, vectorWrites);
const VMEM_DEFINES = party("a vector memory instruction defines", ({ unit }) => unit === "vmem", scalarWrites);
const GDS_READS = party("a GDS instruction reads", ({ instruction }) => usesGds(instruction), always(M0, 1));
const COPY_DEFINES = party("v_accvgpr_read defines", ({ traits }) => traits.readsAccumulator, vectorWrites);
const MEMORY_READS = party("a memory instruction reads", isMemory, vectorReads);
const ASSEMBLY_USES = party("inline assembly uses", isInlineAssembly, vectorUses);
const ASSEMBLY_WRITES_VGPR = party("inline assembly writes", isInlineAssembly, vectorWrites);
const ASSEMBLY_WRITES = party("inline assembly writes", isInlineAssembly, (footprint) => [
  ...vectorWrites(footprint),
  ...scalarWrites(footprint),
]);

const differInEncoding = ({ instruction: a }: Footprint, { instruction: b }: Footprint): boolean =>
  a.format !== b.format || a.extension !== b.extension;

export interface ViewedRows extends Views {
  readonly rows: readonly Row[];
}

function aroundAccumulators(table: readonly SpacingRow[]): ViewedRows[] {
  const inputs = table.filter(({ kind }) => kind === "mfma-input").map((row) => ({ ...row, first: ASSEMBLY_WRITES }));
  // LLVM looks past an MFMA whose result is exactly operand C.
  const pastExact = table
    .filter(({ when }) => when === takesPartOfResult)
    .map((row) => ({ ...row, first: { ...row.first, replacedBy: undefined } }));
  const byPasses = table.filter(({ waitStates }) => typeof waitStates === "function");
  return [
    { first: "whole", second: "explicit", rows: [...inputs, spaced("accvgpr-move", COPY_DEFINES, MEMORY_READS, 2)] },
    { first: "explicit", second: "explicit", rows: [...pastExact, ...byPasses.map(afterSlowestMfma)] },
  ];
}

/** Most are rows of the target's table with another party. */
export function suspicionsOn(target: Target, rows: readonly Row[]): ViewedRows[] {
  const table = rows.filter((row) => row.form === "spacing");
  const varied = (wanted: HazardKind, changes: Partial<SpacingRow>): SpacingRow[] =>
    table.filter(({ kind }) => kind === wanted).map((row) => ({ ...row, ...changes }));

  const afterExplicit = [
    ...varied("store-data", { second: ASSEMBLY_WRITES_VGPR }),
    ...table.filter(({ second }) => second === TOUCHES).map((row) => ({ ...row, second: ASSEMBLY_USES })),
  ];
  const afterAny = [
    ...varied("exec-before-memory", { second: VMEM_DEFINES }),
    ...varied("m0-use", { second: GDS_READS }),
    ...(target.countsWaitStates ? [spaced("dpp-plain-operand", ANYTHING_DEFINES, DPP_USES, 2)] : []),
    ...(target.overlapsValus ? [TOUCHES, ASSEMBLY_USES] : []).map((second) =>
      spaced("forwarded-result", ASSEMBLY_WRITES_VGPR, second, 1),
    ),
  ];
  return [
    { first: "explicit", second: "explicit", rows: varied("dot-result", { when: differInEncoding }) },
    { first: "explicit", second: "whole", rows: afterExplicit },
    { first: "whole", second: "whole", rows: afterAny },
    ...(target.matrixCore === "cdna1" ? aroundAccumulators(table) : []),
  ];
}
