// The prologue of a function at the bottom of the stack.

import { alignUp } from "../../isa/code-object/byte-reader.js";
import { badInput } from "../../isa/errors.js";
import { overlaps } from "../../isa/register-use.js";
import { FLAT_SCRATCH, type RegisterRange } from "../../isa/registers.js";
import { copyRegisters } from "../expand/copies.js";
import { makesCalls } from "../ir/module.js";
import { part, sgpr } from "../mir/registers.js";
import { numbersOf } from "../registers/conventions.js";
import { meets, type RegisterSet } from "../registers/set.js";
import { FP, SP } from "./callable.js";
import { DWORD } from "./objects.js";
import type { Site } from "./site.js";
import { hasSaveArea, stackScale, whyStackPointerIsSet } from "./traits.js";

const SAVED_DYNAMIC_BLOCKS = 7;
/** In PAL's global information table, a compute shader's descriptor follows that of the graphics stages. */
const COMPUTE_DESCRIPTOR_OFFSET = 16;
/** The descriptor is made for wave64; clearing this bit of its last dword halves its index stride. */
const INDEX_STRIDE_BIT = 21;

/** The operand of `s_getreg` and `s_setreg`, which MIR has as a signed 16-bit number. */
const hardwareRegister = (id: number, offset = 0, width = 32): bigint =>
  BigInt.asIntN(16, BigInt(id | (offset << 6) | ((width - 1) << 11)));
const FLAT_SCRATCH_REGISTERS = [hardwareRegister(20), hardwareRegister(21)];
/** Which micro-engine launched the wave. It is 0 on a graphics queue, which needs no save area. */
const ENGINE_ID = hardwareRegister(24, 8, 2);

export function emitStackPointers(site: Site, hasFramePointer: boolean): void {
  const { fn } = site.plan;
  const top = fn.frame.size * stackScale(site.builder);
  const setsStackPointer = whyStackPointerIsSet(fn) !== undefined;
  if (!hasSaveArea(fn)) {
    if (hasFramePointer) site.emit("S_MOV_B32", FP, 0);
    if (setsStackPointer) site.emit("S_MOV_B32", SP, top);
    return;
  }
  const area = alignUp(SAVED_DYNAMIC_BLOCKS * (fn.dynamicVgprBlock ?? 0) * DWORD, fn.frame.maxAlignment);
  site.emit("S_GETREG_B32", FP, ENGINE_ID);
  site.emit("S_CMP_LG_U32", 0, FP);
  site.emit("S_CMOVK_I32", FP, area);
  if (setsStackPointer) site.emit("S_ADD_I32", SP, FP, top);
}

function addWaveOffset(site: Site, to: RegisterRange, from: RegisterRange, waveOffset: RegisterRange): void {
  site.emit("S_ADD_U32", part(to, 0), part(from, 0), waveOffset);
  site.emit("S_ADDC_U32", part(to, 1), part(from, 1), 0);
}

function emitFlatScratch(site: Site, start: RegisterRange, waveOffset: RegisterRange): void {
  const isSgprPair = site.builder.target.hasFlatScratchSgprs;
  addWaveOffset(site, isSgprPair ? sgpr(FLAT_SCRATCH, 2) : start, start, waveOffset);
  if (isSgprPair) return;
  for (const [word, register] of FLAT_SCRATCH_REGISTERS.entries())
    site.emit("S_SETREG_B32", part(start, word), register);
}

/** PAL passes the low word of its table's address in s0, or in s8 to a stage that merges two shaders. */
function loadPalDescriptor(site: Site, descriptor: RegisterRange): void {
  const { fn } = site.plan;
  const table = part(descriptor, 0, 2);
  const [highWord] = numbersOf(fn, "amdgpu-git-ptr-high");
  if (highWord === undefined) site.emit("S_GETPC_B64", table);
  else site.emit("S_MOV_B32", part(table, 1), highWord);
  site.emit("S_MOV_B32", part(table, 0), sgpr(/^amdgpu_[hg]s$/.test(fn.convention ?? "") ? 8 : 0));
  site.emit("S_LOAD_DWORDX4_IMM", descriptor, table, fn.convention === "amdgpu_cs" ? COMPUTE_DESCRIPTOR_OFFSET : 0, 0);
  if (fn.waveSize === 32) site.emit("S_BITSET0_B32", part(descriptor, 3), INDEX_STRIDE_BIT, part(descriptor, 3));
}

/** Points the descriptor and FLAT_SCRATCH at the wave's own scratch. `named` are the registers that the body names. */
export function emitBufferScratch(site: Site, named: RegisterSet, isPal: boolean): void {
  const { fn } = site.plan;
  const { inputs = {}, scratchDescriptor: descriptor } = fn.mir ?? {};
  const { privateSegmentBuffer: given, flatScratchInit, privateSegmentWaveByteOffset: givenOffset } = inputs;
  const needsDescriptor = descriptor && (meets(named, descriptor) || fn.frame.objects.length > 0);
  const needsFlatScratch = flatScratchInit && (meets(named, sgpr(FLAT_SCRATCH, 2)) || makesCalls(fn));
  if (!needsDescriptor && !needsFlatScratch) return;
  if (!givenOffset || (needsDescriptor && !given && !isPal)) {
    throw badInput(
      `${fn.name} uses scratch, so its argumentInfo needs privateSegmentBuffer and privateSegmentWaveByteOffset`,
    );
  }
  const waveOffset = descriptor && overlaps(descriptor, givenOffset) ? site.takeSgprs() : givenOffset;
  if (waveOffset !== givenOffset) site.emit("S_MOV_B32", waveOffset, givenOffset);
  if (needsFlatScratch) emitFlatScratch(site, flatScratchInit, waveOffset);
  if (!needsDescriptor) return;
  if (!given) loadPalDescriptor(site, descriptor);
  else if (given.register !== descriptor.register) site.code.push(...copyRegisters(descriptor, given, site.builder));
  addWaveOffset(site, descriptor, descriptor, waveOffset);
}
