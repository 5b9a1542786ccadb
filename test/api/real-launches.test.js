// A launch is what firmware and the runtime would make it ("Initial Kernel Execution State" in LLVM's AMDGPUUsage).
import { test } from "uvu";
import * as assert from "uvu/assert";
import { lint, load, run } from "#api/index.js";
import { ENGINES } from "../emulator/checks/engines.js";
import { linesOf } from "../emulator/checks/twins.js";
import { assertClean, assertRejects, runKernels } from "./support.js";

const numbers = (fill) => ({ dtype: "u32", count: 64, fill });
const COPY = { groupSize: 64, args: [{ buffer: numbers(7) }, { buffer: numbers(0), expect: [7, 7] }] };

const LOADING_HEADER =
  "s_load_dwordx4 s[4:7], s[0:1], 0\ns_waitcnt lgkmcnt(0)\ns_mov_b64 s[2:3], s[4:5]\ns_mov_b64 s[4:5], s[6:7]\ns_branch 1f\n.p2align 8";
const preloading = (header, dwords, wait = "s_waitcnt vmcnt(0)") =>
  load(`.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
    .p2align 8
    k: ${header}
    1: v_lshlrev_b32 v0, 2, v0
    global_load_dword v1, v0, s[2:3]
    ${wait}
    global_store_dword v0, v1, s[4:5]
    s_endpgm
    .rodata
    .p2align 6
    .amdhsa_kernel k
    .amdhsa_kernarg_size 16
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_user_sgpr_kernarg_preload_length ${dwords}
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 16
    .amdhsa_accum_offset 8
    .end_amdhsa_kernel`);

for (const header of [LOADING_HEADER, ".fill 64, 4, 0xbf800000", "s_trap 2\n.p2align 8", "s_endpgm\n.p2align 8"]) {
  test(`a kernel is entered past a header of ${header.split("\n")[0]}, and lint sees its body`, async () => {
    assertClean(await run(await preloading(header, 4), { launch: COPY }));
    const { findings } = await lint(await preloading(header, 4, ""));
    assert.equal(
      findings.map(({ rule }) => rule),
      ["missing-wait"],
    );
  });
}

test("only the dwords that the descriptor declares are preloaded", async () => {
  const { findings } = await run(await preloading(LOADING_HEADER, 2), { launch: COPY });
  assert.match(findings[0].message, /the address depends on s[45]/);
});

test("a kernel that preloads and has no header is refused by run and by lint", async () => {
  const program = await preloading("", 4);
  await assertRejects(run(program, { launch: COPY }), /has no header/);
  assert.is((await lint(program)).error.kind, "input");
});

const pointer = (offset, kind) => `{ .offset: ${offset}, .size: 8, .value_kind: ${kind} }`;
function withMetadata({ target, code = "", hidden = "hidden_none", more = "" }) {
  const metadata = `.amdgpu_metadata
    { amdhsa.version: [1, 2], amdhsa.kernels: [{ .name: k, .symbol: k.kd, .kernarg_segment_size: 24, ${more}
    .kernarg_segment_align: 8, .group_segment_fixed_size: 1024, .private_segment_fixed_size: 64,
    .max_flat_workgroup_size: 256, .wavefront_size: 32, .sgpr_count: 72, .vgpr_count: 64,
    .args: [${pointer(0, "global_buffer")}, ${pointer(8, "global_buffer")}, ${pointer(16, hidden)}] }] }
    .end_amdgpu_metadata`;
  return load(linesOf({ target, code, metadata, fields: { kernarg_size: 24 } }).join("\n"));
}
const IDLE = { groupSize: 64, args: [{ buffer: numbers(0) }, { buffer: numbers(0), expect: [0] }] };

const GRIDS = [
  [{ more: ".uniform_work_group_size: 1," }, { workItems: 128 }, { workItems: 100 }, /uniform work-groups/],
  [{ more: ".max_num_workgroups_y: 3," }, { groups: [9, 3] }, { groups: [1, 4] }, /at most 3 work-groups along y/],
  [{ target: "gfx1200" }, { groups: [70000, 65536] }, { groups: [1, 1, 65537] }, /at most 65536/, "limit"],
];

for (const [row, allowed, refused, message, kind] of GRIDS) {
  test(`a grid is refused with ${message}`, async () => {
    const program = await withMetadata(row);
    assert.is((await run(program, { launch: { ...IDLE, ...allowed }, groups: [0] })).finished, true);
    await assertRejects(run(program, { launch: { ...IDLE, ...refused }, groups: [0] }), message, kind);
  });
}

for (const service of ["default_queue", "completion_action"]) {
  test(`hidden_${service} may be passed around, and is refused by name where it is used`, async () => {
    const [hidden, fetch] = [`hidden_${service}`, "s_load_b64 s[14:15], s[0:1], 16\ns_waitcnt lgkmcnt(0)"];
    assertClean(await run(await withMetadata({ hidden, code: fetch }), { launch: IDLE }));
    const program = await withMetadata({ hidden, code: `${fetch}\nglobal_load_b32 v2, v1, s[14:15] offset:24` });
    for (const options of [...ENGINES.map((engine) => ({ engine })), { checks: "none", jitMode: "eager" }]) {
      const { findings, error } = await run(program, { launch: IDLE, ...options });
      assert.equal([findings, error.kind], [[], "unsupported"]);
      assert.match(error.message, hidden);
    }
  });
}

test("an array of NumPy's default types is not read as narrower numbers", async () => {
  const scale = (buffer, more) => runKernels({ kernel: "scale", groupSize: 2, args: [buffer, { f32: 2 }], ...more });
  await assertRejects(scale({ buffer: Float64Array.of(1, 2) }), /float\*.*this array holds f64; convert it to f32/);
  await assertRejects(scale({ pointer: "x" }, { buffers: { x: { buffer: Float64Array.of(1, 2) } } }), /holds f64/);
  const add = { kernel: "add", groupSize: 2, args: [{ buffer: BigInt64Array.of(1n, 2n) }, { u32: 1 }] };
  await assertRejects(runKernels(add), /holds i64/);
  assertClean(await scale({ buffer: Float32Array.of(1, 2, 3, 4), expect: Float64Array.of(2, 4) }));
});

test.run();
