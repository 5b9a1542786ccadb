// Cases that the generator does not write, or that must equal llc-22 to the last flag and memory operand.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { runPasses } from "#api/index.js";
import { outline } from "../../../tools/hand-mir/frames/outline.js";
import { ALL_PASSES, assertCleanAndRight, execute } from "../compile.js";
import { DESCRIPTOR, EXEC, llc, names, nop, outcomeOf, POINTERS, roundTrip, spillText } from "./support.js";

const slot = (size, id = 0) => ({ id, type: "spill-slot", size, alignment: 4 });
const SPILLED = { ...POINTERS, hasSpilledVGPRs: true };
const QUAD = "$vgpr4_vgpr5_vgpr6_vgpr7";
const instructionsIn = (mir) => mir.split(/^body:.*/m)[1].match(/^ {4}(?!liveins)\S.*/gm);

const EXACT = {
  "three dwords of a tuple in AGPRs": {
    target: "gfx942",
    info: SPILLED,
    stack: [slot(16)],
    body: [nop("implicit-def", [QUAD, ...names("agpr", 3, 32)]), ...roundTrip("V128", QUAD, 0), "S_ENDPGM 0"],
  },
  "SGPRs in a slot that has moved to AGPRs": {
    target: "gfx90a",
    info: { ...SPILLED, scratchRSrcReg: DESCRIPTOR },
    stack: [slot(4)],
    body: [
      "liveins: $vgpr3, $sgpr9",
      spillText("V32", "$vgpr3", 0, true),
      ...roundTrip("S32", "$sgpr9", 0),
      "S_ENDPGM 0",
    ],
  },
  "a header that names no descriptor": {
    target: "gfx906",
    info: { stackPtrOffsetReg: "$sgpr32" },
    stack: [slot(4)],
    body: ["liveins: $sgpr9", ...roundTrip("S32", "$sgpr9", 0), "S_ENDPGM 0"],
  },
};

for (const [name, fn] of Object.entries(EXACT)) {
  test(`${name}: the text is llc's`, async () => {
    const { ours, llvm } = await outcomeOf(fn);
    assert.equal(instructionsIn(ours), instructionsIn(llvm));
  });
}

const ALIKE = {
  "half a VGPR": {
    target: "gfx1100",
    flags: "-mattr=+real-true16",
    info: POINTERS,
    stack: [slot(4)],
    body: ["liveins: $vgpr1_hi16", ...roundTrip("V16", "$vgpr1_hi16", 0), "S_ENDPGM 0"],
  },
  "blocks of callee-saved VGPRs": {
    target: "gfx1200",
    flags: "-mattr=+block-vgpr-csr",
    info: POINTERS,
    body: [nop("implicit-def", ["$vgpr43", "$vgpr57", "$vgpr137"]), "SI_RETURN"],
  },
  "a header with no stack registers, and locals whose offsets overlap": {
    target: "gfx1030",
    stack: [0, 1].map((id) => ({ id, size: 8, alignment: 4, "local-offset": 0 })),
    body: [`$vgpr0 = V_MOV_B32_e32 %stack.1, ${EXEC}`, "S_ENDPGM 0"],
  },
  "a RUN line that keeps spills out of registers, and asks for a frame pointer": {
    target: "gfx942",
    flags: "-amdgpu-spill-vgpr-to-agpr=false -amdgpu-spill-sgpr-to-vgpr=0 -frame-pointer=all",
    info: SPILLED,
    stack: [slot(4)],
    body: ["liveins: $vgpr3", ...roundTrip("V32", "$vgpr3", 0), "S_NOP 0, amdgpu_allvectorregs", "SI_RETURN"],
  },
  "a realigned frame whose only save moves to an AGPR": {
    target: "gfx942",
    flags: "-stackrealign",
    info: POINTERS,
    body: [nop("implicit-def", ["$vgpr57"]), "SI_RETURN"],
  },
  "a register mask on an instruction that is no call": {
    target: "gfx1100",
    signature: 'void @f() "frame-pointer"="all"',
    info: POINTERS,
    body: ["S_NOP 0, amdgpu_allvectorregs", "SI_RETURN"],
  },
  "frame indices in pseudos, and in a carry opcode that the target cannot encode": {
    target: "gfx1150",
    flags: "-mattr=+wavefrontsize64",
    info: POINTERS,
    stack: [0, 1].map((id) => ({ id, size: 200, alignment: 4 })),
    body: [
      "liveins: $vgpr5, $vgpr6",
      `$vgpr2 = V_SUB_CO_U32_e32 %stack.1, $vgpr5, implicit-def $vcc, ${EXEC}`,
      `$vgpr3 = V_ADD_CO_U32_e32 7, %stack.1, implicit-def $vcc, ${EXEC}`,
      "$vgpr6 = SI_SPILL_S32_TO_VGPR %stack.1, 3, $vgpr6",
      "SI_RETURN",
    ],
  },
};

