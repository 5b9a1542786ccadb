// The wait states of gfx9 outside the matrix core.

import type { Role } from "../instruction.js";
import type { UsedRange } from "../register-use.js";
import { EXEC, M0, MODE, type RegisterRange, VCC } from "../registers.js";
import type { HazardRule } from "./rule.js";
import { type Party, party, spaced } from "./spacing.js";
import { hardwareRegisterOf, movesVectorData, type Traits } from "./traits.js";

const always = (register: number, count: number): Party["registers"] => {
  const ranges: RegisterRange[] = [{ file: "scalar", register, count }];
  return () => ranges;
};
const inRole = (ranges: readonly UsedRange[], role: Role): UsedRange[] => ranges.filter((range) => range.role === role);

export const exec = always(EXEC, 2);
export const vectorReads = (traits: Traits): readonly UsedRange[] => traits.vectorReads;
export const vectorWrites = (traits: Traits): readonly UsedRange[] => traits.vectorWrites;
const scalarReads = (traits: Traits): readonly UsedRange[] => traits.scalarReads;
const scalarWrites = (traits: Traits): readonly UsedRange[] => traits.scalarWrites;

export const isValu = (traits: Traits): boolean => traits.unit === "valu";
const isDpp = ({ instruction }: Traits): boolean => instruction.extension === "dpp16";
const isVectorButNotMatrix = (traits: Traits): boolean => movesVectorData(traits) || (isValu(traits) && !traits.matrix);

const SDWA_WHOLE_DWORD = 6;
const OP_SEL_DESTINATION = 0b1000;
/** The conversions that round stochastically to one byte pick that byte with two bits. */
const OP_SEL_DESTINATION_BYTE = 0b1100;

function writesPartOfRegister({ unit, instruction: { mnemonic, format, extension, modifiers } }: Traits): boolean {
  if (unit !== "valu") return false;
  if (extension === "sdwa") return (modifiers.dst_sel ?? 0) !== SDWA_WHOLE_DWORD;
  if (format !== "vop3" || !modifiers.op_sel) return false;
  return (modifiers.op_sel & (/_sr_[bf][fp]8_/.test(mnemonic) ? OP_SEL_DESTINATION_BYTE : OP_SEL_DESTINATION)) !== 0;
}

function isWideStore({ unit, instruction: { format, operands } }: Traits): boolean {
  const isWide = operands.data0?.kind === "vector" && operands.data0.count > 2;
  return unit === "vmem" && format !== "image" && isWide && operands.offset?.kind !== "scalar";
}

/** `v_movrel` and the counters of `ds_append` are interlocked. */
function readsM0Early({ instruction: { mnemonic }, scalarReads }: Traits): boolean {
  const isImplicitM0 = ({ register, role }: UsedRange): boolean => register === M0 && role === undefined;
  return scalarReads.some(isImplicitM0) && !/^(v_movrel|ds_append|ds_consume)/.test(mnemonic);
}

export const VALU_WRITES_SGPR = party("a VALU instruction writes", isValu, scalarWrites);
export const VALU_WRITES_VGPR = party("a VALU instruction writes", isValu, vectorWrites);

const SETS_HARDWARE_REGISTER = party("s_setreg writes", ({ is }) => is.setsHardwareRegister, always(MODE, 1));
const USES_HARDWARE_REGISTER = party(
  "this instruction uses",
  ({ is }) => is.setsHardwareRegister || is.getsHardwareRegister,
  always(MODE, 1),
);
const SELECTS_LANE = party(
  "a lane is selected with",
  ({ is }) => is.selectsLane,
  (traits) => inRole(traits.scalarReads, "src1"),
);
const WIDE_STORE = party("a wide store reads", isWideStore, (traits) => inRole(traits.vectorReads, "data0"));
const VALU_OVERWRITES = party("a VALU instruction overwrites", isValu, vectorWrites);
const VMEM_READS_SGPR = party("a vector memory instruction reads", ({ unit }) => unit === "vmem", scalarReads);
const SALU_WRITES = party("a SALU instruction writes", ({ unit }) => unit === "salu", scalarWrites);
const DIV_FMAS_READS = party("v_div_fmas reads", ({ is }) => is.divFmas, always(VCC, 2));

