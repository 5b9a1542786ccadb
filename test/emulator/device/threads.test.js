import { test } from "uvu";
import * as assert from "uvu/assert";
import { load, run } from "#api/index.js";

const GROUPS = 400;

/** Each group of one wave idles first, so that the launch outlasts the start of a worker. s[4:5] is the buffer, s2 the group. */
const kernel = (body, idleTrips) => `
  .amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
  .text
  .globl k
  .p2align 8
  .type k,@function
k:
  s_load_b64 s[4:5], s[0:1], 0
  s_mov_b32 s6, ${idleTrips}
idle:
  s_sub_u32 s6, s6, 1
  s_cmp_lg_u32 s6, 0
  s_cbranch_scc1 idle
  s_waitcnt lgkmcnt(0)
  v_mov_b32 v1, 0
  v_mov_b32 v2, 1
  ${body}
  s_endpgm
  .size k, .-k
  .rodata
  .p2align 6
  .amdhsa_kernel k
    .amdhsa_kernarg_size 8
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_wavefront_size32 1
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 16
  .end_amdhsa_kernel
`;

async function runKernel(body, options, idleTrips) {
  const program = await load(Buffer.from(kernel(body, idleTrips)), { name: "k.s" });
  const launch = { groups: [GROUPS], groupSize: [32], args: [{ buffer: { dtype: "u32", count: GROUPS } }] };
  const result = await run(program, { launch, ...options });
  const { buffer, byteOffset } = result.buffers.arg0.data;
  return { ...result, words: new Uint32Array(buffer, byteOffset, GROUPS) };
}

/** How long a worker takes to start depends on the machine, so the launch grows until one has joined. */
async function runOnTwoThreads(body, options = {}) {
  for (let idleTrips = 100_000; ; idleTrips *= 4) {
    const result = await runKernel(body, { threads: 2, maxInstructions: 1e12, ...options }, idleTrips);
    if (result.stats.threads === 2) return result;
  }
}

test("atomics of two threads on one word all count", async () => {
  const { words, findings, stats } = await runOnTwoThreads("global_atomic_add_u32 v1, v2, s[4:5]");
  assert.equal([words[0], findings, stats.waves], [32 * GROUPS, [], GROUPS]);
});

test("two threads give a finding with its line, its lowest group and its whole count", async () => {
  const body = `s_cmp_lt_u32 s2, ${GROUPS / 2}\n s_cbranch_scc1 done\n global_load_b32 v3, v1, s[4:5]\n v_mov_b32 v4, v3\n done:`;
  const { findings } = await runOnTwoThreads(body);
  assert.equal(
    findings.map(({ rule, count, where, at }) => [rule, count, where.group[0], at.line]),
    [["missing-wait", GROUPS / 2, GROUPS / 2, 20]],
  );
});

test("a race between the last two groups is found on two threads", async () => {
  const body = `s_cmp_lt_u32 s2, ${GROUPS - 2}\n s_cbranch_scc1 done\n v_mov_b32 v2, s2\n global_store_b32 v1, v2, s[4:5]\n done:`;
  const { findings } = await runKernel(body, { threads: 2 }, 100_000);
  assert.equal(
    findings.map(({ rule }) => rule),
    ["global-race"],
  );
});

const WAITS_FOR_NEXT_GROUP = `
  s_lshl_b32 s7, s2, 2
  v_mov_b32 v1, s7
  s_bitcmp1_b32 s2, 0
  s_cbranch_scc1 publish
poll:
  global_load_b32 v3, v1, s[4:5] offset:4 glc
  s_waitcnt vmcnt(0)
  v_cmp_eq_u32 vcc_lo, 0, v3
  s_cbranch_vccnz poll
publish:
  global_atomic_swap_b32 v3, v1, v2, s[4:5] glc`;

for (const threads of [1, 2]) {
  test(`groups that spin on the flags of later groups finish on ${threads} thread(s)`, async () => {
    const { words, finished, findings } = await runKernel(
      WAITS_FOR_NEXT_GROUP,
      { threads, checks: ["deadlock"] },
      100_000,
    );
    assert.equal([finished, findings, [...words]], [true, [], new Array(GROUPS).fill(1)]);
  });
}

test.run();
