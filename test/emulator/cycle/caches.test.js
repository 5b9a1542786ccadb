import { test } from "uvu";
import * as assert from "uvu/assert";
import { profileRow } from "./support.js";

// What LLVM emits at agent scope, from "Memory Model" in AMDGPUUsage.
const GFX9 = { loads: "s_waitcnt vmcnt(0)", stores: "s_waitcnt vmcnt(0)", scalars: "s_waitcnt lgkmcnt(0)" };
const GFX10 = { ...GFX9, stores: "s_waitcnt_vscnt null, 0" };
const GFX12 = { loads: "s_wait_loadcnt 0", stores: "s_wait_storecnt 0", scalars: "s_wait_kmcnt 0" };
const TARGETS = {
  gfx900: { ...GFX9, pollBits: "glc", acquire: "buffer_wbinvl1_vol" },
  gfx90a: { ...GFX9, pollBits: "glc", acquire: "buffer_wbinvl1_vol" },
  gfx942: { ...GFX9, pollBits: "sc1", flagBits: "sc1", acquire: "buffer_inv sc1", writeBack: "buffer_wbl2 sc1" },
  gfx950: { ...GFX9, pollBits: "sc1", flagBits: "sc1", acquire: "buffer_inv sc1", writeBack: "buffer_wbl2 sc1" },
  gfx1030: { ...GFX10, pollBits: "glc dlc", acquire: "buffer_gl1_inv\nbuffer_gl0_inv" },
  gfx1100: { ...GFX10, pollBits: "glc", acquire: "buffer_gl1_inv\nbuffer_gl0_inv" },
  gfx1200: {
    ...GFX12,
    pollBits: "scope:SCOPE_DEV",
    flagBits: "scope:SCOPE_DEV",
    acquire: "global_inv scope:SCOPE_DEV",
  },
};

const DATA = "s[8:9]";
const READ = `global_load_dword v2, v1, ${DATA}`;
const WRITE = `global_store_dword v1, v2, ${DATA}`;
const FLAG = "s[10:11] offset:1024";
/** Lane 5's word of `in`, before and after the writer stores it. */
const OLD = 5;
const NEW = 105;

const waveSizeOf = (target) => (target.startsWith("gfx9") ? 64 : 32);

/** Group 0 stores a message and raises a flag. Group 1 waits for that, and copies it to `out`. */
function handOver({ target, fields, ...changes }) {
  const { loads, stores, writeBack = "" } = TARGETS[target];
  const defaults = { write: WRITE, release: `${writeBack}\n${stores}`, flagBits: "", eachPoll: "", read: READ };
  const { write, release, flagBits, pollBits, eachPoll, acquire, read } = {
    ...defaults,
    ...TARGETS[target],
    ...changes,
  };
  const code = `v_mov_b32 v3, 0
    s_cmp_eq_u32 s12, 0
    s_cbranch_scc0 1f
    v_mov_b32 v2, ${NEW}
    v_mov_b32 v4, 1
    ${write}
    ${release}
    global_store_dword v3, v4, ${FLAG} ${flagBits}
    s_endpgm
  1:
    global_load_dword v4, v3, ${FLAG} ${pollBits}
    ${loads}
    ${eachPoll}
    v_readfirstlane_b32 s13, v4
    s_cmp_eq_u32 s13, 0
    s_cbranch_scc1 1b
    ${acquire}
    ${read}
    ${loads}
    global_store_dword v1, v2, s[10:11]`;
  return { target, fields, code, groups: 2, groupSize: 32 };
}

/** The second wave of a group stores, and after a barrier the first copies that to `out`. */
function acrossBarrier({ target, fields, acquire = "" }) {
  const { loads, stores } = TARGETS[target];
  const size = waveSizeOf(target);
  const code = `v_and_b32 v1, ${4 * size - 1}, v1
    v_mov_b32 v2, ${NEW}
    v_readfirstlane_b32 s13, v0
    s_cmp_eq_u32 s13, 0
    s_cbranch_scc1 1f
    ${WRITE}
    ${stores}
    s_endpgm
  1:
    ${target === "gfx1200" ? "s_barrier_signal -1\ns_barrier_wait -1" : "s_barrier"}
    ${acquire}
    ${READ}
    ${loads}
    global_store_dword v1, v2, s[10:11]`;
  return { target, fields, code, groupSize: 2 * size };
}

const scalarRead = (target, bits = "") => `s_load_dword s14, ${DATA}, 20 ${bits}
  ${TARGETS[target].scalars}
  v_mov_b32 v2, s14`;

const SCALAR_WRITE = `s_mov_b32 s14, ${NEW}\ns_store_dword s14, ${DATA}, 20`;
const WGP_MODE = { workgroup_processor_mode: 1 };
const CU_MODE = { workgroup_processor_mode: 0 };
const TG_SPLIT = { tg_split: 1 };

const laneFive = async (row, options) => {
  const { out, error } = await profileRow(row, options);
  assert.is(error?.message, undefined);
  return out[5];
};

function isFresh(name, row) {
  test(`${row.target}: the data is new ${name}`, async () => {
    for (const completion of ["random", "latest"]) assert.is(await laneFive(row, { completion }), NEW, completion);
  });
}

function isStale(name, row) {
  test(`${row.target}: the data is old ${name}`, async () => assert.is(await laneFive(row), OLD));
}

