import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { runPasses } from "#api/index.js";
import { loadAssembly } from "#isa/assembler/index.js";
import { instructionsOf } from "#passes/ir/module.js";
import { ALL_PASSES, assertCleanAndRight, compile, execute, mirFile, moduleAfter } from "./compile.js";

const GLOBALS = readFileSync("test/passes/fixtures/globals.mir", "utf8");
// 0.1f; 1.5 as a double; the packed pair and the string; padding; two halves of 1.0; zeros.
const TABLE_FROM_SECOND_DWORD = [0x3dcccccd, 0, 0x3ff80000, 0x61030201, 0x5c00, 0x3c003c00, 0, 0];
const GLOBALS_LAUNCH = {
  groups: [1],
  groupSize: [1],
  args: [
    { u8: 0 },
    { buffer: { dtype: "u32", count: 8 }, expect: TABLE_FROM_SECOND_DWORD },
    { bytes: "00".repeat(16) },
  ],
};

const SPELLINGS = {
  "as it is": (text) => text,
  "with a byte order mark and CRLF": (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  "after a YAML formatter": (text) => text.replace("--- |", "---\n|").replaceAll("'", '"'),
  "after being written as MIR": async (text) => (await runPasses(ALL_PASSES, text, { format: "mir" })).output,
};

for (const [spelling, respell] of Object.entries(SPELLINGS)) {
  test(`constants, arguments, copies and inline assembly come through from MIR ${spelling}`, async () => {
    const code = await compile(await respell(GLOBALS), { format: "code-object" });
    assertCleanAndRight(await execute(code, GLOBALS_LAUNCH));
  });
}

test("a volatile load goes past the caches, and completes at once", async () => {
  assert.match(await compile(GLOBALS), /global_load_b128 v\[0:3\], v8, s\[2:3\] scope:SCOPE_SYS\n\ts_wait_loadcnt 0/);
});

const ATOMIC =
  "GLOBAL_ATOMIC_ADD $vgpr0_vgpr1, $vgpr2, 0, 0, implicit $exec :: (load store seq_cst (s32), addrspace 1)";
const REFUSALS = [
  [["ATOMIC_FENCE 4, 2"], "unsupported", /test\.mir:10: .*ATOMIC_FENCE.*memory legalizer/],
  [[ATOMIC, "$vgpr0 = COPY $vgpr1"], "unsupported", /GLOBAL_ATOMIC_ADD.*seq_cst.*memory legalizer/],
  [["$vgpr0 = FPTRUNC_ROUND_F16_F32_PSEUDO $vgpr1, 1"], "unsupported", /FPTRUNC_ROUND.*mode pass/],
  [["%0:vgpr_32 = V_MOV_B32_e32 0"], "unsupported", /virtual register/],
  [["V_NO_SUCH_THING"], "unsupported", /V_NO_SUCH_THING is not supported on gfx900/],
  [["$vgpr256 = V_MOV_B32_e32 0"], "input", /test\.mir:10: there is no register \$vgpr256/],
  [["$vgpr0 = V_ADD_U32_e32 1"], "input", /takes 3 operands, but has 2/],
  [["$sgpr0 = V_MOV_B32_e32 1"], "input", /operand 0 of V_MOV_B32_e32/],
  [["S_BRANCH %bb.7"], "input", /there is no block bb\.7/],
  [["$vgpr0 = V_MOV_B32_e32 %stack.3"], "input", /there is no %stack\.3/],
  [["$vgpr0 = V_MOV_B32_e32 %stack.0"], "input", /run lower-frame first/],
];

for (const [body, kind, message] of REFUSALS) {
  test(`${body[0]} is refused: ${message.source}`, async () => {
    const text = mirFile("gfx900", [{ name: "f", stack: [{ id: 0, size: 4 }], body }]);
    const error = await runPasses(["count-resources"], text, { name: "test.mir" }).catch((thrown) => thrown);
    assert.is(error.kind, kind);
    assert.match(error.message, message);
  });
}

test("an atomic that LLVM has legalized is accepted", async () => {
  assert.match(await compile(mirFile("gfx900", [{ name: "f", body: [ATOMIC, "S_ENDPGM 0"] }])), "global_atomic_add");
});

const ASSEMBLY = `
.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
.macro address_of name
  s_getpc_b64 s[8:9]
  s_add_u32 s8, s8, \\name@rel32@lo+4
  s_addc_u32 s9, s9, \\name@rel32@hi+12
.endm
.text
last:
  v_accvgpr_write_b32 a2, v0
  v_add_u32 v0, 5, v0
  s_setpc_b64 s[30:31]
middle:
  address_of last
  s_setpc_b64 s[8:9]
.globl kernel
.p2align 8
kernel:
  s_load_dwordx2 s[4:5], s[0:1], 0
  v_lshlrev_b32 v9, 2, v0
  address_of middle
  s_swappc_b64 s[30:31], s[8:9]
  s_load_dword s6, s[0:1], 0
  s_cmp_eq_u32 0, 0
  s_cbranch_scc1 1
  v_mov_b32 v0, s6
  PADDING
  global_store_dword v9, v0, s[4:5]
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel kernel
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 8
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 4
  .amdhsa_accum_offset 4
.end_amdhsa_kernel
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - { .name: kernel, .symbol: kernel.kd, .vgpr_count: 4, .sgpr_count: 4, .wavefront_size: 64,
      .kernarg_segment_size: 8, .kernarg_segment_align: 8, .max_flat_workgroup_size: 64,
      .group_segment_fixed_size: 0, .private_segment_fixed_size: 0,
      .args: [{ .offset: 0, .size: 8, .value_kind: global_buffer }] }
...
.end_amdgpu_metadata
`;
const SHORT = ASSEMBLY.replace("PADDING", "");
const LAUNCH = { groups: [1], groupSize: [2], args: [{ buffer: { dtype: "u32", count: 2 }, expect: [5, 6] }] };

test("calls, tail calls and returns in assembly are told apart", async () => {
  const { functions } = await moduleAfter([], SHORT);
  const flows = functions.map((fn) => [fn.name, fn.kind, instructionsOf(fn).find(({ flow }) => flow).flow]);
  assert.equal(flows, [
    ["last", "callable", { kind: "return" }],
    ["middle", "callable", { kind: "tail-call", callee: "last" }],
    ["kernel", "kernel", { kind: "call", callee: "middle" }],
  ]);
});

test("assembly gets its descriptor recounted, and a branch by a number follows its target", async () => {
  const code = await compile(SHORT);
  const [{ descriptor, metadata }] = (await loadAssembly(code, { fileName: "out.s" })).kernels;
  // v0 to v9 round up to 12, and a0 to a2 follow them.
  assert.equal([descriptor.accumOffset, descriptor.vgprs, metadata.vgprCount], [12, 16, 15]);
  assertCleanAndRight(await execute(code, LAUNCH));
});

test("assembly that is written as MIR and read back runs the same", async () => {
  const { output } = await runPasses(["insert-waits"], SHORT, { format: "mir" });
  assert.match(output, /\$vgpr0 = V_ADD_U32_e32 5, \$vgpr0, implicit \$exec/);
  assertCleanAndRight(await execute(await compile(output), LAUNCH));
});

test("a branch over 128 KiB becomes a long jump that keeps SCC", async () => {
  const far = [
    "s_cbranch_scc1 far",
    ".rept 16400",
    "v_mov_b32 v0, 1000",
    ".endr",
    "far: s_cbranch_scc1 done",
    "s_endpgm",
    "done:",
  ];
  const { output } = await runPasses(["insert-waits", "count-resources"], ASSEMBLY.replace("PADDING", far.join("\n")));
  assertCleanAndRight(await execute(output, LAUNCH));
});

test.run();
