import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { lint, load, run } from "#api/index.js";
import { compile } from "#cli/source/compile.js";
import { onlyChangesCode } from "#isa/lit/flags.js";
import { LAUNCH, mirAt } from "./pipeline-stops.js";
import { scratchDirectory, wavesan } from "./support.js";

const directory = scratchDirectory();
const KERNEL = `define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %x) {
  %sum = add i32 %x, 1
  store i32 %sum, ptr addrspace(1) %p
  ret void
}`;
const SHADER = "define amdgpu_ps void @s() {\n ret void\n}";

function saved(name, text) {
  writeFileSync(join(directory, name), text);
  return join(directory, name);
}

function compiled(name, text, options = {}) {
  const language = name.endsWith(".mir") ? "mir" : "ir";
  const bytes = Buffer.from(text);
  return compile({ file: saved(name, text), bytes, language, compilerFlags: [], isOnlyRead: true, ...options });
}

const llc = (flags, input) => execFileSync("llc-22", [...flags.split(" "), "-filetype=obj", "-o", "-"], { input });
/** The RUN lines and the body; the options; and the flags with which llc makes the same object. */
const CASES = [
  ["no OS", ["llc -mtriple=amdgcn -mcpu=gfx906 < %s | FileCheck %s"], KERNEL, {}, "-mtriple=amdgcn -mcpu=gfx906"],
  ["-march", ["llc -march=amdgcn -mcpu gfx906 %s -o -"], KERNEL, {}, "-mtriple=amdgcn -mcpu=gfx906"],
  [
    "a continued line",
    [
      "llc -O0 -global-isel -mtriple=amdgcn--mesa3d \\",
      "  -mcpu=gfx1100 -mattr=+wavefrontsize64 -stop-after=legalizer <%s",
    ],
    KERNEL,
    {},
    "-O0 -global-isel -mtriple=amdgcn--mesa3d -mcpu=gfx1100 -mattr=+wavefrontsize64",
  ],
  [
    "the first line that is supported and passes",
    [
      "llc -mtriple=r600 < %s",
      "llc -mtriple=amdgcn -mcpu=tonga < %s",
      "not llc -mcpu=gfx900 < %s",
      "llc -mtriple=amdgcn--amdpal -mcpu=gfx942 < %s",
    ],
    KERNEL,
    {},
    "-mtriple=amdgcn--amdpal -mcpu=gfx942",
  ],
  [
    "the line for --target, under the user's flags",
    [
      "llc -mtriple=amdgcn -mcpu=gfx900 < %s",
      "llc -O3 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 -amdgpu-enable-delay-alu=0 < %s",
    ],
    KERNEL,
    { target: "gfx1200", compilerFlags: ["-O0"] },
    "-O0 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 -amdgpu-enable-delay-alu=0",
  ],
  ["no processor", ["llc -mtriple=amdgcn < %s"], KERNEL, {}, "-mtriple=amdgcn -mcpu=gfx900"],
  [
    "a newer triple",
    ["llc -mtriple=amdgpu9.0a-amd-amdhsa < %s"],
    KERNEL,
    {},
    "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a",
  ],
  [
    "a generic triple",
    [],
    `target triple = "amdgpu10.3--amdpal"\n${SHADER}`,
    {},
    "-mtriple=amdgcn--amdpal -mcpu=gfx10-3-generic",
  ],
  [
    "a flag of a later LLVM",
    ["llc -mtriple=amdgcn -mcpu=gfx908 -amdgpu-not-yet < %s"],
    KERNEL,
    {},
    "-mtriple=amdgcn -mcpu=gfx908",
  ],
  ["shaders beside kernels", [], `${KERNEL}\n${SHADER}`, { target: "gfx900" }, "-mtriple=amdgcn-- -mcpu=gfx900"],
  [
    "a launch",
    ["llc -mtriple=amdgcn -mcpu=gfx900 < %s"],
    KERNEL,
    { isOnlyRead: false },
    "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900",
  ],
];

async function codeOf(bytes) {
  const program = await load(bytes);
  const { abi, targetId, kernels, sections } = program.open(program.objects[0]);
  return { abi, targetId, kernels, code: Buffer.from(sections[0].bytes).toString("hex") };
}

for (const [what, lines, body, options, flags] of CASES) {
  test(`a test gets llc's code for ${what}`, async () => {
    const { bytes } = compiled("case.ll", `${lines.map((line) => `; RUN: ${line}\n`).join("")}${body}`, options);
    assert.equal(await codeOf(bytes), await codeOf(llc(flags, body.replace(/^target triple.*/, ""))));
  });
}

