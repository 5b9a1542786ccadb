// The stand-in of last resort, for an opcode that no family encodes. Its name says which unit runs it.

import { badInput, unsupported } from "../../isa/errors.js";
import type { Format, Instruction, Role } from "../../isa/instruction.js";
import type { MirInstruction } from "../ir/mir.js";
import type { MirBuilder } from "../mir/builder.js";
import { operandFor } from "../mir/decoded-registers.js";
import { registerOperands } from "../mir/operands.js";
import { stemOf } from "../mir/stems.js";
import { OTHER_STEMS } from "../mir/tables/names.generated.js";

const SOURCES: readonly Role[] = ["src0", "src1", "src2", "src3"];
const ACCESS: readonly Role[] = ["address", "data0", "data1"];
const RESULTS: readonly Role[] = ["dst", "carryOut"];

/** The first that matches gives the format, and the roles of the registers that are read. */
const UNITS: readonly (readonly [RegExp, Format, readonly Role[]])[] = [
  [/^V_(WMMA|SWMMAC|S?MFMA|PK_)/, "vop3p", SOURCES],
  [/^(A?V_|FPTRUNC_ROUND_|SI_SPILL_S32_TO_VGPR|SI_RESTORE_S32_FROM_VGPR)/, "vop3", SOURCES],
  [/^DS_/, "ds", ACCESS],
  [/^FLAT_/, "flat", ACCESS],
  [/^(GLOBAL|CLUSTER)_/, "global", ACCESS],
  [/^SCRATCH_/, "scratch", ACCESS],
  [/^T?BUFFER_/, "mubuf", ["data0", "address", "descriptor", "offset"]],
  [/^IMAGE_/, "image", ["data0", "address", "descriptor", "sampler"]],
  [/^S_(BUFFER_)?LOAD_/, "smem", ["base", "offset"]],
  [/^(S_|SI_|WAVE_REDUCE_|GET_|TENSOR_|PATCH|ADJCALLSTACK|(ENTER|EXIT)_STRICT_)/, "sop2", SOURCES],
  [/^((WWM_)?COPY|(SOFT_|STRICT_)?W[QW]M|ATOMIC_FENCE|ENDPGM_TRAP|SIMULATED_TRAP|STATEPOINT)$/, "sop2", SOURCES],
];

/** LLVM's table of names keeps only the longer of two that end alike, so `COPY` is found in `WWM_COPY`. */
function isKnown(opcode: string, builders: readonly MirBuilder[]): boolean {
  const stem = stemOf(opcode);
  if (OTHER_STEMS.includes(`\n${stem}\n`) || OTHER_STEMS.includes(`_${stem}\n`)) return true;
  return builders.some(({ opcodes }) => opcodes.all().some(({ name }) => stemOf(name) === stem));
}

export function sketchOf(mir: MirInstruction, builders: readonly MirBuilder[]): Instruction {
  if (!isKnown(mir.opcode, builders) && !mir.opcode.startsWith("G_"))
    throw badInput(`there is no opcode ${mir.opcode}`);
  const [, format, sources = []] = UNITS.find(([pattern]) => pattern.test(mir.opcode)) ?? [];
  if (!format) throw unsupported(`${mir.opcode} is not supported; the passes take MIR from after register allocation`);
  const registers = registerOperands(mir).filter(({ isImplicit }) => !isImplicit);
  const cast = (roles: readonly Role[], areResults: boolean) =>
    registers
      .filter(({ isDefinition }) => isDefinition === areResults)
      .slice(0, roles.length)
      .map((register, index) => [roles[index], operandFor(register)]);
  return {
    mnemonic: stemOf(mir.opcode).toLowerCase(),
    format,
    size: 4,
    operands: Object.fromEntries([...cast(RESULTS, true), ...cast(sources, false)]),
    modifiers: {},
  };
}
