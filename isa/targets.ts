import { unsupported } from "./errors.js";

export type WaveSize = 32 | 64;

/** Processors with the same rules. Tables of counters, wait states and timing are keyed by family. */
export type Family =
  "gfx900" | "gfx906" | "gfx908" | "gfx90a" | "gfx942" | "gfx950" | "gfx1030" | "gfx1100" | "gfx1150" | "gfx1200";

/** What differs between processors. Code tests these fields or looks `family` up in a table; it never tests `name`. */
export interface Target {
  readonly name: string;
  /** EF_AMDGPU_MACH in the ELF header. */
  readonly elfMachine: number;
  readonly family: Family;
  readonly generation: 9 | 10 | 11 | 12;
  readonly defaultWaveSize: WaveSize;
  /** Whether AGPRs exist, and whether they share a register file with the VGPRs. */
  readonly accumulators: "none" | "separate" | "unified";
  /** "buffer": the kernel sets scratch up from user SGPRs. "architected": the hardware does. */
  readonly scratch: "buffer" | "architected";
  /** Whether v0 holds all three work-item ids. */
  readonly packedWorkItemIds: boolean;
  /** Whether work-group ids arrive in trap temporaries. */
  readonly architectedSgprs: boolean;
  /** Whether a d16 load keeps the other half of its register. With SRAM ECC, which is the default, it does not. */
  readonly d16PreservesHalf: boolean;
  /** The most LDS that one work-group can have. */
  readonly ldsBytes: number;
  /** The VGPRs that each lane of a SIMD has to share out, at the default wave size. */
  readonly vgprFileSize: number;
}

type Traits = Omit<Target, "name" | "elfMachine">;

const GFX900: Traits = {
  family: "gfx900",
  generation: 9,
  defaultWaveSize: 64,
  accumulators: "none",
  scratch: "buffer",
  packedWorkItemIds: false,
  architectedSgprs: false,
  d16PreservesHalf: true,
  ldsBytes: 65536,
  vgprFileSize: 256,
};
const GFX906: Traits = { ...GFX900, family: "gfx906", d16PreservesHalf: false };
const GFX908: Traits = { ...GFX906, family: "gfx908", accumulators: "separate" };
const GFX90A: Traits = {
  ...GFX908,
  family: "gfx90a",
  accumulators: "unified",
  packedWorkItemIds: true,
  vgprFileSize: 512,
};
const GFX942: Traits = { ...GFX90A, family: "gfx942", scratch: "architected" };
const GFX950: Traits = { ...GFX942, family: "gfx950", ldsBytes: 163840 };
const GFX1030: Traits = { ...GFX900, family: "gfx1030", generation: 10, defaultWaveSize: 32, vgprFileSize: 1024 };
const GFX1100: Traits = {
  ...GFX1030,
  family: "gfx1100",
  generation: 11,
  scratch: "architected",
  packedWorkItemIds: true,
};
const GFX1150: Traits = { ...GFX1100, family: "gfx1150" };
const GFX1200: Traits = { ...GFX1100, family: "gfx1200", generation: 12, architectedSgprs: true };
const LARGE_VGPR_FILE = { vgprFileSize: 1536 };

const processor = (name: string, elfMachine: number, traits: Traits): Target => ({ name, elfMachine, ...traits });

export const TARGETS: readonly Target[] = [
  processor("gfx900", 0x2c, GFX900),
  processor("gfx902", 0x2d, GFX900),
  // It has gfx906's v_fma_mix where gfx900 has v_mad_mix.
  processor("gfx904", 0x2e, { ...GFX900, family: "gfx906" }),
  processor("gfx906", 0x2f, GFX906),
  processor("gfx908", 0x30, GFX908),
  processor("gfx909", 0x31, GFX900),
  processor("gfx90a", 0x3f, GFX90A),
  processor("gfx90c", 0x32, GFX900),
  processor("gfx942", 0x4c, GFX942),
  processor("gfx950", 0x4f, GFX950),
  processor("gfx1030", 0x36, GFX1030),
  processor("gfx1031", 0x37, GFX1030),
  processor("gfx1032", 0x38, GFX1030),
  processor("gfx1033", 0x39, GFX1030),
  processor("gfx1034", 0x3e, GFX1030),
  processor("gfx1035", 0x3d, GFX1030),
  processor("gfx1036", 0x45, GFX1030),
  processor("gfx1100", 0x41, { ...GFX1100, ...LARGE_VGPR_FILE }),
  processor("gfx1101", 0x46, { ...GFX1100, ...LARGE_VGPR_FILE }),
  processor("gfx1102", 0x47, GFX1100),
  processor("gfx1103", 0x44, GFX1100),
  processor("gfx1150", 0x43, GFX1150),
  processor("gfx1151", 0x4a, { ...GFX1150, ...LARGE_VGPR_FILE }),
  processor("gfx1152", 0x55, GFX1150),
  processor("gfx1153", 0x58, GFX1150),
  processor("gfx1200", 0x48, { ...GFX1200, ...LARGE_VGPR_FILE }),
  processor("gfx1201", 0x4e, { ...GFX1200, ...LARGE_VGPR_FILE }),
  processor("gfx9-generic", 0x51, GFX900),
  processor("gfx9-4-generic", 0x5f, GFX942),
  processor("gfx10-3-generic", 0x53, GFX1030),
  processor("gfx11-generic", 0x54, GFX1100),
  processor("gfx12-generic", 0x59, { ...GFX1200, ...LARGE_VGPR_FILE }),
];

/** Finds a target by name, ignoring features such as `:xnack-`, or refuses it with the list of those that work. */
export function targetNamed(targetId: string): Target {
  const name = targetId.split(":")[0].toLowerCase();
  const target = TARGETS.find((candidate) => candidate.name === name);
  if (target) return target;
  throw unsupported(`target ${name} is not supported; these are: ${TARGETS.map((known) => known.name).join(", ")}`);
}
