// The verdicts follow "Memory Model" in LLVM's AMDGPUUsage.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { fix, lint, load as loadProgram } from "#api/index.js";
import { bodyOf, CALL, load, program, RETURN, STORE } from "./support.js";

/** In a body, "[+ X]" is only in the clean twin, and "[- X]" only in the faulty one. */
const [ADDED, REMOVED] = [/\[\+ (.*?)\](?!\])/g, /\[- (.*?)\](?!\])/g];
const faulty = (body) => body.replace(ADDED, "").replace(REMOVED, "$1");
const clean = (body) => body.replace(REMOVED, "").replace(ADDED, "$1");

async function findingsIn(target, body, options) {
  const text = program(target, `${body}; s_endpgm`, options);
  return (await lint(await loadProgram(text), { checks: ["stale-cache"] })).findings;
}

/** A "?" marks a fault that is not certain. */
const summary = (findings) =>
  findings.map(({ kind, certain, at }) => `${kind}${certain ? "" : "?"} ${at.instruction.split(" ")[0]}`);

const WAIT = "s_waitcnt vmcnt(0)";
const WRITE_BACK = "buffer_wbl2 sc1";
const SET_FLAG = "global_store_dword v0, v1, s[2:3] sc1";
const COUNT = "global_atomic_add v0, v1, s[2:3]";
const FLAG = "global_load_dword v1, v0, s[2:3]";
const [NEAR, OUTER] = ["buffer_gl0_inv", "buffer_gl1_inv"];
const ENTER = "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)";
const CU_MODE = { descriptor: { workgroup_processor_mode: 0 } };
const WGP_MODE = { descriptor: { workgroup_processor_mode: 1 } };
const TG_SPLIT = { descriptor: { tg_split: 1 } };

const spin = (body, vcc = "vcc") => `loop:; ${body}; v_cmp_eq_u32 ${vcc}, 0, v1; s_cbranch_vccnz loop`;
const spin64 = (body) => spin(`${body}; ${WAIT}`);

const UNAWAITED = "write-back-not-awaited";
const OUT_OF_ORDER = "invalidates-out-of-order global_load_dword";
const EARLY = "no-invalidate global_load_dword";
const POLL = "poll-hits-cache global_load_dword";

