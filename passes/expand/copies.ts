import { badInput, unsupported } from "../../isa/errors.js";
import { type RegisterRange, SCC, VCC } from "../../isa/registers.js";
import type { MachineInstruction } from "../ir/instruction.js";
import type { MirBuilder } from "../mir/builder.js";
import { implicitUse, use } from "../mir/operands.js";
import { isAgpr, mirName, type NamedRegister, part } from "../mir/registers.js";

const SDWA_WORD = { low: 4, high: 5 };
const SDWA_PRESERVE = 2;

const isScalar = (range: RegisterRange, register: number): boolean =>
  range.file === "scalar" && range.register === register;

function copyHalf(to: NamedRegister, from: NamedRegister, builder: MirBuilder): MachineInstruction {
  const [toHalf, fromHalf] = [to.half ?? "low", from.half ?? "low"];
  if (builder.has("V_MOV_B16_t16_e64")) {
    const source = from.file === "vector" ? { ...from, half: fromHalf } : part(from, 0);
    return builder.make("V_MOV_B16_t16_e64", { ...to, half: toHalf }, 0, source, 0);
  }
  const selects = [SDWA_WORD[toHalf], SDWA_PRESERVE, SDWA_WORD[fromHalf]];
  const old = { ...use(part(to, 0), "undef"), isImplicit: true, suffix: "(tied-def 0)" };
  return builder.make("V_MOV_B32_sdwa", part(to, 0), 0, part(from, 0), 0, ...selects, old);
}

interface Move {
  readonly to: RegisterRange;
  readonly from: RegisterRange;
}

/** Splits a copy into moves, in an order that reads each source before it is overwritten. */
function movesOf(to: RegisterRange, from: RegisterRange): Move[] {
  const moves: Move[] = [];
  for (let at = 0, count = 1; at < to.count; at += count) {
    const isAlignedPair = at + 1 < to.count && (to.register + at) % 2 === 0 && (from.register + at) % 2 === 0;
    count = to.file === "scalar" && isAlignedPair ? 2 : 1;
    moves.push({ to: part(to, at, count), from: part(from, at, count) });
  }
  return to.register <= from.register ? moves : moves.reverse();
}

function stepsOf({ to, from }: Move, builder: MirBuilder, agprCopy?: RegisterRange): [string, Move][] {
  if (to.file === "scalar") return [[`S_MOV_B${32 * to.count}`, { to, from }]];
  if (!isAgpr(to)) return [[isAgpr(from) ? "V_ACCVGPR_READ_B32_e64" : "V_MOV_B32_e32", { to, from }]];
  const isUnified = builder.target.accumulators === "unified";
  if (isAgpr(from) && isUnified) return [["V_ACCVGPR_MOV_B32", { to, from }]];
  if (isUnified || (from.file === "vector" && !isAgpr(from))) return [["V_ACCVGPR_WRITE_B32_e64", { to, from }]];
  if (!agprCopy) throw unsupported(`a copy from ${mirName(from)} to an AGPR needs vgprForAGPRCopy on this target`);
  return [...stepsOf({ to: agprCopy, from }, builder), ...stepsOf({ to, from: agprCopy }, builder)];
}

/** `agprCopy` is the VGPR through which an AGPR is written where it takes no other source. */
export function copyRegisters(
  to: NamedRegister,
  from: NamedRegister,
  builder: MirBuilder,
  agprCopy?: RegisterRange,
): MachineInstruction[] {
  if (isScalar(from, SCC)) return [builder.make(`S_CSELECT_B${32 * to.count}`, to, 1, 0)];
  if (isScalar(to, SCC)) return [builder.make(`S_CMP_LG_U${32 * from.count}`, from, 0)];
  if (isScalar(to, VCC) && from.file === "vector") return [builder.make("V_CMP_NE_U32_e32", 0, from)];
  if (to.count !== from.count || (to.file === "scalar" && from.file === "vector")) {
    throw badInput(`${mirName(from)} cannot be copied to ${mirName(to)}`);
  }
  const isHalf = to.half !== undefined || from.half === "high";
  if (isHalf && to.file === "vector" && !isAgpr(to) && !isAgpr(from)) return [copyHalf(to, from, builder)];
  // Naming the whole source tells LLVM's verifier that parts of it may be undefined.
  const whole = [implicitUse(from)];
  return movesOf(to, from)
    .flatMap((move) => stepsOf(move, builder, agprCopy))
    .map(([opcode, move]) => builder.make(opcode, move.to, move.from, ...(move.from.count < from.count ? whole : [])));
}
