import { PRELOAD_HEADER_BYTES } from "../../isa/code-object/descriptor-fields.js";
import type { UserSgpr } from "../../isa/code-object/types.js";
import { unsupported } from "../../isa/errors.js";
import { EXEC, FLAT_SCRATCH, MODE, SCC, TTMP0, XNACK_MASK } from "../../isa/registers.js";
import { CLOCK, WAVE_SCRATCH_BASE } from "../../isa/semantics/operation.js";
import type { ShaderState, Triple } from "../job.js";
import type { Machine } from "../machine.js";
import { highWord, SCRATCH_ADDRESS } from "../state/address-space.js";
import { firstLanes, intersect, type Lanes, NO_LANES } from "../state/lanes.js";
import { shadowOf, unsetLanesOf } from "../state/layout.js";
import type { Wave } from "../state/wave.js";
import { addressesIn, bytesOf } from "./guest-memory.js";
import { QUEUE_OFFSET } from "./kernarg.js";
import { kernargRegionName, packetRegionName } from "./memory-plan.js";

// The registers that hardware sets at launch ("Initial Kernel Execution State" in LLVM's AMDGPUUsage).

const SWIZZLE_ENABLE = 1 << 31;
const ADD_THREAD_ID = 1 << 23;
const INDEX_STRIDE_SHIFT = 21;
/** Channels x, y, z, w, and a 32-bit format. */
const SCRATCH_FORMAT = { 9: 0x24fac, 10: 0x21014fac };
const FIRST_WAVE_OF_GROUP = 1 << 31;
const WAVE_ID_SHIFT = { inGroupInfo: 20, inTtmp8: 25 };
const WORK_ITEM_ID_BITS = 10;

const pair = (address: number): number[] => [address, highWord(address)];

function scratchDescriptor({ target, waveSize }: Machine): number[] {
  const format = SCRATCH_FORMAT[target.generation === 9 ? 9 : 10];
  const indexStride = (Math.log2(waveSize) - 3) << INDEX_STRIDE_SHIFT;
  return [SCRATCH_ADDRESS, highWord(SCRATCH_ADDRESS) | SWIZZLE_ENABLE, -1, format | indexStride | ADD_THREAD_ID];
}

/** The user SGPRs from s0 on, which are the same in every wave. */
export function userSgprValues(machine: Machine): number[] {
  const { plan, heap, dispatchIndex, slotPlan } = machine;
  const { userSgprs, kernargPreload } = machine.dispatch.kernel.descriptor;
  const packet = addressesIn(plan)(packetRegionName(dispatchIndex));
  const values: Record<UserSgpr, number[]> = {
    scratchDescriptor: scratchDescriptor(machine),
    dispatchPointer: pair(packet),
    queuePointer: pair(packet + QUEUE_OFFSET),
    kernargPointer: pair(addressesIn(plan)(kernargRegionName(dispatchIndex))),
    dispatchId: pair(dispatchIndex),
    flatScratchInit: pair(SCRATCH_ADDRESS),
    privateSegmentSize: [slotPlan.scratchBytes],
  };
  const kernargs = bytesOf(heap, plan, kernargRegionName(dispatchIndex));
  const dwords = new Int32Array(kernargs.buffer, kernargs.byteOffset, kernargs.length / 4);
  const preloaded = dwords.subarray(kernargPreload.offset, kernargPreload.offset + kernargPreload.length);
  return [...userSgprs.flatMap((name) => values[name]), ...preloaded];
}

function setSystemSgprs({ target, dispatch, slotPlan }: Machine, wave: Wave): void {
  const { descriptor, shader } = dispatch.kernel;
  const { id, waves } = wave.group;
  let next = descriptor.userSgprCount;
  if (target.architectedSgprs) {
    // A kernel that does not ask for z reads y with no mask. What a shader asks for is up to its driver.
    const z = descriptor.groupIds[2] || shader ? id[2] : 0;
    wave.define(TTMP0 + 9, id[0]);
    wave.define(TTMP0 + 7, id[1] | (z << 16));
    wave.define(TTMP0 + 8, wave.index << WAVE_ID_SHIFT.inTtmp8);
  } else {
    for (let axis = 0; axis < 3; axis++) if (descriptor.groupIds[axis]) wave.define(next++, id[axis]);
  }
  if (descriptor.groupInfo) {
    const first = wave.index === 0 ? FIRST_WAVE_OF_GROUP : 0;
    wave.define(next++, first | (target.generation > 9 ? wave.index << WAVE_ID_SHIFT.inGroupInfo : 0) | waves.length);
  }

  const waveOffset = wave.index * slotPlan.scratchCapacity * wave.size;
  wave.define(WAVE_SCRATCH_BASE, SCRATCH_ADDRESS + waveOffset);
  if (target.scratch === "architected") {
    wave.define(FLAT_SCRATCH, SCRATCH_ADDRESS + waveOffset);
    wave.define(FLAT_SCRATCH + 1, highWord(SCRATCH_ADDRESS));
  } else if (descriptor.enablesScratch) {
    if (shader) {
      throw unsupported(
        `${dispatch.kernel.name} uses scratch, which a PAL shader finds through its driver's table before gfx11`,
      );
    }
    wave.define(next, waveOffset);
  }
}