export const GFX9_RULES: readonly HazardRule[] = [
  spaced(VALU_WRITES_SGPR, VMEM_READS_SGPR, 5),
  spaced(VALU_WRITES_SGPR, SELECTS_LANE, 4),
  spaced(VALU_WRITES_SGPR, DIV_FMAS_READS, 4),
  spaced(VALU_WRITES_SGPR, party("a DPP instruction runs under", isDpp, exec), 5),
  spaced(VALU_WRITES_VGPR, party("a DPP instruction reads", isDpp, vectorReads), 2),
  spaced(SALU_WRITES, party("this instruction reads", readsM0Early, always(M0, 1)), 1),
  spaced(SETS_HARDWARE_REGISTER, USES_HARDWARE_REGISTER, 2, {
    when: (first, second) => hardwareRegisterOf(first) === hardwareRegisterOf(second),
    subject: "a hardware register",
  }),
];

export const wideStoreRule = (waitStates: number): HazardRule => spaced(WIDE_STORE, VALU_OVERWRITES, waitStates);

const DOT_WRITES = party("a dot product writes", ({ is }) => is.dot, vectorWrites);
const isOtherOpcode = (first: Traits, second: Traits): boolean =>
  first.instruction.mnemonic !== second.instruction.mnemonic;
const factors = (traits: Traits): UsedRange[] =>
  traits.vectorReads.filter(({ role }) => role === "src0" || role === "src1");

export const DOT_RULES: readonly HazardRule[] = [
  spaced(DOT_WRITES, party("another opcode reads", isVectorButNotMatrix, vectorReads), 3, { when: isOtherOpcode }),
  spaced(DOT_WRITES, party("another opcode overwrites", isVectorButNotMatrix, vectorWrites), 3, {
    when: isOtherOpcode,
  }),
  spaced(
    DOT_WRITES,
    party("a dot product multiplies", ({ is }) => is.dot, factors),
    3,
  ),
];

const READS_LANE = party("a lane is read from", ({ is }) => is.readsLane, vectorReads);
const LANE_ACCESS_FOLLOWS = party("a lane access depends on", ({ is }) => is.readsLane || is.selectsLane, exec);
const TRANSCENDENTAL_WRITES = party("a transcendental writes", ({ is }) => is.transcendental, vectorWrites);
const PLAIN_VALU_READS = party("a VALU instruction reads", (t) => isValu(t) && !t.is.transcendental, vectorReads);
const WRITES_PART = party("a VALU instruction writes part of", writesPartOfRegister, vectorWrites);

/** gfx942 issues VALU instructions sooner after each other, and forwards less. */
export const GFX942_RULES: readonly HazardRule[] = [
  spaced(VALU_WRITES_SGPR, party("a VALU instruction reads", isValu, scalarReads), 2),
  spaced(VALU_WRITES_SGPR, LANE_ACCESS_FOLLOWS, 4),
  spaced(VALU_WRITES_VGPR, READS_LANE, 1),
  spaced(TRANSCENDENTAL_WRITES, PLAIN_VALU_READS, 1),
  spaced(WRITES_PART, party("a VALU instruction reads", isValu, vectorReads), 1),
  spaced(WRITES_PART, party("a VALU instruction merges into", writesPartOfRegister, vectorWrites), 1),
];

const COMPARE_WRITES_EXEC = party("v_cmpx writes", ({ is }) => is.comparesToExec, exec);
const PERMLANE_RUNS = party("a lane swap runs under", ({ is }) => is.permlane, exec);
const PERMLANE_READS = party("a lane swap reads", ({ is }) => is.permlane, vectorReads);

export const GFX950_RULES: readonly HazardRule[] = [
  spaced(COMPARE_WRITES_EXEC, PERMLANE_RUNS, 4),
  spaced(VALU_WRITES_VGPR, PERMLANE_READS, 2),
];
