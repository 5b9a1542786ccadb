// Where the hardware does not, an entry point aims its descriptor and FLAT_SCRATCH at the wave's own scratch.

import { produce } from "immer";
import { badInput } from "../../isa/errors.js";
import { overlaps } from "../../isa/register-use.js";
import { FLAT_SCRATCH, type RegisterRange } from "../../isa/registers.js";
import type { Target } from "../../isa/targets.js";
import type { MachineFunction, MachineModule } from "../ir/module.js";
import type { MirBuilder } from "../mir/builder.js";
import { part, sgpr } from "../mir/registers.js";
import { renameRegister } from "../registers/rename.js";
import { meets, type RegisterSet, setOf } from "../registers/set.js";
import { type FrameRegister, isRegister, line, NO_REGISTER, SETS_SCC, SPOILS_SCC } from "./code.js";
import { isTakenAtItsWord } from "./declared.js";
import { hardwareRegister } from "./entry.js";
import { firstUnused, numberedScalars, pointersOf, usedBy } from "./registers.js";
import { sgprLimit } from "./sgpr-limit.js";
import { noneFree, type Site } from "./site.js";
import { hasCalls, startsWave, usesFlatScratch } from "./traits.js";

export type System = "hsa" | "pal" | "mesa" | "none";

const DESCRIPTOR_WORDS = 4;
/** In PAL's global information table, a compute shader's descriptor follows that of the graphics stages. */
const COMPUTE_DESCRIPTOR_OFFSET = 16;
/** The descriptor is made for wave64; clearing this bit of its last dword halves its index stride. */
const INDEX_STRIDE_BIT = 21;
/** The last dword of a descriptor for wave64: swizzled by lane, with each encoding's format for raw dwords. */
const LAST_WORD: Partial<Record<Target["encoding"], number>> = { gfx9: 0x00e00000, gfx10: 0x31e16000 };
const FLAT_SCRATCH_REGISTERS = [hardwareRegister(20), hardwareRegister(21)];
const constantLoad = (bits: number): string => `(dereferenceable invariant load (s${bits}), align 4, addrspace 4)`;

export function systemOf({ source }: MachineModule): System {
  if (source?.kind !== "mir") return "hsa";
  const systems = { amdhsa: "hsa", amdpal: "pal", mesa3d: "mesa" } as const;
  return Object.entries(systems).find(([name]) => source.triple.includes(name))?.[1] ?? "none";
}

const isShader = ({ convention = "" }: MachineFunction): boolean => /^amdgpu_[cvghple]s$/.test(convention);
const hasCalleeConvention = ({ convention = "" }: MachineFunction): boolean => convention.endsWith("cc");
const isMergedStage = ({ convention = "" }: MachineFunction): boolean => /^amdgpu_[hg]s$/.test(convention);
/** PAL passes the low word of its table's address in s0, or in s8 to a stage that merges two shaders. */
const tableInput = (fn: MachineFunction): RegisterRange => sgpr(isMergedStage(fn) ? 8 : 0);

/** What frame code leaves alone as it looks for SGPRs: as many as the inputs take, and PAL's table. */
function arriving(fn: MachineFunction, system: System): RegisterSet {
  const { privateSegmentSize, implicitArgPtr, ...inputs } = fn.mir?.inputs ?? {};
  const count = Object.values(inputs).reduce((sum, range) => sum + (range?.file === "scalar" ? range.count : 0), 0);
  return setOf(sgpr(0, count + (fn.mir?.preloadedArgumentSgprs ?? 0)), system === "pal" ? tableInput(fn) : undefined);
}

function descriptorToSet(fn: MachineFunction, builder: MirBuilder): RegisterRange | undefined {
  const { descriptor } = pointersOf(fn);
  if (!startsWave(fn) || usesFlatScratch(fn, builder.target) || !isRegister(descriptor)) return undefined;
  return fn.frame.objects.length > 0 || meets(usedBy(fn, builder), descriptor) ? descriptor : undefined;
}

