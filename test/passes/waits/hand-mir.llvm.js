// insert-waits and release-vgprs against llc-22, on MIR as people write it.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { recipe as insertWaits } from "../../../tools/hand-mir/recipes/insert-waits.js";
import { recipe as releaseVgprs } from "../../../tools/hand-mir/recipes/release-vgprs.js";
import { EQUAL, isSurprise, trial, trials } from "../../../tools/hand-mir/trial.js";

const EXEC = "implicit $exec";
const load = (register) => `$vgpr${register} = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0, ${EXEC}`;
const ldsRead = (register) => `$vgpr${register} = DS_READ_B32_gfx9 $vgpr0, 0, 0, ${EXEC}`;
const use = (register) => `S_NOP 0, implicit $vgpr${register}`;
const loop = (body) => `bb.1:; ${body}; S_CBRANCH_SCC1 %bb.1, implicit $scc; bb.2:`;
const STORE = `GLOBAL_STORE_DWORD $vgpr2_vgpr3, $vgpr0, 0, 0, ${EXEC}`;
const FLAT_LOAD = `$vgpr4 = FLAT_LOAD_DWORD $vgpr2_vgpr3, 0, 0, ${EXEC}, implicit $flat_scr`;
const BUFFER_STORE = `BUFFER_STORE_DWORD_OFFSET $vgpr0, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, ${EXEC}`;
const INTERPOLATE = `$vgpr5 = V_INTERP_P10_F32_inreg 0, $vgpr4, 0, $vgpr0, 0, $vgpr4, 0, 7, implicit $m0, ${EXEC}, implicit $mode`;
const RELEASE = "S_NOP 0; S_SENDMSG 3; S_ENDPGM";

/** Each is [behaviour, body, a part of llc's outline that shows the behaviour, the function's settings]. */
// biome-ignore format: a table
const CASES = {
  gfx900: [
    ["an implicit use waits", `${load(4)}; ${use(4)}`, "S_WAITCNT 3952; S_NOP"],
    ["an access ignores its implicit VGPRs", `${load(4)}; ${STORE}, implicit $vgpr4`, "LOAD_DWORD; GLOBAL_STORE"],
    ["a wait goes inside a bundle", `BUNDLE {; ${load(4)}; ${use(4)}; }`, "S_WAITCNT 3952; S_NOP 0; }"],
    ["waits merge across a KILL", `S_WAITCNT 3952; KILL $vgpr0; S_WAITCNT 49279`, "S_WAITCNT 112; KILL; S_ENDPGM"],
    ["a soft wait that is met goes", `${load(4)}; S_WAITCNT_soft 3953`, "LOAD_DWORD; S_ENDPGM"],
    ["optnone keeps a soft wait", "S_WAITCNT_soft 3952", "S_WAITCNT 3952", { attributes: "noinline optnone" }],
    ["an unmarked shader waits on entry", "S_NOP 0", "S_WAITCNT 0; S_NOP", { isMarked: false }],
    ["a loop of stores waits before it starts", `${load(0)}; ${loop(STORE)}`, "S_WAITCNT 3952; bb.1"],
    ["a pointer's type gives the address space", `${FLAT_LOAD} :: (load (s32) from %ir.p); ${use(4)}`, "S_WAITCNT 3952"],
    ["so does a typed pointer's", `${FLAT_LOAD} :: (load (s32) from %ir.typed); ${use(4)}`, "S_WAITCNT 3952"],
    ["a pointer to a pointer has the outer space", `${FLAT_LOAD} :: (load (s32) from %ir.nested); ${use(4)}`, "S_WAITCNT 112"],
    ["a negative wait is spelled anew", "S_WAITCNT -16384", "S_WAITCNT 49152"],
    ["a flag forces a wait everywhere", "S_NOP 0; S_NOP 1", "S_NOP 0; S_WAITCNT 0; S_NOP 1; S_ENDPGM", { flags: ["-amdgpu-waitcnt-forcezero"] }],
    ["a flag makes a wait for one load a wait for all", `${load(4)}; ${load(5)}; ${use(4)}`, "S_WAITCNT 3952", { flags: ["-amdgpu-waitcnt-load-forcezero=true"] }],
    ["a full counter waits for one less", `${`${ldsRead(4)}; `}${`DS_WRITE_B32_gfx9 $vgpr0, $vgpr0, 0, 0, ${EXEC}; `.repeat(20)}${use(4)}`, "S_WAITCNT 52863"],
    ["a stale VCCZ is refreshed", "$vcc_lo = S_MOV_B32 0; S_CBRANCH_VCCZ %bb.1, implicit $vcc; bb.1:", "S_MOV_B64; S_CBRANCH_VCCZ"],
    ["scalar stores are written back", "S_STORE_DWORD_IMM $sgpr2, $sgpr0_sgpr1, 0, 0", "S_DCACHE_WB; S_ENDPGM"],
    ["no wave ends straight after GDS", `DS_GWS_BARRIER $vgpr0, 0, implicit $m0, ${EXEC}`, "S_WAITCNT 49279; S_NOP 0; S_ENDPGM"],
    ["inline assembly that waits for its own load", 'INLINEASM &"ds_read_b32 $0, v0\\0As_waitcnt lgkmcnt(0)", 1, 10, def $vgpr4; S_NOP 0, implicit $vgpr4', "INLINEASM; S_NOP"],
  ],
  gfx1100: [
    ["an interpolation takes the wait", `$vgpr4 = LDS_PARAM_LOAD 0, 0, 0, implicit $m0, ${EXEC}; ${INTERPOLATE}`, "inreg 0 0 0 0 0"],
    ["an implicit VGPR limits occupancy", `${STORE}; ${use(96)}`, RELEASE],
    ["the last VGPR of full occupancy does not", `${STORE}; ${use(95)}`, "S_NOP 0; S_ENDPGM"],
    ["a wait just before the end does not stop the message", `${use(200)}; ${STORE}; S_WAITCNT_VSCNT undef $sgpr_null, 0`, RELEASE],
    ["a buffer store may be to scratch", `${use(200)}; ${BUFFER_STORE}`, "OFFSET; S_ENDPGM"],
    ["its memory operand can rule that out", `${use(200)}; ${BUFFER_STORE} :: (store (s32), addrspace 8)`, RELEASE],
    ["a caller may have left scratch stores", `${use(200)}; ${STORE}`, "STORE_DWORD; S_ENDPGM", { isMarked: false }],
    ["a callee releases once those are done", `${use(200)}; S_WAITCNT_VSCNT undef $sgpr_null, 0; ${STORE}`, RELEASE, { isMarked: false }],
  ],
  gfx1200: [
    ["two single waits become one", `${load(4)}; ${ldsRead(5)}; S_WAIT_LOADCNT_soft 0; S_WAIT_DSCNT 0`, "S_WAIT_LOADCNT_DSCNT 0; S_ENDPGM"],
    ["a loop waits for LDS before it starts", `${ldsRead(4)}; ${loop(use(4))}`, "S_WAIT_DSCNT 0; bb.1"],
    ["expert mode awaits the VALU", `$vgpr0 = V_MOV_B32_e32 0, ${EXEC}; ${STORE}`, "S_WAITCNT_DEPCTR 3999", { attributes: '"amdgpu-expert-scheduling-mode"="true"' }],
    ["a flag asks for expert mode", `$vgpr0 = V_MOV_B32_e32 0, ${EXEC}; ${STORE}`, "S_WAITCNT_DEPCTR 3999", { flags: ["-amdgpu-expert-scheduling-mode"] }],
  ],
};

