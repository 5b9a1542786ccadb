// The kernels and shaders of `.AMDGPU.config`. It leaves out much that a descriptor says, and each gap is filled with
// what allows the code the most.
import type { Target, WaveSize } from "../targets.js";
import { CONFIG, type ConfiguredEntry, configuredEntries } from "./config-section.js";
import { plainName } from "./demangle.js";
import { decodeDescriptor } from "./descriptor.js";
import {
  DEFAULT_FLOAT_MODE,
  DESCRIPTOR_BYTES,
  DESCRIPTOR_FIELDS,
  FLOAT_MODE,
  WHOLE_RSRC1,
  WHOLE_RSRC2,
  writeField,
} from "./descriptor-fields.js";
import type { ElfFile } from "./elf.js";
import type { KernelSource } from "./hsa-kernels.js";
import { COMPUTE_LDS, ldsGranule } from "./pal-shaders.js";
import type { Kernel, KernelDescriptor, UserSgpr } from "./types.js";

/** The WAVESIZE field of the TMPRING_SIZE registers starts here. */
const SCRATCH_SHIFT = 12;
/** With no OS, the numbers of groups, the size of the grid and the size of a group come before the arguments. */
const GRID_BYTES = 36;
/** The file does not say how many arguments there are. */
const ASSUMED_ARGUMENT_BYTES = 256;

const ALL_POINTERS: readonly UserSgpr[] = ["dispatchPointer", "queuePointer", "kernargPointer", "dispatchId"];
/** Only the count of user SGPRs is recorded. llc enables all that attributes do not rule out, so these counts are plain. */
const USER_SGPRS_BY_COUNT: Readonly<Record<number, readonly UserSgpr[] | undefined>> = {
  0: [],
  2: ["kernargPointer"],
  8: ALL_POINTERS,
  10: [...ALL_POINTERS, "flatScratchInit"],
  // Where user and system SGPRs are padded to 16, with all three group ids.
  13: ALL_POINTERS,
};

export function configuredKernels(source: KernelSource, elf: ElfFile): Kernel[] {
  return configuredEntries(elf, source.image, source.symbols).map((entry) => {
    const { name, address } = entry.symbol;
    const { descriptor, waveSize } = launchState(source.target, entry, source.assumedWaveSize(name));
    const common = { name, plainName: plainName(name), entry: address, waveSize };
    if (!isKernel(source.target, descriptor)) {
      const shaderState: KernelDescriptor = { ...descriptor, groupIds: [false, false, false], workItemIds: 0 };
      return { ...common, descriptor: shaderState, shader: { stage: entry.stage } };
    }
    const userSgprs = USER_SGPRS_BY_COUNT[descriptor.userSgprCount];
    return {
      ...common,
      descriptor: { ...descriptor, userSgprs: userSgprs ?? [], kernargBytes: GRID_BYTES + ASSUMED_ARGUMENT_BYTES },
      argumentOffset: GRID_BYTES,
      unknownSetup: userSgprs
        ? undefined
        : `the file does not say what its ${descriptor.userSgprCount} user SGPRs hold`,
    };
  });
}

/** Only a kernel asks for ids, except that a compute shader gets those of its group where they cost no SGPRs. */
const isKernel = (target: Target, { groupIds, workItemIds }: KernelDescriptor): boolean =>
  workItemIds > 1 || (groupIds[0] && !target.architectedSgprs);

function launchState(target: Target, { stage, rsrc1, registers }: ConfiguredEntry, wanted: WaveSize) {
  const rsrc2 = registers.get(CONFIG.computeRsrc2) ?? 0;
  const bytes = new Uint8Array(DESCRIPTOR_BYTES);
  writeField(bytes, WHOLE_RSRC1, rsrc1);
  writeField(bytes, WHOLE_RSRC2, rsrc2);
  writeField(bytes, DESCRIPTOR_FIELDS.wave32, Number(wanted === 32));
  // For the other stages, LLVM writes only the counts of registers.
  if (stage !== "cs") writeField(bytes, FLOAT_MODE, DEFAULT_FLOAT_MODE);
  const { descriptor: stated, waveSize } = decodeDescriptor(bytes, target);
  const scratchBlocks =
    (registers.get(CONFIG.computeScratch) ?? registers.get(CONFIG.graphicsScratch) ?? 0) >>> SCRATCH_SHIFT;
  const enablesScratch = stated.enablesScratch || scratchBlocks > 0;
  const descriptor: KernelDescriptor = {
    ...stated,
    ldsBytes: ((rsrc2 >>> COMPUTE_LDS.shift) & COMPUTE_LDS.mask) * ldsGranule(target),
    scratchBytes: (scratchBlocks * target.waveScratchGranule) / waveSize,
    enablesScratch,
    usesDynamicStack: enablesScratch,
    accumOffset: undefined,
  };
  return { descriptor, waveSize };
}
