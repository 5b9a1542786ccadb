// Global wave sync, as the section of that name in AMD's manuals has it.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { load, run } from "#api/index.js";
import { program } from "../../passes/waits/support.js";
import { range } from "../../support/lists.js";
import { ENGINES, runOn } from "./engines.js";

const GROUPS = 8;
const DESCRIPTOR = { kernarg_size: 16, user_sgpr_kernarg_segment_ptr: 1 };
const sync = (instruction) => `${instruction} gds; s_waitcnt lgkmcnt(0); s_nop 0`;
const onlyIn = (test, group, code) => `s_cmp_${test}_u32 s2, ${group}; s_cbranch_scc0 1f; ${code}; 1:`;
const COMPLETE = "s_waitcnt vmcnt(0)";
const BARRIER = sync("ds_gws_barrier v4");

/** Each group stores its number, and then copies that of the group at the other end of the grid. v4 is 7, and v6 is 0. */
const mirror = ({ setUp = "s_nop 0", release = COMPLETE, meet = BARRIER, acquire = "buffer_wbinvl1_vol", m0 = 0 }) =>
  `s_load_dwordx4 s[4:7], s[0:1], 0; s_mov_b32 m0, ${m0}; v_mov_b32 v4, ${GROUPS - 1}; v_mov_b32 v6, 0
  v_mov_b32 v1, s2; v_lshlrev_b32 v2, 2, v1; v_xor_b32 v3, ${4 * (GROUPS - 1)}, v2; s_waitcnt lgkmcnt(0)
  ${setUp}; global_store_dword v2, v1, s[4:5]; ${release}; ${meet}; ${acquire}
  global_load_dword v5, v3, s[4:5]; ${COMPLETE}; global_store_dword v2, v5, s[6:7]; s_endpgm`;

const numbers = { dtype: "u32", count: GROUPS, fill: 99 };
const MIRRORED = range(GROUPS, (group) => GROUPS - 1 - group);
const launchOf = (cooperative) => ({
  groups: GROUPS,
  groupSize: 1,
  cooperative,
  args: [{ buffer: numbers }, { buffer: numbers }],
});
const codeOf = (parts) => load(program("gfx90a", mirror(parts), { descriptor: DESCRIPTOR }));

/** Group 0 collects the others at resource 1, and lets them go from resource 2. */
const throughSemaphores = (letGo) => ({
  setUp: `${onlyIn("eq", 0, `${sync("ds_gws_init v6 offset:1")}; ${sync("ds_gws_init v6 offset:2")}`)}; ${BARRIER}`,
  meet: [
    onlyIn("lg", 0, `${sync("ds_gws_sema_v offset:1")}; ${sync("ds_gws_sema_p offset:2")}`),
    onlyIn("eq", 0, [...range(GROUPS - 1, () => sync("ds_gws_sema_p offset:1")), letGo].join("; ")),
  ].join("; "),
});
const SET_UP_FIFTH = onlyIn("eq", 0, sync("ds_gws_init v4 offset:5"));
const FIFTH = sync("ds_gws_barrier v4 offset:5");

// biome-ignore format: a table
const CASES = [
  ["a barrier orders the groups", {}, []],
  ["a barrier sets up the next", { meet: `${BARRIER}; ${BARRIER}; ${BARRIER}` }, []],
  ["M0 and the offset add up to the resource, modulo 64", { m0: 60 << 16, meet: sync("ds_gws_barrier v4 offset:4") }, []],
  ["a kernel may set up a barrier itself", { setUp: `${SET_UP_FIFTH}; ${BARRIER}`, meet: FIFTH }, []],
  ["semaphores order the groups", throughSemaphores(sync("ds_gws_sema_br v4 offset:2")), []],
  ["a semaphore that is raised too little holds the rest", throughSemaphores(sync("ds_gws_sema_v offset:2")), ["blocked-in-grid"]],
  ["with no barrier the groups race", { meet: "s_nop 0" }, ["between-groups"]],
  ["a barrier completes no store", { release: "s_nop 0" }, ["global-no-wait"]],
  ["a barrier invalidates no cache", { acquire: "s_nop 0" }, ["no-invalidate"]],
  ["a barrier waits for a group that has ended", { meet: `${onlyIn("eq", 3, "s_endpgm")}; ${BARRIER}` }, ["blocked-in-grid"]],
  ["a barrier needs a cooperative launch", {}, ["not-cooperative"], false],
  ["a count must be set", { meet: sync("ds_gws_barrier v8") }, ["unset-register"]],
];

function assertMirrored({ findings, error, buffers }) {
  assert.equal([findings, error, [...buffers.arg1.data]], [[], undefined, MIRRORED]);
}

for (const engine of ENGINES) {
  for (const [behaviour, parts, kinds, cooperative = true] of CASES) {
    test(`${engine}: ${behaviour}`, async () => {
      const result = await runOn(engine, await codeOf(parts), { launch: launchOf(cooperative) });
      assert.equal(
        result.findings.map(({ kind }) => kind),
        kinds,
      );
      if (kinds.length === 0) assertMirrored(result);
    });
  }
}

test("releasing all lets go of every wave that waits", async () => {
  const parts = throughSemaphores(sync("ds_gws_sema_release_all offset:2"));
  assertMirrored(await run(await codeOf(parts), { launch: launchOf(true) }));
});

test("waves on several threads meet at one barrier", async () => {
  const result = await run(await codeOf({ setUp: SET_UP_FIFTH, meet: FIFTH }), { launch: launchOf(false), threads: 2 });
  assertMirrored(result);
});

test("a cooperative launch cannot run in part", async () => {
  const error = await run(await codeOf({}), { launch: launchOf(true), groups: [0] }).catch((thrown) => thrown);
  assert.match(error.message, /cooperative: its work-groups wait for each other/);
});

test.run();