function fileWith(body, { attributes = "", isMarked = true } = {}) {
  const lines = `bb.0:; ${body}; S_ENDPGM 0`.split("; ").map((line) => (line.startsWith("bb.") ? "  " : "    ") + line);
  return `--- |
  define amdgpu_ps void @f(ptr addrspace(1) %p, i8 addrspace(1)* %typed, i8 addrspace(1)** %nested) ${attributes} { ret void }
...
---
name: f
machineFunctionInfo:
  isEntryFunction: ${isMarked}
body: |
${lines.join("\n")}
...
`;
}

for (const [target, cases] of Object.entries(CASES)) {
  for (const [behaviour, body, part, settings] of cases) {
    test(`${target}: ${behaviour}`, async () => {
      const usual = ["-mtriple=amdgcn-amd-amdhsa", `-mcpu=${target}`, `-run-pass=${insertWaits.llcPasses}`];
      const flags = [...usual, ...(settings?.flags ?? [])];
      const write = () => `# RUN: llc ${flags.join(" ")} %s\n${fileWith(body, settings)}`;
      const recipe = { ...insertWaits, targets: [target], write, llcFlags: () => flags, kinds: [] };
      const { kind, llvm, ours, fault } = await trial(recipe, 0);
      assert.is(kind, EQUAL, fault ?? ours);
      assert.match(recipe.outline(llvm).join("; "), part);
    });
  }
}

for (const [name, recipe] of Object.entries({ "insert-waits": insertWaits, "release-vgprs": releaseVgprs })) {
  test(`${name} equals llc on generated functions, but for the listed kinds`, async () => {
    const { outcomes, equalShare } = await trials(recipe, 1, 20);
    assert.equal(
      outcomes.filter(isSurprise).map(({ seed, kind, fault }) => [seed, kind, fault]),
      [],
    );
    assert.ok(equalShare >= 0.95, String(equalShare));
    assert.ok(outcomes.some(({ llvm }) => llvm?.includes(name === "insert-waits" ? "S_WAIT" : "S_SENDMSG 3")));
  });
}

test.run();
