// Waves that wait for each other, on every engine. `out[0]` counts arrivals, and a group that gets through marks `out[1 + id]`.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { load, run } from "#api/index.js";
import { ENGINES } from "../checks/engines.js";
import { linesOf } from "../checks/twins.js";

const GROUPS = 6;

async function runRow(code, options, { groups = GROUPS, groupSize = 1 } = {}) {
  const start = "v_mov_b32 v3, 0\nv_mov_b32 v4, 1\nv_mov_b32 v7, 0\ns_mov_b32 s20, 0";
  const end = "v_lshlrev_b32_e64 v5, 2, s12\nglobal_store_b32 v5, v4, s[10:11] offset:4";
  const program = await load(linesOf({ code: `${start}\n${code}\n${end}` }).join("\n"), { name: "row.s" });
  const buffer = { buffer: { dtype: "u32", count: 1024, fill: 0 } };
  const launch = { groups, groupSize, args: [buffer, buffer] };
  // With one unit, the cycle engine too starts only some of the groups.
  const timing = options.engine === "cycle" ? { computeUnits: 1 } : undefined;
  const result = await run(program, { launch, checks: ["deadlock"], maxInstructions: 2e7, timing, ...options });
  return { ...result, marks: [...result.buffers.arg1.data.subarray(1, 1 + groups)] };
}

function assertFinishes({ error, findings, marks }) {
  assert.equal([error?.message, findings, marks], [undefined, [], marks.map(() => 1)]);
}

function assertDeadlock({ findings }, instruction) {
  assert.equal(
    findings.map(({ kind, at }) => [kind, at.instruction.split(" ")[0]]),
    [["endless-spin", instruction]],
  );
}

const LOAD = "global_load_b32 v2, v3, s[10:11] glc";

/** A barrier across the grid, which does something after each failed try. */
const barrier = (arrivals, meanwhile, poll = LOAD) => `global_atomic_add_u32 v3, v4, s[10:11]
  1: ${poll}
  s_waitcnt vmcnt(0)
  v_cmp_gt_u32 vcc_lo, ${arrivals}, v2
  s_cbranch_vccz 9f
  ${meanwhile}
  s_branch 1b
  9:`;

const trapAfter = (tries) => `s_add_u32 s20, s20, 1
  s_cmp_lt_u32 s20, ${tries}
  s_cbranch_scc1 2f
  s_trap 2
  2:`;

const PASTIMES = {
  "watches the clock": `s_getreg_b32 s21, hwreg(HW_REG_SHADER_CYCLES)
    2: s_getreg_b32 s22, hwreg(HW_REG_SHADER_CYCLES)
    s_sub_u32 s22, s22, s21
    s_cmp_lt_u32 s22, 40
    s_cbranch_scc1 2b`,
  "backs off under EXEC, with its count in scratch": `scratch_store_b32 off, v7, off
    s_mov_b32 s21, exec_lo
    v_and_b32 v6, 7, v7
    2: s_sleep 1
    v_add_nc_u32 v6, -1, v6
    v_cmpx_lt_i32 0, v6
    s_cbranch_execnz 2b
    s_mov_b32 exec_lo, s21
    scratch_load_b32 v7, off, off
    s_waitcnt vmcnt(0)
    v_add_nc_u32 v7, 1, v7`,
  "counts in global memory": "global_atomic_add_u32 v3, v4, s[10:11] offset:2048",
};

for (const engine of ENGINES) {
  for (const [name, meanwhile] of Object.entries(PASTIMES)) {
    test(`${engine}: a wait that ${name} ends when all arrive, and is a deadlock if one does not`, async () => {
      assertFinishes(await runRow(barrier(GROUPS, meanwhile), { engine }));
      assertDeadlock(await runRow(barrier(GROUPS + 1, meanwhile), { engine }), "global_load_b32");
    });
  }

  test(`${engine}: a wait of 1,000 tries runs out only if a group never comes`, async () => {
    assertFinishes(await runRow(barrier(70, trapAfter(1000)), { engine }, { groups: 70 }));
    const { findings, error } = await runRow(barrier(GROUPS + 1, trapAfter(1000)), { engine });
    assert.equal(findings, []);
    assert.match(error.message, "trapped");
  });
}

test("a wait of 1,000 tries does not run out on two threads", async () => {
  assertFinishes(await runRow(barrier(GROUPS, trapAfter(1000)), { threads: 2 }));
});

