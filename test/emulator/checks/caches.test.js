// The bits and instructions that each row needs are those of "Memory Model" in LLVM's AMDGPUUsage.
import { testTwins } from "./twins.js";

const GFX9 = { load: "global_load_dword", store: "global_store_dword", vcc: "vcc", size: 64 };
const RDNA = { load: "global_load_b32", store: "global_store_b32", vcc: "vcc_lo", size: 32 };
const VMCNT = "s_waitcnt vmcnt(0)";
const VSCNT = "s_waitcnt_vscnt null, 0";
const GL_INV = "buffer_gl1_inv\nbuffer_gl0_inv";
const FAMILIES = {
  gfx900: { ...GFX9, loaded: VMCNT, release: VMCNT, poll: "glc", acquire: "buffer_wbinvl1_vol" },
  gfx942: {
    ...GFX9,
    loaded: VMCNT,
    release: `buffer_wbl2 sc1\n${VMCNT}`,
    raise: "sc1",
    poll: "sc1",
    acquire: "buffer_inv sc1",
  },
  gfx1030: { ...GFX9, vcc: "vcc_lo", size: 32, loaded: VMCNT, release: VSCNT, poll: "glc dlc", acquire: GL_INV },
  gfx1100: { ...RDNA, loaded: VMCNT, release: VSCNT, poll: "glc", acquire: GL_INV },
  gfx1200: {
    ...RDNA,
    loaded: "s_wait_loadcnt 0",
    release: "s_wait_storecnt 0",
    raise: "scope:SCOPE_DEV",
    poll: "scope:SCOPE_DEV",
    acquire: "global_inv scope:SCOPE_DEV",
  },
};

const marked = (mark, text) => text.replace(/^/gm, `${mark} `);
const withoutArrow = (text) => text.replace(" <-", "");

/** Group 0 passes a word for each lane to group 1. `changes` replace parts of it in the faulty kernel. */
function messagePassing(target, changes, mendedChanges = {}) {
  const { load, store, vcc, size, loaded, release, raise = "", poll, acquire } = FAMILIES[target];
  const parts = {
    write: `${store} v1, v0, s[10:11]`,
    release,
    raise: `${store} v3, v4, s[10:11] offset:1024 ${raise}`,
    poll: `${load} v4, v3, s[10:11] offset:1024 ${poll}`,
    acquire,
    read: `${load} v5, v1, s[10:11]${changes.poll || changes.raise ? "" : " <-"}`,
    ...mendedChanges,
  };
  if (changes.raise) parts.poll += " <-";
  const part = (name) =>
    name in changes ? `${marked("-", changes[name])}\n${marked("+", withoutArrow(parts[name]))}` : parts[name];
  const code = `v_mov_b32 v3, 0
    s_cmp_lg_u32 s12, 0
    s_cbranch_scc1 1f
    ${part("write")}
    ${part("release")}
    v_mov_b32 v4, 1
    ${part("raise")}
    s_endpgm
    1:
    ${part("poll")}
    ${loaded}
    v_cmp_eq_u32 ${vcc}, 0, v4
    s_cbranch_vccnz 1b
    ${part("acquire")}
    ${part("read")}`;
  return { rule: "stale-cache", target, groups: 2, groupSize: size, code, needsRun: true };
}

const row = (name, kind, target, changes, message, mendedChanges) => ({
  name: `${target}: ${name}`,
  kind,
  message,
  ...messagePassing(target, changes, mendedChanges),
});

testTwins("between groups", [
  ...Object.keys(FAMILIES).map((target) => row("no acquire", "no-invalidate", target, { acquire: "s_nop 0" })),
  row("an acquire of group scope", "no-invalidate", "gfx942", { acquire: "buffer_inv sc0" }, /L1 and L2/),
  row("an acquire of unit scope", "no-invalidate", "gfx1200", { acquire: "global_inv" }),
  row("only L0 is invalidated", "no-invalidate", "gfx1030", { acquire: "buffer_gl0_inv" }, /in the L1,/),
  row("only L1 is invalidated", "no-invalidate", "gfx1100", { acquire: "buffer_gl1_inv" }, /in the L0,/),
  row("L0 is invalidated first", "invalidates-out-of-order", "gfx1100", { acquire: "buffer_gl0_inv\nbuffer_gl1_inv" }),
  row("no write-back", "no-write-back", "gfx942", { release: VMCNT }),
  row("a write-back with no wait", "write-back-not-awaited", "gfx942", { release: `${VMCNT}\nbuffer_wbl2 sc1` }),
  row("a flag that stays dirty", "no-write-back", "gfx942", {
    raise: "global_store_dword v3, v4, s[10:11] offset:1024",
  }),
  row("a poll without dlc", "poll-hits-cache", "gfx1030", {
    poll: "global_load_dword v4, v3, s[10:11] offset:1024 glc <-",
  }),
  row("a scalar load after the acquire", "stale-scalar-load", "gfx1100", { read: "s_load_b32 s13, s[10:11], 0 <-" }),
  row(
    "a load that passes only L0",
    "no-invalidate",
    "gfx1030",
    { read: "global_load_dword v5, v1, s[10:11] glc <-" },
    /L1/,
    {
      acquire: "s_nop 0",
      read: "global_load_dword v5, v1, s[10:11] glc dlc",
    },
  ),
  row(
    "only the load passes the caches",
    "no-write-back",
    "gfx942",
    { write: "global_store_dword v1, v0, s[10:11]" },
    /L2/,
    {
      write: "global_store_dword v1, v0, s[10:11] sc1",
      release: VMCNT,
      acquire: "s_nop 0",
      read: "global_load_dword v5, v1, s[10:11] sc1 <-",
    },
  ),
]);

