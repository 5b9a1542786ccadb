// Turns frame indices into offsets and registers. An address goes in the immediate if it fits, else in a free SGPR,
// else in a VGPR, which the scavenging slot frees if need be.

import { badInput, unsupported } from "../../isa/errors.js";
import type { RegisterRange } from "../../isa/registers.js";
import type { MachineInstruction } from "../ir/instruction.js";
import type { MirInstruction, MirOperand } from "../ir/mir.js";
import type { MirBuilder, OperandLike } from "../mir/builder.js";
import { immediate, implicitUse, numberAt, operandAt, use } from "../mir/operands.js";
import { parseMemoryOperand } from "../mir/parse-instruction.js";
import { isAgpr, type NamedRegister } from "../mir/registers.js";
import { isInline32 } from "../mir/source-codes.js";
import { effectsOf } from "../registers/liveness.js";
import { firstFree, type RegisterSet, setOf } from "../registers/set.js";
import { DWORD } from "./objects.js";
import { noneFree, type Site } from "./site.js";
import { slotAccessText } from "./spill-opcodes.js";
import { stackScale } from "./traits.js";

/** `offset` is in bytes of one lane, whatever `base` counts. */
interface Address {
  readonly base?: RegisterRange;
  readonly offset: number;
}

const LARGEST_BUFFER_OFFSET = 4095;

/** The largest offset that an access to scratch can hold. */
export function offsetReach(builder: MirBuilder): number {
  if (builder.target.scratch === "buffer") return LARGEST_BUFFER_OFFSET;
  return 2 ** (builder.target.scratchOffsetBits - 1) - 1;
}

function addressOf({ plan }: Site, id: number): Address {
  return { base: id < 0 ? plan.argumentBase : plan.base, offset: plan.objects.get(id)?.offset ?? 0 };
}

function scalarAddress(site: Site, to: RegisterRange, { base, offset }: Address): void {
  const shift = Math.log2(stackScale(site.builder));
  if (!base || (shift === 0 && offset === 0)) {
    site.emit("S_MOV_B32", to, base ?? offset);
    return;
  }
  const sum = (): void => {
    if (shift > 0) site.emit("S_LSHR_B32", to, base, shift);
    if (offset !== 0) site.emit("S_ADD_I32", to, shift > 0 ? to : base, offset);
  };
  site.briefly(() => site.keepingScc(sum), setOf(to));
}

function vectorAddress(site: Site, to: RegisterRange, { base, offset }: Address): void {
  const shift = Math.log2(stackScale(site.builder));
  if (base && shift > 0) site.emit("V_LSHRREV_B32_e64", to, shift, base);
  else site.emit("V_MOV_B32_e32", to, base ?? offset);
  if (base && offset !== 0) site.emit("V_ADD_U32_e32", to, offset, to);
}

/** Gives `work` a VGPR. If none is free, it is one that is not in `named`, and is saved meanwhile. */
export function withVgpr(site: Site, named: RegisterSet, work: (register: RegisterRange) => void): void {
  const { budget, scavengingSlot: slot, reserved, fn } = site.plan;
  site.briefly(() => {
    const free = site.hasOtherLanes ? undefined : site.tryTake(budget.vgprs);
    if (free) return work(free);
    const borrowed = firstFree(named | reserved, budget.vgprs);
    if (!borrowed || slot === undefined || site.isScavengingSlotBusy) throw noneFree(fn, "VGPR");
    site.isScavengingSlotBusy = true;
    accessSlot(site, true, borrowed, slot);
    work(borrowed);
    accessSlot(site, false, borrowed, slot);
    site.isScavengingSlotBusy = false;
  });
}

/** An instruction, and which of its operands is the frame index in hand. */
class FrameIndex {
  private readonly address: Address;

  constructor(
    private readonly site: Site,
    private readonly instruction: MachineInstruction,
    private readonly mir: MirInstruction,
    private readonly at: number,
  ) {
    this.address = addressOf(site, operandAt(mir, at, "frame").id);
  }

  resolve(): void {
    const { opcode, operands } = this.mir;
    const next = operands[this.at + 2];
    if (opcode.startsWith("DBG_")) this.replaceWith({ kind: "text", text: "$noreg" });
    else if (opcode === "STACKMAP" || opcode === "PATCHPOINT") this.replaceWith(immediate(this.address.offset));
    else if (/^BUFFER_.*_OFFEN/.test(opcode) && next?.kind === "immediate" && next.value === 0n) this.inBufferAccess();
    else if (/^SCRATCH_.*_(SADDR|SVS)/.test(opcode) && operands[this.at + 1]?.kind === "immediate")
      this.inScratchAccess();
    else this.asValue();
  }

  /** Puts `operands` in the place of the `count` operands from `at` on. */
  private rewrite(opcode: string, at: number, count: number, ...operands: MirOperand[]): void {
    const changes = { opcode, operands: this.mir.operands.toSpliced(at, count, ...operands) };
    resolveFrameIndices(this.site, this.site.builder.change(this.instruction, this.mir, changes));
  }

  private replaceWith(operand: MirOperand, opcode = this.mir.opcode): void {
    this.rewrite(opcode, this.at, 1, operand);
  }

  private fits(offset: number): boolean {
    return offset >= 0 && offset <= offsetReach(this.site.builder);
  }

  private hasSgprForSum(): boolean {
    return this.site.hasSgprs(this.address.base && this.site.isSccLive ? 2 : 1);
  }

  private inVgpr(work: (register: RegisterRange) => void): void {
    withVgpr(this.site, effectsOf(this.instruction, this.site.builder).names, (register) => {
      vectorAddress(this.site, register, this.address);
      work(register);
    });
  }