test("a word that sed replaces is replaced", async () => {
  const line = "; RUN: sed 's/ADDEND/1/g' %s | llc -mtriple=amdgcn -mcpu=gfx900";
  const { bytes } = compiled("sed.ll", `${line}\n${KERNEL.replace("%x, 1", "%x, ADDEND")}`);
  assert.equal(await codeOf(bytes), await codeOf(llc("-mtriple=amdgcn -mcpu=gfx900", KERNEL)));
});

test("of a test in parts, the one that the line reads is compiled", async () => {
  const lines = "; RUN: split-file %s %t\n; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %t/good.ll";
  const { bytes } = compiled("parts.ll", `${lines}\n;--- bad.ll\nnonsense\n;--- good.ll\n${KERNEL}`);
  assert.equal(await codeOf(bytes), await codeOf(llc("-mtriple=amdgcn -mcpu=gfx900", KERNEL)));
});

test("bitcode gives its triple and its processor", async () => {
  const input = `target triple = "amdgcn--amdpal"\ndefine amdgpu_ps void @s() "target-cpu"="gfx1100" {\n ret void\n}`;
  const { abi, targetId } = await codeOf(compiled("s.bc", execFileSync("llvm-as-22", [], { input })).bytes);
  assert.equal([abi, targetId], ["pal", "gfx1100"]);
});

test("the wave size of each function is handed on", () => {
  const text = `define void @wide() #0 {\n ret void\n}\ndefine void @usual() {\n ret void\n}\nattributes #0 = { "target-features"="+wavefrontsize64" }`;
  const { waveSizeOf } = compiled("sizes.ll", text, { target: "gfx1100" });
  assert.equal([waveSizeOf("wide"), waveSizeOf("usual")], [64, undefined]);
});

test("a RUN line makes no file", () => {
  const own = scratchDirectory();
  const flags =
    "-o a -stats -info-output-file=b -pass-remarks-output c -split-dwarf-file=d -time-trace -load=e @f $(touch g)";
  writeFileSync(join(own, "t.ll"), `; RUN: touch h; llc -mtriple=amdgcn -mcpu=gfx900 ${flags} < %s > i\n${KERNEL}`);
  assert.equal([wavesan(["lint", "t.ll"], { cwd: own }).status, readdirSync(own)], [0, ["t.ll"]]);
});

test("no flag of llc's that takes a path or a program may come from a RUN line", () => {
  const help = execFileSync("llc-22", ["--help-hidden"], { encoding: "utf8" });
  const takingText = [...help.matchAll(/^ +--([\w-]+)=<(?:string|\w*file\w*|path|directory)>/gm)].map(
    ([, name]) => name,
  );
  const allowed = takingText.filter((name) => onlyChangesCode({ name, value: "x" }) && !name.endsWith("-rule"));
  assert.ok(takingText.length > 50);
  assert.equal(allowed, ["amdgpu-sched-strategy", "break-anti-dependencies"]);
});

test("source with no code passes lint", () => {
  const file = saved("data.ll", "@g = addrspace(1) global i32 0\ndefine amdgpu_kernel void @k() {\n unreachable\n}");
  assert.is(wavesan(["lint", file, "--target", "gfx900"]).status, 0);
});

const STOPS = [
  [
    "gfx900 -O0",
    ["structurizecfg", "si-annotate-control-flow", "amdgpu-isel", "regallocfast,0", "si-lower-sgpr-spills"],
  ],
  [
    "gfx1100 -O2",
    ["si-fold-operands", "machine-scheduler", "virtregrewriter,2", "prologepilog", "postmisched", "branch-relaxation"],
  ],
  ["gfx1200 -global-isel", ["irtranslator", "legalizer", "regbankselect", "instruction-select"]],
];

for (const [setting, passes] of STOPS) {
  for (const pass of passes) {
    test(`MIR for ${setting} from after ${pass} is clean, and computes what its IR does`, async () => {
      const mir = mirAt(`-stop-after=${pass}`, `-mtriple=amdgcn-amd-amdhsa -mcpu=${setting}`.split(" "));
      const program = await load(compiled("stop.mir", mir).bytes);
      const { findings, expectations } = await run(program, { launch: LAUNCH });
      assert.equal([(await lint(program)).findings, findings, expectations[0].passed], [[], [], true]);
    });
  }
}

test("MIR for a late pass first goes through those that it still needs", async () => {
  const text = `# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass post-RA-hazard-rec %s -o -
---
name: f
body: |
  bb.0:
    $vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0, implicit $exec
    $vgpr1 = COPY $vgpr0
    SI_RETURN implicit $vgpr1
`;
  const expected = llc("-x=mir -mtriple=amdgcn -mcpu=gfx900 -start-before=prologepilog", text);
  assert.equal(await codeOf(compiled("late.mir", text).bytes), await codeOf(expected));
});

test.run();