// biome-ignore format: a table
const TWINS = [
  ["a write-back before a marked store", "gfx942", `${STORE}; ${WRITE_BACK}; [+ ${WAIT}]; ${SET_FLAG}`, `${UNAWAITED} global_store_dword`],
  ["a write-back before an atomic", "gfx950", `${STORE}; ${WRITE_BACK}; [+ ${WAIT}]; ${COUNT}`, `${UNAWAITED} global_atomic_add`],
  ["a count that leaves the write-back pending", "gfx942", `${STORE}; ${WRITE_BACK}; [+ ${load(2)}]; s_waitcnt vmcnt(1); ${COUNT}`, `${UNAWAITED} global_atomic_add`],
  ["a wait that a branch can skip", "gfx942", `${STORE}; ${WRITE_BACK}; [- s_cbranch_scc0 join]; ${WAIT}; join:; ${COUNT}`, `${UNAWAITED}? global_atomic_add`],
  ["a write-back of another wave's stores", "gfx942", `s_cbranch_scc0 other; s_barrier; ${WRITE_BACK}; [+ ${WAIT}]; ${COUNT}; s_endpgm; other:; ${STORE}; s_barrier`, `${UNAWAITED} global_atomic_add`],
  ["a barrier, which completes no write-back", "gfx942", `${STORE}; ${WRITE_BACK}; [+ ${WAIT}]; s_barrier; ${COUNT}`, `${UNAWAITED} global_atomic_add`],
  ["a write-back before a loop that swaps", "gfx942", `${STORE}; ${WRITE_BACK}; [+ ${WAIT}]; ${spin64("global_atomic_cmpswap v1, v0, v[2:3], s[2:3] sc0")}`, `${UNAWAITED}? global_atomic_cmpswap`],
  ["a write-back of the scalar cache", "gfx900", `s_store_dword s4, s[0:1], 0; s_dcache_wb; [+ s_waitcnt lgkmcnt(0)]; ${COUNT}`, `${UNAWAITED} global_atomic_add`],

  ["the near cache before the outer", "gfx1030", `[- ${NEAR}]; ${OUTER}; [+ ${NEAR}]; ${load(2)}; ${load(3)}`, OUT_OF_ORDER],
  ["no second near invalidate", "gfx1100", `${NEAR}; ${OUTER}; [+ ${NEAR}]; global_load_b32 v2, v0, s[0:1]`, "invalidates-out-of-order global_load_b32"],
  ["a load that does not pass the caches", "gfx1030", `${NEAR}; ${OUTER}; ${load(2)} [+ glc dlc]`, OUT_OF_ORDER],
  ["the wrong order in a polling loop", "gfx1030", `${spin(`${FLAG} glc dlc; ${WAIT}; [- ${NEAR}]; ${OUTER}; [+ ${NEAR}]`, "vcc_lo")}; ${load(2)}`, OUT_OF_ORDER],

  ["an invalidate before the flag has arrived", "gfx942", `${spin64(`${FLAG} sc1; [+ ${WAIT}]; buffer_inv sc1`)}; ${load(2)}`, EARLY],
  ["an early invalidate and no later one", "gfx90a", `${spin64(`${FLAG} glc; buffer_wbinvl1_vol`)}; [+ buffer_wbinvl1_vol]; ${load(2)}`, EARLY],
  ["an invalidate before a lock is taken", "gfx900", `${spin64(`global_atomic_swap v1, v0, v2, s[2:3] glc; [+ ${WAIT}]; buffer_wbinvl1_vol`)}; ${load(2)}`, EARLY],

  ["a cached poll in tgsplit", "gfx90a", spin64(`${FLAG} [+ glc]; s_sleep 1`), POLL, TG_SPLIT],
  ["a cached poll with no invalidate", "gfx1030", spin(`${FLAG}; ${WAIT}; [+ ${NEAR}]`, "vcc_lo"), POLL, WGP_MODE],
  ["a cached poll that lanes leave one by one", "gfx942", `s_mov_b64 s[4:5], 0; loop:; ${FLAG} [+ sc0]; ${WAIT}; v_cmp_ne_u32 vcc, 0, v1; s_or_b64 s[4:5], vcc, s[4:5]; s_andn2_b64 exec, exec, s[4:5]; s_cbranch_execnz loop`, POLL, TG_SPLIT],
  ["a poll through the scalar cache", "gfx942", "loop:; s_load_dword s4, s[2:3], 0 [+ glc]; s_waitcnt lgkmcnt(0); s_cmp_eq_u32 s4, 0; s_cbranch_scc1 loop", "poll-hits-cache s_load_dword"],
];

for (const [name, target, body, expected, options] of TWINS) {
  test(`reports ${name}, and not its twin`, async () => {
    assert.equal(summary(await findingsIn(target, faulty(body), options)), [expected]);
    assert.equal(summary(await findingsIn(target, clean(body), options)), []);
  });
}

const BOUNDED = "s_add_u32 s4, s4, 1; s_cmp_eq_u32 s4, 99; s_cbranch_scc1 out";
const BOUNDED_IN_LANE =
  "v_readlane_b32 s4, v5, 0; s_add_u32 s4, s4, 1; v_writelane_b32 v5, s4, 0; v_writelane_b32 v5, s6, 1; s_cmp_eq_u32 s4, 99; s_cbranch_scc1 out";
const TIMED = "s_getreg_b32 s4, hwreg(HW_REG_SHADER_CYCLES); s_cmp_gt_u32 s4, s5; s_cbranch_scc1 out";
const ONE_LANE_A_TRIP =
  "s_ff1_i32_b64 s4, exec; s_lshl_b64 s[4:5], 1, s4; s_andn2_b64 exec, exec, s[4:5]; s_cbranch_execz out";

