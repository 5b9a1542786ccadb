// Which rows of the hazard table LLVM's hazard recognizer has, and which operands of MIR it feeds to them.

import type { Setting } from "../../isa/wait-states/context.js";
import { isMemory } from "../../isa/wait-states/footprint.js";
import type { HazardKind } from "../../isa/wait-states/kinds.js";
import type { Row, WindowRow } from "../../isa/wait-states/row.js";
import { scalarWrites, vectorReads, vectorUses, vectorWrites } from "../../isa/wait-states/rows/parties.js";
import { DPP_USES, TOUCHES } from "../../isa/wait-states/rows/vectors.js";
import { party, type SpacingRow, spaced } from "../../isa/wait-states/spacing.js";
import { activate, rowsOn } from "../../isa/wait-states/table.js";
import { isInlineAssembly } from "./step.js";

type View = "explicit" | "whole";

/** Rows, with the footprint that they get of the earlier instruction, and of the later. */
interface Viewed<Rows> {
  readonly first: View;
  readonly second: View;
  readonly rows: Rows;
}

/** The other kinds have files of their own here, or LLVM cures them in another pass. */
const KINDS: readonly Viewed<readonly HazardKind[]>[] = [
  {
    first: "whole",
    second: "whole",
    rows: ["sgpr-replaced", "sgpr-as-mask", "exec-before-memory", "dpp-plain-operand", "xnack-clause", "xnack-possible"],
  },
  {
    first: "whole",
    second: "explicit",
    rows: [
      ...(["lane-access", "div-fmas-vcc", "dpp-source", "m0-use", "m0-before-buffer-load", "lane-swap"] as const),
      ...(["mfma-input", "lost-interlock", "permlane-after-cmpx", "partial-forwarding", "trans-use"] as const),
    ],
  },
  { first: "explicit", second: "whole", rows: ["forwarded-result"] },
  {
    first: "explicit",
    second: "explicit",
    rows: [
      ...(["hardware-register", "store-data", "store-data-with-soffset", "trans-forwarding", "dot-result"] as const),
      ...(["mfma-result", "mfma-accumulator", "mfma-mixed-chain", "fma-after-f64-mfma", "wmma-chain"] as const),
      ...(["accvgpr-move", "accvgpr-rewritten", "atomic-then-denorm-mode"] as const),
    ],
  },
];

const ANYTHING_WRITES = party("an instruction defines", () => true, vectorWrites);
const COPY_DEFINES = party("v_accvgpr_read defines", ({ traits }) => traits.readsAccumulator, vectorWrites);
const VMEM_DEFINES = party("a vector memory instruction defines", ({ unit }) => unit === "vmem", scalarWrites);
const ASSEMBLY_USES = party("inline assembly uses", isInlineAssembly, vectorUses);
const ASSEMBLY_WRITES = party("inline assembly writes", isInlineAssembly, vectorWrites);
const ASSEMBLY_WRITES_ANY = party("inline assembly writes", isInlineAssembly, (footprint) => [
  ...vectorWrites(footprint),
  ...scalarWrites(footprint),
]);

/** What LLVM suspects of instructions that are not what they will be: inline assembly, copies, meta instructions. */
function suspicions(table: readonly Row[], { target }: Setting): Viewed<Row[]>[] {
  const spacings = table.filter((row) => row.form === "spacing");
  const ofKind = (wanted: HazardKind): SpacingRow[] => spacings.filter(({ kind }) => kind === wanted);
  const afterPartialWrite = spacings.filter(({ second }) => second === TOUCHES);

  const beforeAssembly = [
    ...ofKind("store-data").map((row) => ({ ...row, second: ASSEMBLY_WRITES })),
    ...afterPartialWrite.map((row) => ({ ...row, second: ASSEMBLY_USES })),
  ];
  const beforeAnyUse = [
    ...(target.countsWaitStates ? [spaced("dpp-plain-operand", ANYTHING_WRITES, DPP_USES, 2)] : []),
    ...ofKind("exec-before-memory").map((row) => ({ ...row, second: VMEM_DEFINES })),
    ...(target.overlapsValus ? [TOUCHES, ASSEMBLY_USES] : []).map((second) =>
      spaced("forwarded-result", ASSEMBLY_WRITES, second, 1),
    ),
  ];
  const aroundAccumulators = [
    ...ofKind("mfma-input").map((row) => ({ ...row, first: ASSEMBLY_WRITES_ANY })),
    spaced("accvgpr-move", COPY_DEFINES, party("a memory instruction reads", isMemory, vectorReads), 2),
  ];
  return [
    { first: "explicit", second: "whole", rows: beforeAssembly },
    { first: "whole", second: "whole", rows: beforeAnyUse },
    { first: "whole", second: "explicit", rows: target.matrixCore === "cdna1" ? aroundAccumulators : [] },
  ];
}

export interface Views {
  readonly first: View;
  readonly second: View;
}

/** In the order in which LLVM asks, which decides the order of two cures at one place. */
export function viewsOn(setting: Setting): Map<WindowRow, Views> {
  const table = rowsOn(setting);
  const rowsOf = (kinds: readonly HazardKind[]) => kinds.flatMap((kind) => table.filter((row) => row.kind === kind));
  const groups = [...KINDS.map((group) => ({ ...group, rows: rowsOf(group.rows) })), ...suspicions(table, setting)];
  return new Map(
    groups.flatMap(({ first, second, rows }) => activate(rows).windows.map((row) => [row, { first, second }] as const)),
  );
}