for (const [target, { pollBits, flagBits = "", stores, acquire }] of Object.entries(TARGETS)) {
  isFresh("after a release and an acquire", handOver({ target }));
  isStale("with no invalidate", handOver({ target, acquire: "" }));
  const passing = { write: `${WRITE} ${flagBits}`, release: stores, acquire: "", read: `${READ} ${pollBits}` };
  isFresh("if both sides pass the caches", handOver({ target, ...passing }));
  isFresh("once a load has passed the caches", handOver({ target, acquire: `${READ} ${pollBits}` }));
  const read = scalarRead(target);
  isStale("in the scalar cache", handOver({ target, read }));
  isFresh("after a scalar invalidate", handOver({ target, acquire: `${acquire}\ns_dcache_inv`, read }));
}

for (const target of ["gfx1030", "gfx1100"]) {
  isStale("in the near cache", handOver({ target, acquire: "buffer_gl1_inv" }));
  isStale("in the outer cache", handOver({ target, acquire: "buffer_gl0_inv" }));
  isStale("if the near cache is invalidated first", handOver({ target, acquire: "buffer_gl0_inv\nbuffer_gl1_inv" }));
  const read = scalarRead(target);
  isStale("where the scalar cache fills from", handOver({ target, acquire: "s_dcache_inv", read }));
}
isStale("if a load passes only the near cache", handOver({ target: "gfx1030", acquire: "", read: `${READ} glc` }));
isStale("after an invalidate of CU scope", handOver({ target: "gfx1200", acquire: "global_inv" }));

for (const target of ["gfx942", "gfx950"]) {
  const { stores, writeBack } = TARGETS[target];
  isStale("with no write-back", handOver({ target, release: stores }));
  isStale("if the flag overtakes the write-back", handOver({ target, release: `${stores}\n${writeBack}` }));
  isStale("if the write-back comes first", handOver({ target, write: `${writeBack}\n${WRITE}`, release: stores }));
  isStale("in memory while it is dirty", handOver({ target, release: stores, read: `${READ} sc1` }));
}

for (const [check, writeBack] of [
  [isStale, ""],
  [isFresh, "s_dcache_wb"],
]) {
  const row = handOver({ target: "gfx90a", write: SCALAR_WRITE, release: `${writeBack}\n${GFX9.scalars}` });
  check(`after a scalar store and ${writeBack || "no write-back"}`, row);
}

for (const [target, together, apart, acquire] of [
  ["gfx90a", {}, TG_SPLIT, "buffer_wbinvl1_vol"],
  ["gfx942", {}, TG_SPLIT, "buffer_inv sc0"],
  ["gfx1030", CU_MODE, WGP_MODE, "buffer_gl0_inv"],
  ["gfx1100", CU_MODE, WGP_MODE, "buffer_gl0_inv"],
  ["gfx1200", CU_MODE, WGP_MODE, "global_inv scope:SCOPE_SE"],
]) {
  isFresh("after a bare barrier on one compute unit", acrossBarrier({ target, fields: together }));
  isStale("after a bare barrier in a split group", acrossBarrier({ target, fields: apart }));
  isFresh("after a barrier and an acquire in a split group", acrossBarrier({ target, fields: apart, acquire }));
}

for (const target of ["gfx90a", "gfx942"]) {
  // The second wave tells the first through LDS, with its store pending, and lives on so that its end does not help.
  const write = `v_readfirstlane_b32 s13, v0
    s_cmp_eq_u32 s13, 0
    s_cbranch_scc1 2f
    v_and_b32 v1, 255, v1
    ${WRITE} ${TARGETS[target].flagBits ?? ""}
    ds_write_b32 v3, v4
    s_waitcnt lgkmcnt(0)
    s_sleep 127
    s_endpgm
  2:
    ds_read_b32 v5, v3
    s_waitcnt lgkmcnt(0)
    v_cmp_ne_u32 vcc, 1, v5
    s_cbranch_vccnz 2b`;
  isFresh("if one wave releases what another has pending", { ...handOver({ target, write }), groupSize: 128 });
}

isFresh(
  "for a poll that invalidates on each trip",
  handOver({ target: "gfx90a", pollBits: "", eachPoll: "buffer_wbinvl1" }),
);
isFresh("once a dirty flag has been evicted", handOver({ target: "gfx942", flagBits: "" }));

test("a poll that hits its own cache never ends", async () => {
  const { findings, finished } = await profileRow(handOver({ target: "gfx90a", pollBits: "" }), {
    checks: ["deadlock"],
  });
  assert.not.ok(finished);
  assert.match(findings[0].at.instruction, "global_load_dword v4");
});

test("groups that share a word see their own bytes, and all bytes land in the end", async () => {
  const code = `v_add_u32 v3, s12, v1
    v_add_u32 v2, s12, v0
    global_store_byte v3, v2, s[10:11]
    s_waitcnt vmcnt(0)
    global_load_ubyte v2, v3, s[10:11]
    s_waitcnt vmcnt(0)
    global_store_byte v3, v2, s[10:11] offset:1024`;
  const { out } = await profileRow({ target: "gfx942", code, groups: 4 });
  assert.equal([out[5], out[256 + 5]], [0x08070605, 0x08070605]);
});

test("caches hold no data when memory is early", async () => {
  assert.is(await laneFive(handOver({ target: "gfx1100", acquire: "" }), { completion: "earliest" }), NEW);
});

test("after a finding the wave goes on as if it had invalidated", async () => {
  const { findings, out } = await profileRow(handOver({ target: "gfx1100", acquire: "" }), { checks: ["stale-cache"] });
  assert.equal(
    findings.map(({ rule }) => rule),
    ["stale-cache"],
  );
  assert.is(out[5], NEW);
});

test.run();