// biome-ignore format: a table
const CORRECT = [
  ["a write-back for other agents", "gfx90a", `${STORE}; ${WAIT}; buffer_wbl2; ${COUNT}`],
  ["a write-back with nothing to write", "gfx942", `${WRITE_BACK}; ${COUNT}`],
  ["a second write-back with nothing new to write", "gfx942", `${STORE}; ${WRITE_BACK}; ${WAIT}; ${COUNT}; ${WRITE_BACK}; ${COUNT}`],
  ["a write-back after stores that need none", "gfx942", `${STORE} sc1; scratch_store_dword off, v0, s4; ${WAIT}; ${WRITE_BACK}; ${COUNT}`],
  ["marked data under a write-back, and then the release", "gfx942", `${STORE}; ${WRITE_BACK}; ${STORE} sc1; ${WAIT}; ${SET_FLAG}`],
  ["a flag for the group under a write-back", "gfx942", `${STORE}; ${WRITE_BACK}; ds_add_u32 v0, v1; ${STORE} sc0`],
  ["a wait and a release under one condition", "gfx942", `${STORE}; ${WRITE_BACK}; s_cmp_eq_u32 s4, 0; s_cbranch_scc1 a; ${WAIT}; a:; s_cmp_eq_u32 s4, 0; s_cbranch_scc1 b; ${COUNT}; b:`],
  ["a callee that waits", "gfx942", `${STORE}; ${WRITE_BACK}; ${CALL}; ${COUNT}`, { functions: { f: `${ENTER}; ${RETURN}` } }],
  ["two acquires in a row", "gfx1030", `${OUTER}; ${NEAR}; ${OUTER}; ${NEAR}; ${load(2)}`],
  ["a spare outer invalidate", "gfx1030", `${OUTER}; ${NEAR}; ${OUTER}; ${load(2)}`],
  ["a reload from the stack after the wrong order", "gfx1030", `${NEAR}; ${OUTER}; buffer_load_dword v2, off, s[0:3], 0`, { descriptor: { user_sgpr_private_segment_buffer: 1 } }],
  ["a relaxed load that is pending at an invalidate", "gfx942", `${FLAG} sc1; buffer_inv sc1; ${WAIT}; ${load(2)}`],
  ["an invalidate for the next trip of a cached poll", "gfx90a", `${spin64(`${FLAG}; buffer_wbinvl1_vol`)}; ${load(2)}`, TG_SPLIT],
  ["a cached poll in a group that shares its L1", "gfx90a", spin64(FLAG)],
  ["a cached poll in CU mode", "gfx1030", spin(`${FLAG}; ${WAIT}`, "vcc_lo"), CU_MODE],
  ["a poll of LDS", "gfx1030", spin("ds_read_b32 v1, v0; s_waitcnt lgkmcnt(0)", "vcc_lo"), WGP_MODE],
  ["a flat poll, which may be of LDS", "gfx1030", spin("flat_load_dword v1, v[2:3]; s_waitcnt 0", "vcc_lo"), WGP_MODE],
  ["a search", "gfx90a", spin64(`${FLAG}; v_add_u32 v0, 4, v0`), TG_SPLIT],
  ["a walk along a list", "gfx90a", spin64("global_load_dword v1, v1, s[2:3]"), TG_SPLIT],
  ["a poll that counts its trips", "gfx90a", `${spin64(`${BOUNDED}; ${FLAG}`)}; out:`, TG_SPLIT],
  ["a poll that counts in a lane", "gfx90a", `${spin64(`${BOUNDED_IN_LANE}; ${FLAG}`)}; out:`, TG_SPLIT],
  ["a poll that watches the clock", "gfx1030", `${spin(`${TIMED}; ${FLAG}; ${WAIT}`, "vcc_lo")}; out:`, WGP_MODE],
  ["a loop that drops a lane on each trip", "gfx90a", `${spin64(`${ONE_LANE_A_TRIP}; ${FLAG}`)}; out:`, TG_SPLIT],
];

for (const [name, target, body, options] of CORRECT) {
  test(`passes ${name}`, async () => assert.equal(summary(await findingsIn(target, body, options)), []));
}

test("a callee's write-back may be of its caller's stores", async () => {
  const found = await findingsIn("gfx942", CALL, { functions: { f: `${ENTER}; ${WRITE_BACK}; ${COUNT}; ${RETURN}` } });
  assert.equal(summary(found), [`${UNAWAITED} global_atomic_add`]);
});

test("names the write-back, the wait, and the branch that skips it", async () => {
  const [found] = await findingsIn("gfx942", `${STORE}; ${WRITE_BACK}; s_cbranch_scc0 join; ${WAIT}; join:; ${COUNT}`);
  assert.equal(
    found.related.map(({ role, instruction }) => [role, instruction]),
    [["write-back", WRITE_BACK]],
  );
  assert.is(found.fix, `${WAIT} after the write-back`);
  assert.equal(
    found.path.map(({ instruction }) => instruction.split(" ")[0]),
    ["s_cbranch_scc0"],
  );
});

test("fix awaits a write-back before the release", async () => {
  const body = `${STORE}; ${WRITE_BACK}; v_mov_b32 v1, 1; [+ ${WAIT}]; ${SET_FLAG}; s_endpgm`;
  assert.is(bodyOf((await fix(program("gfx942", faulty(body)))).text), clean(body));
});

test.run();