for (const [name, fn] of Object.entries(ALIKE)) {
  test(`${name}: the code is llc's`, async () => {
    const { ours, llvm } = await outcomeOf(fn);
    assert.equal(outline(ours), outline(llvm));
  });
}

const DYNAMIC_STACK = `
define amdgpu_kernel void @kernel(i32 %count) {
  %words = alloca i32, i32 %count, align 32, addrspace(5)
  store volatile i32 7, ptr addrspace(5) %words
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 VERSION}`;
const KEYS =
  "sgpr_count|private_segment_fixed_size|uses_dynamic_stack|kernarg_segment_\\w+|workgroup_processor_mode|value_kind";
const declarationsIn = (assembly) =>
  assembly
    .match(new RegExp(`\\.(${KEYS}): .*|\\.amdhsa_inst_pref_size \\d+`, "g"))
    .map((line) => line.replace(/ +/, " "))
    .sort();

for (const [version, ...flags] of [
  [400, "-mcpu=gfx900", "-mattr=+enable-flat-scratch"],
  [500, "-mcpu=gfx900", "-global-isel"],
  [400, "-mcpu=gfx900", "-amdgpu-assume-dynamic-stack-object-size=1024"],
  [500, "-mcpu=gfx1100", "-amdgpu-assume-dynamic-stack-object-size=1024"],
  [600, "-mcpu=gfx1030", "-mattr=+enable-flat-scratch"],
]) {
  test(`a dynamic stack is declared as by llc ${flags.join(" ")}, in code object ${version / 100}`, async () => {
    const compile = (...more) =>
      llc(["-mtriple=amdgcn-amd-amdhsa", ...flags, ...more], DYNAMIC_STACK.replace("VERSION", version));
    const { output } = await runPasses(
      ALL_PASSES,
      `# RUN: llc ${flags.join(" ")} %s\n${compile("-stop-before=prologepilog")}`,
    );
    assert.equal(declarationsIn(output), declarationsIn(compile()));
  });
}

test("a call through an alias counts as a call to its function", async () => {
  const source = `
    @other = hidden alias void (), ptr @leaf
    define hidden void @leaf() norecurse { ret void }
    define amdgpu_kernel void @kernel() { call void @other() ret void }`;
  const flags = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx906"];
  const mir = llc([...flags, "-stop-before=prologepilog"], source);
  const { output } = await runPasses(ALL_PASSES, mir, { target: "gfx906" });
  assert.equal(declarationsIn(output), declarationsIn(llc([...flags, "-x=mir", "-start-before=prologepilog"], mir)));
});

const THROUGH_SCRATCH = `
define amdgpu_kernel void @kernel(ptr addrspace(1) %out, i32 %index) {
  %words = alloca [99 x i32], addrspace(5)
  %word = getelementptr i32, ptr addrspace(5) %words, i32 %index
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load i32, ptr addrspace(4) %hidden
  store volatile i32 %groups, ptr addrspace(5) %word
  %back = load volatile i32, ptr addrspace(5) %word
  %sum = add i32 %back, %index
  store i32 %sum, ptr addrspace(1) %out
  ret void
}`;

for (const triple of ["amdgcn", "amdgcn-mesa-mesa3d"]) {
  test(`a kernel for ${triple} finds its arguments and its scratch`, async () => {
    const mir = llc([`-mtriple=${triple}`, "-mcpu=gfx900", "-stop-before=prologepilog"], THROUGH_SCRATCH);
    const { output } = await runPasses(ALL_PASSES, mir, { target: "gfx900" });
    const args = [{ buffer: { dtype: "u32", count: 1 }, expect: [71] }, { i32: 70 }];
    assertCleanAndRight(await execute(output, { groups: [1], groupSize: [1], args }));
  });
}

test.run();
