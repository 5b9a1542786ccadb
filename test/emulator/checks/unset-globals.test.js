// Unset bytes stay marked in global memory. Each group of 64 work-items has 1024 bytes of each buffer.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { load, run } from "#api/index.js";
import { notesOf } from "#report/phrases.js";
import { totalsOf } from "#report/report.js";
import { ENGINES } from "./engines.js";
import { linesOf, testTwins } from "./twins.js";

const rule = "uninitialized";
const PLACE = "v_lshlrev_b32 v2, 4, v0\nv_lshl_add_u32 v2, s12, 10, v2";
/** Four dwords of which only the first is set, as a struct with three members that nothing set. */
const PADDED = `${PLACE}\nv_mov_b32 v4, 0\nglobal_store_b128 v2, v[4:7], s[10:11]\ns_waitcnt_vscnt null, 0`;
const READ_BACK = (offset) => `global_load_b32 v3, v2, s[10:11] offset:${offset}\ns_waitcnt vmcnt(0)`;
const twinsOfReadBack = (use) => `${PADDED}\n- ${READ_BACK(4)}\n+ ${READ_BACK(0)}\n${use}`;

testTwins("unset bytes in global memory", [
  { name: "a store of padding alone", code: "global_store_b32 v1, v2, s[10:11]" },
  {
    name: "padding is copied from scratch",
    code: "scratch_load_b32 v2, off, off\ns_waitcnt vmcnt(0)\nglobal_store_b32 v1, v2, s[10:11]",
  },
  { name: "unset bytes are packed", code: "v_perm_b32 v2, v3, v4, 0x05040100\nglobal_store_b32 v1, v2, s[10:11]" },
  {
    name: "unset words are moved by a 64-bit shift",
    code: "s_mov_b32 s13, 32\nv_lshrrev_b64 v[2:3], s13, v[4:5]\nglobal_store_b32 v1, v2, s[10:11]",
  },
  { name: "padding is copied on", code: `${PADDED}\n${READ_BACK(4)}\nglobal_store_b32 v2, v3, s[8:9]` },
  { rule, name: "they decide an address", code: twinsOfReadBack("global_load_b32 v3, v3, s[8:9] <-") },
  { rule, name: "they decide a branch", code: twinsOfReadBack("v_cmp_eq_u32 vcc_lo, 0, v3\ns_cbranch_vccz 1f <-\n1:") },
  {
    rule,
    name: "a result is computed from them",
    code: twinsOfReadBack("v_add_f32 v3, 1.0, v3\nglobal_store_b32 v2, v3, s[8:9] <-"),
  },
  {
    rule,
    name: "they are shifted by bits",
    code: twinsOfReadBack("v_lshlrev_b32 v3, 2, v3\nglobal_store_b32 v2, v3, s[8:9] <-"),
  },
  {
    rule,
    name: "the launch compares them",
    compares: true,
    code: `${PLACE}\nv_mov_b32 v4, 0\n+ v_mov_b32 v5, 0\nglobal_store_b64 v2, v[4:5], s[10:11] <-`,
    message: /which the launch compares, depends on v5/,
  },
  {
    name: "they are overwritten before the launch compares",
    compares: true,
    code: `${PADDED}\nv_mov_b32 v5, 0\nv_mov_b32 v6, 0\nglobal_store_b96 v2, v[4:6], s[10:11] offset:4`,
  },
]);

const GROUPS = 64;
const words = (fill) => ({ dtype: "u32", count: 256 * GROUPS, fill });
const OPTIONS = [...ENGINES.map((engine) => ({ engine })), { jitMode: "eager" }, { threads: 2 }];

async function runGroups(code, args, options) {
  return run(await load(linesOf({ code }).join("\n")), { launch: { groups: GROUPS, groupSize: 64, args }, ...options });
}

test("every engine counts the same unset bytes, after copies of each width", async () => {
  const code = `${PADDED}
    global_load_b128 v[8:11], v2, s[10:11]
    global_load_u8 v12, v2, s[10:11] offset:4
    s_waitcnt vmcnt(0)
    global_store_b128 v2, v[8:11], s[8:9]
    global_store_b16 v2, v8, s[8:9] offset:6
    global_store_b16 v2, v12, s[8:9] offset:8`;
  for (const options of OPTIONS) {
    const result = await runGroups(code, [{ buffer: words(0) }, { buffer: words(0) }], options);
    assert.equal(result.findings, []);
    assert.equal(
      result.unset.map(({ buffer, bytes, firstOffset }) => [buffer, bytes / (64 * GROUPS), firstOffset]),
      [
        ["arg0", 12 - 2 - 1, 4],
        ["arg1", 12, 4],
      ],
    );
    const notes = notesOf({ ...result, totals: totalsOf([]) });
    assert.match(
      notes[1],
      /^arg1 ends with 49152 unset bytes, from offset 4 on, copied there by global_store_b128 .*:\d+/,
    );
  }
});

test("a buffer that starts unset is set by stores, and an element that none reached meets no expectation", async () => {
  const fill = (registers) =>
    `${PLACE}\n${[4, 5, 6, 7].map((register) => `v_mov_b32 v${register}, 0`).join("\n")}\n${registers}`;
  const args = [{ buffer: words(0) }, { buffer: words("unset"), expect: new Uint32Array(256 * GROUPS) }];
  for (const options of OPTIONS) {
    const whole = await runGroups(fill("global_store_b128 v2, v[4:7], s[10:11]"), args, options);
    assert.equal([whole.findings, whole.unset, whole.expectations[0].passed], [[], undefined, true]);
    const { mismatch } = (await runGroups(fill("global_store_b96 v2, v[4:6], s[10:11]"), args, options))
      .expectations[0];
    assert.equal([mismatch.count, mismatch.first[0].index, mismatch.first[0].actual], [64 * GROUPS, 3, "unset"]);
  }
});

test.run();