function workItemOf(wave: Wave, lane: number): Triple {
  const [width, height] = wave.group.size;
  const flat = wave.index * wave.size + lane;
  return [flat % width, Math.floor(flat / width) % height, Math.floor(flat / (width * height))];
}

/** The rows of v0 and on, with each lane's work-item ids. */
export function workItemRows({ target, dispatch }: Machine, wave: Wave): Int32Array {
  const { workItemIds } = dispatch.kernel.descriptor;
  const rows = new Int32Array((target.packedWorkItemIds ? Math.min(workItemIds, 1) : workItemIds) * wave.size);
  for (let lane = 0; lane < wave.size; lane++) {
    for (const [axis, id] of workItemOf(wave, lane).slice(0, workItemIds).entries()) {
      if (target.packedWorkItemIds) rows[lane] |= id << (axis * WORK_ITEM_ID_BITS);
      else rows[axis * wave.size + lane] = id;
    }
  }
  return rows;
}

function setWorkItemIds(wave: Wave, rows: Int32Array): void {
  for (let word = 0; word < rows.length; word++) wave.words[wave.vectors + word] = rows[word];
  for (let register = 0; register * wave.size < rows.length; register++) wave.setMask(unsetLanesOf(register), NO_LANES);
}

function setShaderRegisters(machine: Machine, shader: ShaderState, wave: Wave): void {
  const addressOf = addressesIn(machine.plan);
  for (const { file, register, value } of shader.registers) {
    for (let lane = 0; lane < (file === "scalar" ? 1 : wave.size); lane++) {
      wave.write(file, register, lane, value(wave.group.id, workItemOf(wave, lane), addressOf));
      wave.setUnsetBits(file, register, lane, 0);
    }
  }
}

function activeLanes(wave: Wave, exec: bigint | undefined): Lanes {
  const [width, height, depth] = wave.group.size;
  const present = firstLanes(Math.min(wave.size, width * height * depth - wave.index * wave.size));
  if (exec === undefined) return present;
  return intersect(present, { low: Number(BigInt.asIntN(32, exec)), high: Number(BigInt.asIntN(32, exec >> 32n)) });
}

/**
 * The header before a kernel that preloads arguments is for older firmware. One that loads the arguments is run, so
 * that it is checked too. Older compilers wrote one that only stops the wave.
 */
function firstAddress({ dispatch: { kernel }, locator }: Machine): number {
  if (kernel.descriptor.kernargPreload.length === 0) return kernel.entry;
  const mnemonic = locator.instructionAt(kernel.entry)?.mnemonic;
  return mnemonic === "s_trap" || mnemonic === "s_endpgm" ? kernel.entry + PRELOAD_HEADER_BYTES : kernel.entry;
}

export function setInitialRegisters(
  machine: Machine,
  wave: Wave,
  userSgprs: readonly number[],
  idRows: Int32Array,
): void {
  const { kernel, shader } = machine.dispatch;
  for (let register = 0; register < userSgprs.length; register++) wave.define(register, userSgprs[register]);
  setSystemSgprs(machine, wave);
  setWorkItemIds(wave, idRows);

  const exec = activeLanes(wave, shader?.exec);
  wave.define(EXEC, exec.low);
  wave.define(EXEC + 1, exec.high);
  wave.define(MODE, kernel.descriptor.mode);
  for (const register of [CLOCK, CLOCK + 1, XNACK_MASK, XNACK_MASK + 1]) wave.define(register, 0);
  wave.setScalar(shadowOf("scalar", SCC), 1);
  if (shader) setShaderRegisters(machine, shader, wave);
  wave.pc = firstAddress(machine);
}
