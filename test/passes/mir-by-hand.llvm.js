import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { runPasses } from "#api/pass.js";

const llc = (target, flags, input) =>
  execFileSync("llc-22", ["-mtriple=amdgcn--amdpal", `-mcpu=${target}`, ...flags, "-o", "-"], {
    input,
    encoding: "utf8",
  });
const llcPass = (target, pass, mir) => llc(target, ["-x", "mir", `-run-pass=${pass}`], mir);
const ours = async (target, names, mir, format = "mir") =>
  (await runPasses(names, mir, { name: "test.mir", target, format })).output;

/** As llc prints it, less the addresses of its own objects and the order of live-ins. */
const normalized = (target, mir) =>
  llcPass(target, "none", mir)
    .replace(/<0x\w+>/g, "")
    .replace(/(?<=^ +liveins: ).*/gm, (list) => list.split(", ").sort().join(", "));

const BY_HAND = readFileSync("test/passes/fixtures/by-hand.mir", "utf8");

for (const target of ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200"]) {
  test(`MIR written by hand comes back the same on ${target}`, async () => {
    assert.fixture(normalized(target, await ours(target, ["count-resources"], BY_HAND)), normalized(target, BY_HAND));
  });
}

const DESCRIPTOR = "$sgpr0_sgpr1_sgpr2_sgpr3";
const IMAGE = `${DESCRIPTOR}_sgpr4_sgpr5_sgpr6_sgpr7`;
const LOAD = "$vgpr1 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 0, 0, implicit $exec";
const USE = "$vgpr2 = V_MOV_B32_e32 $vgpr1, implicit $exec";

/** In each pair, the second instruction has to wait for the first. */
const DEPENDENCES = [
  ["$vgpr1 = DS_READ_B32 $vgpr0, 0, 0, implicit $m0, implicit $exec", USE],
  [`$vgpr1 = BUFFER_LOAD_DWORD_ADDR64 $vgpr4_vgpr5, ${DESCRIPTOR}, 0, 0, 0, 0, implicit $exec`, USE],
  [`$vgpr1 = BUFFER_LOAD_DWORD_VBUFFER_OFFSET ${DESCRIPTOR}, $sgpr4, 0, 0, 0, implicit $exec`, USE],
  [LOAD, "$vgpr4_vgpr5 = COPY $vgpr0_vgpr1"],
  [LOAD, "$vgpr4_vgpr5 = V_MOV_B64_PSEUDO $vgpr0_vgpr1, implicit $exec"],
  [LOAD, "$vgpr3 = V_MAC_F32_e32 $vgpr0, $vgpr1, $vgpr3, implicit $mode, implicit $exec"],
  [LOAD, "$vgpr3 = V_LSHL_B32_e32 $vgpr1, $vgpr0, implicit $exec"],
  [LOAD, "$vgpr3 = V_ADD_F16_e32 $vgpr1, $vgpr0, implicit $mode, implicit $exec"],
  [LOAD, "EXP 0, $vgpr0, $vgpr1, $vgpr2, $vgpr3, -1, 0, 15, implicit $exec"],
  [
    LOAD,
    `$vgpr4 = IMAGE_LOAD_V1_V2_gfx90a $vgpr0_vgpr1, ${IMAGE}, 1, 0, 0, 0, 0, 0, 0, implicit $exec :: (load (s32))`,
  ],
  ["$sgpr4 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0", "$sgpr5 = S_MOV_B32_term $sgpr4"],
];

const functionOf = (body, index) =>
  ["---", `name: f${index}`, "body: |", "  bb.0:", ...body.map((line) => `    ${line}`), "...\n"].join("\n");

for (const target of ["gfx900", "gfx1030", "gfx1100", "gfx1200"]) {
  test(`pseudos and the opcodes of other families get llc's waits on ${target}`, async () => {
    const mir = DEPENDENCES.map(functionOf).join("\n");
    const expected = llcPass(target, "si-insert-waitcnts", mir);
    assert.fixture(normalized(target, await ours(target, ["insert-waits"], mir)), normalized(target, expected));
  });
}

const CHAIN = `
declare amdgpu_cs_chain void @retry(i32 inreg)
define amdgpu_cs_chain void @hop(ptr inreg %next, i32 inreg %vgprs, i32 inreg %mask) {
  call void (ptr, i32, i32, {}, i32, ...) @llvm.amdgcn.cs.chain.p0.i32.i32.sl_s(
    ptr %next, i32 %mask, i32 inreg %vgprs, {} poison, i32 1, i32 %vgprs, i32 7, ptr @retry)
  unreachable
}`;

const killing = (attributes) => `
define amdgpu_ps float @discard(float %x, float %y) ${attributes} {
  %keeps = fcmp olt float %x, 0.0
  call void @llvm.amdgcn.kill(i1 %keeps)
  %sum = fadd float %x, %y
  %stays = fcmp olt float %sum, 1.0
  call void @llvm.amdgcn.kill(i1 %stays)
  ret float %sum
}`;

const LATE_PSEUDOS = [
  ["a chain call with dynamic VGPRs", "gfx1200", CHAIN],
  ["an early exit", "gfx900", killing('"amdgpu-color-export"="0"')],
  ["an early exit with no export", "gfx1030", killing('"amdgpu-color-export"="0"')],
  ["an early exit that exports colour", "gfx1100", killing("")],
  ["an early exit that exports depth", "gfx1200", killing('"amdgpu-color-export"="0" "amdgpu-depth-export"="1"')],
];

/** Each label becomes the index of the instruction that it stands before. */
function instructionsIn(assembly) {
  const [code] = assembly.split(".Lfunc_end");
  const lines = code.match(/^(\t[a-z].*|\.LBB\w+:)/gm).filter((line) => !/s_(delay_alu|wait_alu)/.test(line));
  const isInstruction = (line) => line.startsWith("\t");
  const indexOf = (label) => lines.slice(0, lines.indexOf(`${label}:`)).filter(isInstruction).length;
  return lines.filter(isInstruction).map((line) => line.replace(/\.LBB\w+/, indexOf).trim());
}

for (const [what, target, ir] of LATE_PSEUDOS) {
  test(`${what} expands to llc's code on ${target}`, async () => {
    const mir = llc(target, ["-stop-before=si-late-branch-lowering"], ir);
    assert.match(mir, /_DVGPR|SI_EARLY_TERMINATE_SCC0/);
    assert.equal(instructionsIn(await ours(target, [], mir, "assembly")), instructionsIn(llc(target, [], ir)));
  });
}

test.run();
