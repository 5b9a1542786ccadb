import { testTwins } from "./twins.js";

const AWAIT = "s_waitcnt vmcnt(0) lgkmcnt(0)";
const STORE_V2 = `${AWAIT}\nglobal_store_dword v1, v2, s[10:11]`;
/** Writes the first 16 bytes of each lane's scratch. */
const FILL = `v_mov_b32 v3, 0\n${[0, 4, 8, 12].map((offset) => `scratch_store_dword v3, v0, off offset:${offset}`).join("\n")}`;
/** Runs its code 64 times with s21 at 0, so that it is translated from a profile, and then once with s21 at 1. */
const hotThenLast = (code) => `s_mov_b32 s22, 0
  1: s_lshr_b32 s21, s22, 6
  ${code}
  s_add_u32 s22, s22, 1
  s_cmp_le_u32 s22, 64
  s_cbranch_scc1 1b`;

/** The same lines are a fault on some targets, and correct on others. */
const onTargets = (faulty, clean, { rule, name, ...row }) => [
  ...faulty.map((target) => ({ ...row, rule, name: `${name} on ${target}`, target })),
  ...clean.map((target) => ({
    name: `${name} on ${target}`,
    target,
    code: row.code.replace(/^\s*\+ .*$/gm, "").replace(/^\s*- /gm, ""),
  })),
];

const flatRow = (target, aperture, from, offset) => ({
  rule: "out-of-bounds",
  kind: "flat-crosses-aperture",
  name: `a flat offset of ${offset} crosses the edge of ${aperture} on ${target}`,
  target,
  code: `s_mov_b64 s[20:21], ${aperture}
    s_add_u32 s20, s20, ${from}
    s_addc_u32 s21, s21, ${from >> 31}
  + s_add_u32 s20, s20, ${Math.abs(offset)}
  + s_addc_u32 s21, s21, 0
    v_mov_b32 v4, s20
    v_mov_b32 v5, s21
    flat_store_dword v[4:5], v0 offset:${offset} <-`,
  groupSize: 32,
});

testTwins("parts of addresses", [
  flatRow("gfx900", "src_shared_base", -4, 4),
  flatRow("gfx942", "src_private_base", -8, 12),
  flatRow("gfx1100", "src_shared_base", -16, 32),
  flatRow("gfx1200", "src_shared_base", 4, -8),
  ...onTargets(["gfx942", "gfx1100"], [], {
    rule: "stack-overflow",
    kind: "scratch-base-negative",
    name: "a VGPR is negative in one lane of a hot loop's last trip",
    needsRun: true,
    profiles: true,
    code: `${FILL}
      ${hotThenLast(`v_cmp_eq_u32 7, v0
        v_mul_lo_u32 v5, s21, -4
        v_cndmask_b32 v4, 0, v5
      + v_max_i32 v4, 0, v4
        scratch_load_dword v2, v4, off offset:8 <-
        ${STORE_V2}`)}`,
  }),
  ...onTargets(["gfx942", "gfx1100"], ["gfx1200"], {
    rule: "stack-overflow",
    kind: "scratch-base-negative",
    name: "an SGPR is negative and a VGPR makes up for it",
    code: `${FILL}
      v_mov_b32 v4, 8
      s_mov_b32 s20, -4
    + s_mov_b32 s20, 4
      scratch_load_dword v2, v4, s20 <-
      ${STORE_V2}`,
  }),
  {
    name: "a negative VGPR in a lane that is off",
    target: "gfx942",
    code: `${FILL}
      v_add_u32 v4, -1, v0
      v_min_i32 v4, 0, v4
      s_bitset0_b32 exec_lo, 0
      scratch_load_dword v2, v4, off offset:8
      ${STORE_V2}`,
  },
  ...onTargets(["gfx942", "gfx950"], ["gfx1100", "gfx1200"], {
    rule: "stack-overflow",
    kind: "scratch-offset-negative",
    name: "a negative offset from an SGPR",
    code: `${FILL}
      s_mov_b32 s20, 8
      v_mov_b32 v4, 8
    - scratch_load_dword v2, off, s20 offset:-4 <-
    + scratch_load_dword v2, v4, off offset:-4
      ${STORE_V2}`,
  }),
  ...onTargets(["gfx1100"], ["gfx942", "gfx1200"], {
    rule: "stack-overflow",
    kind: "scratch-swizzle-carry",
    name: "the low bits of VGPR, SGPR and offset carry",
    code: `${FILL}
      s_mov_b32 s20, 3
      v_and_b32 v4, 1, v0
    - scratch_load_ubyte v2, v4, s20 offset:4 <-
    + scratch_load_ubyte v2, v4, s20 offset:3
      ${STORE_V2}`,
  }),
  ...onTargets(["gfx1200"], ["gfx90a", "gfx1030"], {
    rule: "out-of-bounds",
    kind: "scalar-offset-negative",
    name: "a scalar load reaches below its base with EXEC off",
    code: `s_add_u32 s8, s8, 64
      s_addc_u32 s9, s9, 0
      s_mov_b32 s20, 4
    + s_mov_b32 s20, 8
      s_mov_b64 exec, 0
      s_load_dword s21, s[8:9], s20 offset:-8 <-`,
  }),
  {
    rule: "out-of-bounds",
    kind: "scalar-offset-tolerated",
    name: "a scalar load reaches below its base, under --strict",
    target: "gfx1030",
    strict: true,
    code: `s_add_u32 s8, s8, 64
      s_addc_u32 s9, s9, 0
    - s_load_dword s21, s[8:9], -4 <-`,
  },
]);
