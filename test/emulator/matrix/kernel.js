// A kernel that does nothing but one matrix product, and a launch that checks its result.
import { loadInstructionSet } from "#isa/encoding/index.js";
import { AGPR0 } from "#isa/registers.js";
import { productCase } from "../../isa/semantics/scalar-and-memory/matrix-products.js";
import { generationOf } from "../../support/generation.js";
import { range } from "../../support/lists.js";

/** More wait states than any matrix instruction needs. */
const PAUSE = range(3, () => "s_nop 15");

/** gfx908 cannot load or store an AGPR, so each goes through a VGPR that no sample uses. */
const vgprFor = (register) => (register < AGPR0 ? register : register - AGPR0 + 128);
const agprsIn = (registers) =>
  registers.filter((register) => register >= AGPR0).map((register) => [register - AGPR0, vgprFor(register)]);

// In both buffers, a lane's registers lie side by side.

const loads = (registers) => [
  `v_mul_u32_u24 v254, ${4 * registers.length}, v0`,
  ...registers.map((register, index) => `global_load_dword v${vgprFor(register)}, v254, s[4:5] offset:${4 * index}`),
  "s_waitcnt 0",
  ...agprsIn(registers).map(([agpr, vgpr]) => `v_accvgpr_write_b32 a${agpr}, v${vgpr}`),
];

const stores = (registers) => [
  ...agprsIn(registers).map(([agpr, vgpr]) => `v_accvgpr_read_b32 v${vgpr}, a${agpr}`),
  "s_nop 3",
  ...registers.map((register, index) => `global_store_dword v255, v${vgprFor(register)}, s[6:7] offset:${4 * index}`),
];

/** `rows` have a value for each lane, or one for all. */
const byLane = (rows, waveSize) => range(waveSize, (lane) => rows.map((row) => row[lane] ?? row)).flat();

function descriptorOf(target, waveSize) {
  if (generationOf(target) > 9)
    return [".amdhsa_next_free_vgpr 256", `.amdhsa_wavefront_size32 ${Number(waveSize === 32)}`];
  if (target.family === "gfx908") return [".amdhsa_next_free_vgpr 256"];
  return [".amdhsa_next_free_vgpr 512", ".amdhsa_accum_offset 256"];
}

/** Each of the `groups` stores its own copy of the result. More than one needs a target with the group's number in s2. */
export async function productKernel({ target, waveSize, instruction, variant }, groups = 1) {
  const { vectors, expected } = productCase(target, waveSize, instruction, variant);
  const { dst } = instruction.operands;
  const result = byLane(expected, waveSize);
  const source = [
    `.amdgcn_target "amdgcn-amd-amdhsa--${target.name}"`,
    ...[".text", ".globl product", ".p2align 8", ".type product,@function", "product:"],
    "s_load_dwordx4 s[4:7], s[0:1], 0",
    `v_mul_u32_u24 v255, ${4 * dst.count}, v0`,
    "s_waitcnt 0",
    ...(groups > 1 ? [`s_mul_i32 s2, s2, ${4 * result.length}`, "v_add_u32 v255, s2, v255"] : []),
    ...loads(Object.keys(vectors).map(Number)),
    ...PAUSE,
    (await loadInstructionSet(target)).print(instruction),
    ...PAUSE,
    ...stores(range(dst.count, (dword) => dst.register + dword)),
    "s_endpgm",
    ...[".rodata", ".p2align 6", ".amdhsa_kernel product"],
    ...[".amdhsa_kernarg_size 16", ".amdhsa_user_sgpr_kernarg_segment_ptr 1", ".amdhsa_next_free_sgpr 16"],
    ...descriptorOf(target, waveSize),
    ".end_amdhsa_kernel",
  ];
  const args = [
    { buffer: { dtype: "u32", values: byLane(Object.values(vectors), waveSize) } },
    { buffer: { dtype: "u32", count: groups * result.length }, expect: range(groups, () => result).flat() },
  ];
  return { source: source.join("\n"), launch: { groups: [groups], groupSize: [waveSize], args } };
}