/** LLVM reserves the highest SGPRs for an entry point's descriptor. Now it moves down, and the count with it. */
export function withLowDescriptor(fn: MachineFunction, builder: MirBuilder, system: System): MachineFunction {
  const from = descriptorToSet(fn, builder);
  if (!from || from.register + 2 * DESCRIPTOR_WORDS <= sgprLimit(fn, builder.target)) return fn;
  const to = firstUnused(numberedScalars(DESCRIPTOR_WORDS), fn, builder, arriving(fn, system));
  if (!to) return fn;
  return produce(renameRegister(fn, from, to, builder), ({ mir }) => {
    if (mir) mir.scratchDescriptor = to;
  });
}

class ScratchSetup {
  private readonly fn: MachineFunction;
  private waveOffset: FrameRegister;

  constructor(
    private readonly site: Site,
    private readonly system: System,
  ) {
    this.fn = site.plan.fn;
    const given = this.fn.mir?.inputs.privateSegmentWaveByteOffset ?? (isMergedStage(this.fn) ? sgpr(5) : undefined);
    this.waveOffset = given ?? NO_REGISTER;
  }

  emitFlatScratch(): void {
    const { site, fn } = this;
    const { isFlat } = site.plan;
    const isNamed = meets(usedBy(fn, site.builder), sgpr(FLAT_SCRATCH, 2));
    if (!isNamed && !hasCalls(fn) && !(isFlat && fn.frame.objects.length > 0)) return;
    // The header of a test may list an input that LLVM would not ask for.
    const isAskedFor = isFlat || (this.system !== "none" && !("amdgpu-no-flat-scratch-init" in fn.attributes));
    if (isTakenAtItsWord(fn) && (!isAskedFor || hasCalleeConvention(fn))) return;
    const start = this.system === "pal" && isFlat ? this.loadPalBase() : fn.mir?.inputs.flatScratchInit;
    if (!start) return;
    const isSgprPair = site.builder.target.hasFlatScratchSgprs;
    this.addWaveOffset(isSgprPair ? sgpr(FLAT_SCRATCH, 2) : start, start);
    for (const [word, register] of isSgprPair ? [] : FLAT_SCRATCH_REGISTERS.entries()) {
      site.emit`S_SETREG_B32 ${part(start, word)}, ${register}, implicit-def $mode, implicit $mode`;
    }
  }

  /** The descriptor may have moved onto the SGPR in which the wave's offset arrives. */
  clearWayFor(descriptor: RegisterRange): void {
    const { site, fn, waveOffset } = this;
    if (!isRegister(waveOffset) || !overlaps(descriptor, waveOffset)) return;
    const copy = firstUnused(numberedScalars(), fn, site.builder, arriving(fn, this.system));
    if (!copy) throw noneFree(site.plan, "SGPR");
    site.emit`${copy} = COPY killed ${waveOffset}`;
    this.waveOffset = copy;
  }

  emitDescriptor(descriptor: RegisterRange): void {
    const { site, fn, system } = this;
    const isPassed = system === "hsa" || (system === "mesa" && !isShader(fn));
    // A function with the convention of a callee finds it where callers put it.
    const usual = hasCalleeConvention(fn) ? sgpr(0, DESCRIPTOR_WORDS) : undefined;
    const given = isPassed ? (fn.mir?.inputs.privateSegmentBuffer ?? usual) : undefined;
    if (system === "pal") this.loadPalDescriptor(descriptor);
    else if (!given) this.buildDescriptor(descriptor);
    else if (given.register !== descriptor.register) site.emit`${descriptor} = COPY killed ${given}`;
    this.addWaveOffset(descriptor, descriptor, line`, implicit-def ${descriptor}`);
  }

  private addWaveOffset(to: RegisterRange, from: RegisterRange, implicit = ""): void {
    const { site, waveOffset } = this;
    site.emit`${part(to, 0)} = S_ADD_U32 ${part(from, 0)}, ${waveOffset}, ${SETS_SCC}${implicit}`;
    if (!isRegister(waveOffset)) {
      const why = `${this.fn.name} uses scratch, so its argumentInfo needs privateSegmentWaveByteOffset`;
      site.code.push(...site.code.splice(-1).map((add) => ({ ...add, unencodable: badInput(why) })));
    }
    site.emit`${part(to, 1)} = S_ADDC_U32 ${part(from, 1)}, 0, ${SPOILS_SCC}, implicit $scc${implicit}`;
  }