// As LLVM expands a float atomicAdd, inside a loop that comes back to the word.
testTwins("an emulated atomic", [
  {
    rule: "stale-cache",
    name: "a stale guess is harmless only if the retries do not load it again",
    target: "gfx90a",
    groups: 4,
    groupSize: 1,
    needsRun: true,
    code: `v_mov_b32 v3, 0
      s_mov_b32 s13, 3
      1: global_load_dword v5, v3, s[10:11] <-
      ${VMCNT}
      2: v_add_u32 v4, 1, v5
      global_atomic_cmpswap v6, v3, v[4:5], s[10:11] glc
      ${VMCNT}
      v_cmp_ne_u32 vcc, v6, v5
      v_mov_b32 v5, v6
    - s_cbranch_vccnz 1b
    + s_cbranch_vccnz 2b
      s_sub_u32 s13, s13, 1
      s_cmp_lg_u32 s13, 0
      s_cbranch_scc1 1b`,
  },
]);

const afterBarrier = (acquire, read = "global_load_b32 v3, v2, s[10:11]") => `v_xor_b32 v2, 128, v1
  global_store_b32 v1, v0, s[10:11]
  ${VSCNT}
  s_barrier
  ${acquire}
  ${read} <-`;

testTwins("within a group", [
  {
    rule: "stale-cache",
    name: "a barrier with no invalidate in WGP mode",
    code: afterBarrier("+ buffer_gl0_inv"),
  },
  {
    rule: "stale-cache",
    name: "the same code is right in CU mode",
    mendedFields: { workgroup_processor_mode: 0 },
    code: afterBarrier(""),
  },
  {
    rule: "stale-cache",
    name: "the invalidate comes before the barrier",
    code: afterBarrier("+ buffer_gl0_inv").replace("s_barrier", "- buffer_gl0_inv\ns_barrier"),
  },
  {
    rule: "stale-cache",
    name: "a scalar load of the wave's own store",
    groupSize: 32,
    code: `global_store_b32 v1, v0, s[10:11]
      ${VSCNT}
    + s_dcache_inv
    + s_gl1_inv
      s_load_b32 s13, s[10:11], 0 <-`,
  },
]);

/** Each group reads a word with the bits of an atomic load, while group 0 stores to it. */
const markedLoad = (use) => `v_mov_b32 v3, 0
  global_load_b32 v4, v3, s[10:11] offset:2048 glc
  ${VMCNT}
  ${use}
  s_cmp_lg_u32 s12, 0
  s_cbranch_scc1 1f
  v_mov_b32 v4, 7
  global_store_b32 v3, v4, s[10:11] offset:2048 <-
  1:`;

testTwins("flags and lanes", [
  {
    rule: "global-race",
    name: "a marked load flows into a result, and steers nothing",
    groups: 2,
    groupSize: 1,
    code: markedLoad(`v_lshlrev_b32 v2, 2, s12
    - global_store_b32 v2, v4, s[10:11]
    + v_cmp_eq_u32 vcc_lo, 0, v4
    + s_cbranch_vccz 1f`),
  },
  {
    rule: "global-race",
    name: "two stores have the bits of volatile, and not those of agent scope",
    target: "gfx942",
    groups: 2,
    code: `v_mov_b32 v2, s12
    - global_store_dword v1, v2, s[10:11] sc0 sc1 <-
    + global_store_dword v1, v2, s[10:11] sc1`,
  },
  {
    rule: "global-race",
    name: "a marked load whose value goes nowhere does not complete the store that it meets",
    code: `v_xor_b32 v2, 128, v1
      global_store_b32 v1, v0, s[10:11]
    + ${VSCNT}
      s_barrier
      buffer_gl0_inv
      global_load_b32 v3, v2, s[10:11] glc
      ${VMCNT}
      global_load_b32 v4, v2, s[10:11] <-`,
  },
  {
    name: "stores of SCOPE_SE are atomic between groups",
    target: "gfx1200",
    groups: 2,
    code: `v_mov_b32 v2, s12
      global_store_b32 v1, v2, s[10:11] scope:SCOPE_SE`,
  },
  {
    name: "an unmarked poll of LDS counts its tries in scratch",
    code: `v_mov_b32 v3, 0
      ds_store_b32 v3, v3
      scratch_store_b32 off, v3, off
      s_waitcnt lgkmcnt(0)
      s_barrier
      v_readfirstlane_b32 s13, v0
      s_cmp_lg_u32 s13, 0
      s_cbranch_scc1 1f
      v_mov_b32 v4, 1
      ds_store_b32 v3, v4
      s_endpgm
      1: ds_load_b32 v4, v3
      s_waitcnt lgkmcnt(0)
      scratch_store_b32 off, v4, off offset:4
      scratch_load_b32 v5, off, off
      scratch_load_b32 v6, off, off offset:4
      ${VMCNT}
      v_add_nc_u32 v5, 1, v5
      scratch_store_b32 off, v5, off
      v_cmp_eq_u32 vcc_lo, 0, v6
      s_cbranch_vccnz 1b`,
  },
  ...["b8", "b32", "b64"].map((width) => ({
    rule: "global-race",
    kind: "lanes-clash",
    name: `lanes of one ${width} store differ at one address`,
    groupSize: 32,
    code: `v_and_b32 v2, 0x78, v1
      v_mov_b32 v4, v2
      v_mov_b32 v5, v2
    - v_mov_b32 ${width === "b64" ? "v5" : "v4"}, v0
      global_store_${width} v2, ${width === "b64" ? "v[4:5]" : "v4"}, s[10:11] <-`,
  })),
]);