  /** The operands are the index, the descriptor, an SGPR offset of 0, and the immediate. */
  private inBufferAccess(): void {
    const { site, mir, at } = this;
    const { base } = this.address;
    const offset = this.address.offset + numberAt(mir, at + 3);
    const withOffsets = (scalar: RegisterRange | undefined, rest: number): void => {
      const operands = [mir.operands[at + 1], scalar ? use(scalar) : immediate(0), immediate(rest)];
      this.rewrite(mir.opcode.replace("_OFFEN", "_OFFSET"), at, 4, ...operands);
    };
    if (this.fits(offset)) {
      withOffsets(base, offset);
    } else if (offset > 0 && this.hasSgprForSum()) {
      // The SGPR counts bytes of the wave, in which the lanes are interleaved by dwords.
      const scaled = (offset - (offset % DWORD)) * stackScale(site.builder);
      const sum = site.takeSgprs();
      if (base) site.keepingScc(() => site.emit("S_ADD_I32", sum, base, scaled));
      else site.emit("S_MOV_B32", sum, scaled);
      withOffsets(sum, offset % DWORD);
    } else {
      this.inVgpr((register) => this.replaceWith(use(register)));
    }
  }

  /** The operands are perhaps a VGPR, then the index, then the immediate. */
  private inScratchAccess(): void {
    const { site, mir, at } = this;
    if (site.builder.target.scratch === "buffer")
      throw unsupported("frames with enable-flat-scratch are not supported");
    const { base } = this.address;
    const offset = this.address.offset + numberAt(mir, at + 1);
    const vectorForm = mir.opcode.replace(/_(SADDR|SVS)/, "");
    const hasVector = mir.opcode.includes("_SVS");
    if (this.fits(offset) && base) {
      this.rewrite(mir.opcode, at, 2, use(base), immediate(offset));
    } else if (this.fits(offset)) {
      this.rewrite(hasVector ? vectorForm : mir.opcode.replace("_SADDR", "_ST"), at, 2, immediate(offset));
    } else if (this.hasSgprForSum()) {
      this.inSgpr();
    } else {
      this.inVgpr((register) => {
        if (hasVector) site.emit("V_ADD_U32_e32", register, mir.operands[at - 1], register);
        this.rewrite(vectorForm, hasVector ? at - 1 : at, hasVector ? 2 : 1, use(register));
      });
    }
  }

  private inSgpr(): void {
    const register = this.site.takeSgprs();
    scalarAddress(this.site, register, this.address);
    this.replaceWith(use(register));
  }

  /** The address is itself the operand: a pointer to a local. */
  private asValue(): void {
    const { site, mir, address } = this;
    const layout = site.builder.opcodeOf(mir)?.operands[this.at];
    const isMove = /^(S_MOV_B32|V_MOV_B32_e(32|64)|AV_MOV_B32_IMM_PSEUDO)$/.test(mir.opcode);
    const to = isMove ? operandAt(mir, 0, "register") : undefined;
    if (to && !isAgpr(to)) (to.file === "scalar" ? scalarAddress : vectorAddress)(site, to, address);
    else if (to && !layout) this.inVgpr((register) => this.replaceWith(use(register), "V_ACCVGPR_WRITE_B32_e64"));
    else if (!address.base && layout?.constants && isInline32(address.offset))
      this.replaceWith(immediate(address.offset));
    else if (layout && !layout.vector) this.inSgpr();
    else this.inVgpr((register) => this.replaceWith(use(register)));
  }
}

/** Emits an instruction, with what it takes to reach the frame objects that it names. */
export function resolveFrameIndices(site: Site, instruction: MachineInstruction): void {
  const { mir } = instruction;
  const at = mir?.operands.findIndex(({ kind }) => kind === "frame") ?? -1;
  if (!mir || at < 0) site.code.push(instruction);
  else site.briefly(() => new FrameIndex(site, instruction, mir, at).resolve());
}

function accessOperands(site: Site, isSave: boolean, data: NamedRegister, slot: number, offset: number) {
  const frame: MirOperand = { kind: "frame", id: slot };
  const direction = isSave ? "STORE" : "LOAD";
  if (site.builder.target.scratch === "architected") {
    const wide = `DWORD${data.count > 1 ? `X${data.count}` : ""}_SADDR`;
    const opcode = `SCRATCH_${direction}_${data.half ? `SHORT${isSave ? "" : "_D16"}_SADDR_t16` : wide}`;
    return { opcode, operands: [data, frame, offset, 0] satisfies OperandLike[] };
  }
  const descriptor = site.plan.fn.mir?.scratchDescriptor;
  if (!descriptor) throw badInput(`${site.plan.fn.name} uses scratch, but its scratchRSrcReg names no SGPRs`);
  return { opcode: `BUFFER_${direction}_DWORD_OFFEN`, operands: [data, frame, descriptor, 0, offset, 0, 0] };
}

/** Stores or loads as many registers as one instruction can. `whole` is the tuple that they are a part of. */
export function accessSlot(
  site: Site,
  isSave: boolean,
  data: NamedRegister,
  slot: number,
  offset = 0,
  whole = data,
): void {
  const { opcode, operands } = accessOperands(site, isSave, data, slot, offset);
  // Naming the tuple tells LLVM's verifier that parts of it may be undefined.
  const tuple = isSave && whole.count > data.count ? [implicitUse(whole)] : [];
  const memory = [parseMemoryOperand(slotAccessText(isSave, slot, offset, data.half ? 16 : 32 * data.count))];
  resolveFrameIndices(site, { ...site.builder.make(opcode, ...operands, ...tuple), memory });
}