test("an atomic that changes nothing is a poll", async () => {
  const poll = "global_atomic_add_u32 v2, v3, v7, s[10:11] glc";
  const count = "s_add_u32 s20, s20, 1";
  assertFinishes(await runRow(barrier(GROUPS, count, poll), {}));
  assertDeadlock(await runRow(barrier(GROUPS + 1, count, poll), {}), "global_atomic_add_u32");
});

test("a wait is noticed at a poll that was translated while no wave had to wait", async () => {
  const code = `v_lshlrev_b32_e64 v5, 2, s12
    global_store_b32 v5, v4, s[10:11] offset:2048
    s_cmp_eq_u32 s12, 190
    s_cselect_b32 s21, 20, 0
    v_add_nc_u32 v5, s21, v5
    1: global_load_b32 v2, v5, s[10:11] offset:2048 glc
    s_waitcnt vmcnt(0)
    ${trapAfter(1000)}
    v_cmp_eq_u32 vcc_lo, 0, v2
    s_cbranch_vccnz 1b`;
  assertFinishes(await runRow(code, { threads: 1 }, { groups: 200 }));
});

// Each of these polls a word that never changes, for longer than it takes to look for a deadlock, and then ends.
const WAYS_OUT = {
  "a counter in scratch": `scratch_store_b32 off, v7, off
    scratch_load_b32 v7, off, off
    s_waitcnt vmcnt(0)
    v_add_nc_u32 v7, 1, v7
    v_cmp_eq_u32 vcc_lo, 30000, v7
    s_cbranch_vccnz 9f`,
  "a counter in global memory": `global_atomic_add_u32 v6, v3, v4, s[10:11] offset:2048 glc
    s_waitcnt vmcnt(0)
    v_cmp_eq_u32 vcc_lo, 30000, v6
    s_cbranch_vccnz 9f`,
  "the clock": `s_getreg_b32 s21, hwreg(HW_REG_SHADER_CYCLES)
    s_cmp_gt_u32 s21, 300000
    s_cbranch_scc1 9f`,
  "a rare mix of branches that each go both ways": `s_add_u32 s20, s20, 1
    s_mov_b32 s21, 1
    .irp bit, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
      s_bitcmp1_b32 s20, \\bit
      s_cbranch_scc1 2f
      s_mov_b32 s21, 0
      2:
    .endr
    s_cmp_eq_u32 s21, 1
    s_cbranch_scc1 9f`,
};

for (const [name, wayOut] of Object.entries(WAYS_OUT)) {
  test(`a wait that ends by ${name} is no deadlock`, async () => {
    assertFinishes(await runRow(barrier(2, wayOut), {}, { groups: 1 }));
  });
}

test("a wait that ends when its lanes disagree is no deadlock", async () => {
  const wayOut = `v_add3_u32 v7, v7, v0, 1
    v_cmp_lt_u32 vcc_lo, 60000, v7
    s_cmp_eq_u32 vcc_lo, 2
    s_cbranch_scc1 9f`;
  assertFinishes(await runRow(barrier(3, wayOut), {}, { groups: 1, groupSize: 2 }));
});

test("a wave is not blocked if another will store after its own time-out", async () => {
  const raiseFlagLate = `s_add_u32 s20, s20, s12
    s_cmp_lt_u32 s20, 30000
    s_cbranch_scc1 2f
    v_mov_b32 v6, 3
    global_store_b32 v3, v6, s[10:11]
    2:`;
  assertFinishes(await runRow(barrier(3, raiseFlagLate), { threads: 1 }, { groups: 2 }));
});

// Each group takes a ticket before its loop and one after, and marks itself only if no other group came between.
const BUSY_LOOPS = {
  "decides nothing by its marked read": "v_add_nc_u32 v7, v7, v2",
  "computes, and looks at a flag in passing": `v_cmp_ne_u32 vcc_lo, 0, v2
    s_cbranch_vccnz 2f
    .rept 10
      v_mad_u32_u24 v7, v7, 5, v0
    .endr`,
};

for (const [name, body] of Object.entries(BUSY_LOOPS)) {
  test(`a long loop that ${name} lets no other group in`, async () => {
    const code = `global_atomic_add_u32 v8, v1, v4, s[10:11] offset:2048 glc
      1: global_load_b32 v2, v3, s[8:9] glc
      s_waitcnt vmcnt(0)
      ${body}
      s_add_u32 s20, s20, 1
      s_cmp_lt_u32 s20, 20000
      s_cbranch_scc1 1b
      2: global_atomic_add_u32 v4, v1, v4, s[10:11] offset:2048 glc
      s_waitcnt vmcnt(0)
      v_sub_nc_u32 v4, v4, v8`;
    assertFinishes(await runRow(code, { threads: 1 }, { groupSize: 32 }));
  });
}

test.run();