  /** Gives the operands that load the function's entry of PAL's table. */
  private pointAtPalTable(table: RegisterRange): string {
    const { site, fn } = this;
    const highWord = Number(fn.attributes["amdgpu-git-ptr-high"] ?? Number.NaN);
    if (Number.isNaN(highWord)) site.emit`${table} = S_GETPC_B64_pseudo`;
    else site.emit`${part(table, 1)} = S_MOV_B32 ${highWord}, implicit-def ${table}`;
    site.emit`${part(table, 0)} = S_MOV_B32 ${tableInput(fn)}`;
    return line`${table}, ${fn.convention === "amdgpu_cs" ? COMPUTE_DESCRIPTOR_OFFSET : 0}, 0`;
  }

  private loadPalBase(): RegisterRange {
    const { site, fn, waveOffset } = this;
    const taken = arriving(fn, "pal") | setOf(isRegister(waveOffset) ? waveOffset : undefined);
    const base = site.find(numberedScalars(2), taken);
    if (!base) throw noneFree(site.plan, "SGPR");
    site.emit`${base} = S_LOAD_DWORDX2_IMM ${this.pointAtPalTable(base)} :: ${constantLoad(64)}`;
    site.emit`${part(base, 1)} = S_AND_B32 ${part(base, 1)}, 65535, ${SPOILS_SCC}`;
    return base;
  }

  private loadPalDescriptor(descriptor: RegisterRange): void {
    const { site } = this;
    const entry = this.pointAtPalTable(part(descriptor, 0, 2));
    site.emit`${descriptor} = S_LOAD_DWORDX4_IMM ${entry}, implicit-def ${descriptor} :: ${constantLoad(128)}`;
    const last = part(descriptor, 3);
    if (this.fn.waveSize === 32) site.emit`${last} = S_BITSET0_B32 ${INDEX_STRIDE_BIT}, ${last}`;
  }

  /** The address comes from Mesa's buffer, or from symbols that the driver fills in. */
  private buildDescriptor(descriptor: RegisterRange): void {
    const { site, fn } = this;
    const whole = line`implicit-def ${descriptor}`;
    const address = part(descriptor, 0, 2);
    const buffer = this.system === "mesa" ? fn.mir?.inputs.implicitBufferPtr : undefined;
    if (!buffer) {
      for (const word of [0, 1]) site.emit`${part(address, word)} = S_MOV_B32 &SCRATCH_RSRC_DWORD${word}, ${whole}`;
    } else if (fn.convention === "amdgpu_cs") {
      site.emit`${address} = S_MOV_B64 ${buffer}, ${whole}`;
    } else {
      site.emit`${address} = S_LOAD_DWORDX2_IMM ${buffer}, 0, 0, ${whole} :: ${constantLoad(64)}`;
    }
    const lastWord = (LAST_WORD[site.builder.target.encoding] ?? 0) & ~(Number(fn.waveSize === 32) << INDEX_STRIDE_BIT);
    site.emit`${part(descriptor, 2)} = S_MOV_B32 ${0xffffffff}, ${whole}`;
    site.emit`${part(descriptor, 3)} = S_MOV_B32 ${lastWord}, ${whole}`;
  }
}

/** `between` emits the rest of the prologue, which LLVM puts after the first step. */
export function emitScratchSetup(site: Site, system: System, between: () => void): void {
  const setup = new ScratchSetup(site, system);
  const descriptor = descriptorToSet(site.plan.fn, site.builder);
  if (descriptor) setup.clearWayFor(descriptor);
  between();
  if (site.builder.target.scratch !== "architected") setup.emitFlatScratch();
  if (descriptor) setup.emitDescriptor(descriptor);
}
