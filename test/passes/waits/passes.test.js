import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { load as loadProgram, run, runPasses } from "#api/index.js";
import { bodyOf, load, program, STORE, use } from "./support.js";

const RELEASE = "s_nop 0; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)";
const MANY_VGPRS = "v_mov_b32 v200, 0";
const SPILL = "scratch_store_b32 off, v0, off";

/** "[+ X]" is what the pass must insert, and "[- X]" what it must take out. */
const CASES = [
  [
    "insert-waits",
    "merges with a wait",
    "gfx900",
    `${load(1)}; [- s_waitcnt lgkmcnt(0)]; [+ s_waitcnt vmcnt(0) lgkmcnt(0)]; ${use(1)}`,
  ],
  ["insert-waits", "keeps a fence", "gfx1100", `${STORE}; s_waitcnt_vscnt null, 0; s_barrier`],
  [
    "insert-waits",
    "waits before a clause",
    "gfx1100",
    `${load(1)}; [+ s_waitcnt vmcnt(0)]; s_clause 1; ${STORE}; global_store_dword v0, v1, s[0:1]`,
  ],
  [
    "insert-waits",
    "counts around a loop",
    "gfx900",
    `${load(1)}; ${load(2)}; loop:; [+ s_waitcnt vmcnt(1)]; ${use(1)}; ${load(1)}; [+ s_waitcnt vmcnt(1)]; ${use(2)}; ${load(2)}; s_cbranch_scc0 loop`,
  ],
  [
    "insert-waits",
    "waits for a sampler apart",
    "gfx1200",
    `image_sample v1, v0, s[0:7], s[8:11] dmask:1 dim:1D; ${load(2)}; [+ s_wait_samplecnt 0x0]; ${use(1)}`,
  ],
  [
    "insert-waits",
    "does not count on a store that may be skipped",
    "gfx942",
    `${load(1)}; s_setvskip s8, 0; ${STORE}; s_setvskip 0, 0; [+ s_waitcnt vmcnt(0)]; ${use(1)}`,
  ],
  [
    "insert-waits",
    "counts a cache invalidate",
    "gfx942",
    `${load(1)}; buffer_inv sc1; [+ s_waitcnt vmcnt(1)]; ${use(1)}`,
  ],
  [
    "insert-waits",
    "waits for a barrier's answer",
    "gfx1200",
    "s_barrier_signal_isfirst -1; [+ s_wait_kmcnt 0x0]; s_cselect_b32 s2, 1, 0",
  ],
  [
    "insert-waits",
    "takes the barrier's wait for it",
    "gfx1200",
    "s_barrier_signal_isfirst -1; s_barrier_wait -1; s_cselect_b32 s2, 1, 0",
  ],
  [
    "insert-waits",
    "awaits a global wave sync at once",
    "gfx900",
    "ds_gws_barrier v0 gds; [+ s_waitcnt lgkmcnt(0)]; s_nop 0",
  ],
  ["release-vgprs", "releases", "gfx1100", `${MANY_VGPRS}; ${STORE}; [+ ${RELEASE}]`],
  ["release-vgprs", "releases once", "gfx1100", `${MANY_VGPRS}; ${STORE}; ${RELEASE}`],
  [
    "release-vgprs",
    "sees a scratch store in a loop",
    "gfx1200",
    `${MANY_VGPRS}; loop:; s_cbranch_scc0 done; ${SPILL}; s_branch loop; done:; ${STORE}`,
  ],
  ["release-vgprs", "leaves gfx10 alone", "gfx1030", `${MANY_VGPRS}; ${STORE}`],
  [
    "insert-wait-states",
    "takes the worse path",
    "gfx900",
    `v_readfirstlane_b32 s0, v0; s_cbranch_scc0 join; s_nop 7; join:; [+ s_nop 3]; ${load(1)}`,
  ],
];

for (const [pass, name, target, body] of CASES) {
  test(`${pass} ${name}`, async () => {
    const version = (dropped, kept) =>
      `${body}; s_endpgm`
        .replace(new RegExp(`\\[\\${dropped} .*?\\]; `, "g"), "")
        .replace(new RegExp(`\\[\\${kept} (.*?)\\]`, "g"), "$1");
    const { output } = await runPasses([pass], program(target, version("+", "-")));
    assert.is(bodyOf(output), version("-", "+"));
  });
}

test("insert-waits keeps a store behind a scalar load through the same pointer, as llc-22 does", async () => {
  const mir = `--- |
  define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q) { ret void }
...
---
name: k
machineFunctionInfo:
  isEntryFunction: true
body: |
  bb.0:
    $sgpr4 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0 :: (load (s32) from %ir.p, addrspace 1)
    GLOBAL_STORE_DWORD_SADDR $vgpr0, $vgpr1, $sgpr2_sgpr3, 0, 0, implicit $exec :: (store (s32) into %ir.q, addrspace 1)
    GLOBAL_STORE_DWORD_SADDR $vgpr0, $vgpr1, $sgpr0_sgpr1, 0, 0, implicit $exec :: (store (s32) into %ir.p, addrspace 1)
    S_ENDPGM 0
...
`;
  const { output } = await runPasses(["insert-waits"], mir, { target: "gfx90a", format: "mir" });
  assert.equal(output.match(/S_WAITCNT \d+|into %ir\.\w/g), ["into %ir.q", "S_WAITCNT 49279", "into %ir.p"]);
});

const sample = (file) => readFileSync(new URL(`../../../programs/passes/${file}`, import.meta.url), "utf8");

async function rulesBrokenBy(assembly, pass) {
  const { findings, expectations } = await run(await loadProgram(assembly), { launch: sample(`${pass}.json`) });
  return [...findings.map(({ rule }) => rule), ...expectations.flatMap(({ passed }) => (passed ? [] : "expect"))];
}

/** What each pass would do without its rule, as an edit of what it does. */
const WITHOUT_RULE = [
  [
    "insert-waits",
    "trusts the counters on entry",
    "missing-wait",
    (text) => text.replace(/s_waitcnt vmcnt\(0\) expcnt.*/, ""),
  ],
  [
    "insert-waits",
    "owes nothing at a return",
    "return-in-flight",
    (text) => text.replace(/s_waitcnt.*(?=\s*s_setpc)/, ""),
  ],
  [
    "release-vgprs",
    "releases in any function",
    "dealloc-in-callee",
    (text) => text.replace("s_endpgm", `${RELEASE.replace(";", "\n")}\ns_endpgm`),
  ],
];

for (const [pass, behaviour, rule, edit] of WITHOUT_RULE) {
  test(`${pass} makes its sample run clean, where a pass that ${behaviour} causes ${rule}`, async () => {
    const { output, explanations } = await runPasses([pass], sample(`${pass}.s`));
    assert.ok(explanations.some(({ change }) => change.startsWith("inserted")));
    assert.equal(await rulesBrokenBy(output, pass), []);
    assert.is((await rulesBrokenBy(edit(output), pass))[0], rule);
  });
}

test.run();
