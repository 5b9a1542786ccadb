import { test } from "uvu";
import * as assert from "uvu/assert";
import { profileRow } from "./support.js";

const STORE = "global_store_b32 v1, v2, s[10:11]";
const GFX9_STORE = "global_store_dword v1, v2, s[10:11]";

// Lane 5 stores `stale` without the line marked +, if memory is late, and `right` otherwise.
const ROWS = [
  {
    name: "an early read of a global load",
    code: `v_mov_b32 v2, 77
      global_load_b32 v2, v1, s[8:9]
    + s_waitcnt vmcnt(0)
      ${STORE}`,
    stale: 77,
    right: 5,
  },
  {
    name: "an early read of a scalar load",
    code: `s_mov_b32 s20, 77
      s_load_b32 s20, s[8:9], 12
    + s_waitcnt lgkmcnt(0)
      v_mov_b32 v2, s20
      ${STORE}`,
    stale: 77,
    right: 3,
  },
  {
    name: "a wait that covers only the older load",
    code: `v_mov_b32 v3, 70
      global_load_b32 v2, v1, s[8:9]
      global_load_b32 v3, v1, s[8:9] offset:400
    - s_waitcnt vmcnt(1)
    + s_waitcnt vmcnt(0)
      v_add_nc_u32 v2, v2, v3
      ${STORE}`,
    stale: 75,
    right: 110,
  },
  {
    name: "a write under a pending load",
    code: `global_load_b32 v2, v1, s[8:9]
    + s_waitcnt vmcnt(0)
      v_mov_b32 v2, 77
      s_waitcnt vmcnt(0)
      ${STORE}`,
    stale: 5,
    right: 77,
  },
  {
    name: "two loads into one register on gfx12",
    target: "gfx1200",
    code: `global_load_b32 v2, v1, s[8:9]
    + s_wait_loadcnt 0
      global_load_b32 v2, v1, s[8:9] offset:400
      s_wait_loadcnt 0
      ${STORE}`,
    stale: 5,
    right: 105,
  },
  {
    name: "an early read of the half that a d16 load fills",
    code: `v_mov_b32 v2, 0x70007
      global_load_d16_b16 v2, v1, s[8:9]
      s_waitcnt vmcnt(0)
      global_load_d16_hi_b16 v2, v1, s[8:9]
    + s_waitcnt vmcnt(0)
      ${STORE}`,
    stale: 0x70005,
    right: 0x50005,
  },
  {
    name: "an LDS store that is pending at a barrier",
    groupSize: 64,
    code: `v_xor_b32 v3, 128, v1
      ds_store_b32 v3, v0
    + s_waitcnt lgkmcnt(0)
      s_barrier
      ds_load_b32 v2, v1
      s_waitcnt lgkmcnt(0)
      ${STORE}`,
    stale: 0,
    right: 37,
  },
  {
    name: "an early read of LDS that a direct load fills",
    target: "gfx942",
    code: `s_mov_b32 m0, 0
      s_nop 0
      global_load_lds_dword v1, s[8:9]
    + s_waitcnt vmcnt(0)
      ds_read_b32 v2, v1
      s_waitcnt lgkmcnt(0)
      ${GFX9_STORE}`,
    stale: 0,
    right: 5,
  },
  {
    name: "a scratch store that is pending when the VGPRs are released",
    code: `scratch_store_b32 off, v0, off
    + s_waitcnt_vscnt null, 0
      s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
      scratch_load_b32 v2, off, off
      s_waitcnt vmcnt(0)
      ${STORE}`,
    stale: 0,
    right: 5,
  },
];

const laneFive = async (row, options) => (await profileRow(row, options)).out[5];

for (const row of ROWS) {
  test(`${row.name} goes wrong when memory is late, and is lucky when it is early`, async () => {
    assert.is(await laneFive(row, { completion: "latest" }), row.stale);
    assert.is(await laneFive(row, { completion: "earliest" }), row.right);
  });
  test(`${row.name} is mended by its wait under every policy`, async () => {
    for (const completion of ["latest", "random"]) {
      assert.is(await laneFive(row, { isFaulty: false, completion }), row.right);
    }
  });
}

test("a wave sees its own stores in order, and loads into one register land in order before gfx12", async () => {
  const code = `global_store_b32 v1, v0, s[10:11] offset:1024
    global_store_b32 v1, v1, s[10:11] offset:1024
    global_load_b32 v2, v1, s[8:9]
    global_load_b32 v2, v1, s[10:11] offset:1024
    s_waitcnt vmcnt(0)
    ${STORE}`;
  assert.is(await laneFive({ code }, { completion: "latest" }), 20);
});

test("a wait on the LDS counter publishes the lanes of a flat store that went to LDS", async () => {
  const code = `s_mov_b64 s[14:15], src_shared_base
    v_xor_b32 v4, 128, v1
    v_mov_b32 v5, s15
    v_cmpx_eq_u32 32, v0
    v_dual_mov_b32 v4, s10 :: v_dual_mov_b32 v5, s11
    s_mov_b32 exec_lo, -1
    flat_store_b32 v[4:5], v0
    s_waitcnt lgkmcnt(0)
    s_barrier
    ds_load_b32 v2, v1
    s_waitcnt lgkmcnt(0)
    ${STORE}`;
  assert.is(await laneFive({ code, groupSize: 64 }, { completion: "latest" }), 37);
});

test("a load leaves the lanes that were off alone", async () => {
  const code = `s_mov_b32 exec_lo, 1
    global_load_b32 v2, v1, s[8:9] offset:4
    s_mov_b32 exec_lo, -2
    v_mov_b32 v2, 77
    s_mov_b32 exec_lo, -1
    s_waitcnt vmcnt(0)
    ${STORE}`;
  const { out } = await profileRow({ code }, { completion: "latest" });
  assert.equal([out[0], out[1]], [1, 77]);
});

test("after a finding the wave goes on as if it had waited", async () => {
  const { findings, out } = await profileRow(ROWS[0], { checks: "all", completion: "latest" });
  assert.equal(
    findings.map(({ rule }) => rule),
    ["missing-wait"],
  );
  assert.is(out[5], ROWS[0].right);
});

test("the seed fixes the cycles, and other seeds vary them", async () => {
  const cycles = async (seed) => (await profileRow(ROWS[2], { seed })).stats.cycles;
  assert.is(await cycles(1), await cycles(1));
  assert.ok(new Set([await cycles(1), await cycles(2), await cycles(3)]).size > 1);
});

test.run();
