import { test } from "uvu";
import * as assert from "uvu/assert";
import { runPasses } from "#api/index.js";
import {
  assertCleanAndRight,
  compile,
  execute,
  kernargPointer,
  mirFile,
  moduleAfter,
  scratchAccess,
} from "./compile.js";

const LOCAL = { id: 0, size: 20, alignment: 4 };
const CALL = "$sgpr30_sgpr31 = SI_CALL $sgpr8_sgpr9, 0, csr_amdgpu";
const lowered = async (target, fn) =>
  (await runPasses(["lower-frame"], mirFile(target, [{ name: "f", ...fn }]))).output;

// 20 bytes and the scavenging slot make 24, which rounds up to 32 where the stack pointer moves.
const STACK_POINTERS = [
  ["only fixed objects", {}, undefined],
  ["a forced frame pointer", { attributes: '"frame-pointer"="all"' }, undefined],
  ["a call", { body: [CALL] }, 32],
  ["a variable-sized object", { stack: [LOCAL, { id: 1, type: "variable-sized" }] }, 32],
  ["hasStackMap", { header: { frameInfo: { hasStackMap: true } } }, 24],
  ["a STACKMAP", { body: ["STACKMAP 1, 0, 0, %stack.0, 0"] }, 24],
  ["hasPatchPoint", { header: { frameInfo: { hasPatchPoint: true } } }, 24],
];

for (const [what, { body = [], ...rest }, bytes] of STACK_POINTERS) {
  for (const [target, scale] of Object.entries({ gfx900: 64, gfx1030: 32, gfx1100: 1 })) {
    test(`${target}: a kernel with ${what} ${bytes ? `sets s32 to ${bytes * scale}` : "leaves s32 unset"}`, async () => {
      const code = await lowered(target, { isKernel: true, stack: [LOCAL], ...rest, body: [...body, "S_ENDPGM 0"] });
      const value = /s_mov_b32 s32, (\w+)/.exec(code)?.[1];
      assert.is(value && Number(value), bytes && bytes * scale);
    });
  }
}

const FRAME_POINTERS = [
  ["a leaf", { stack: [LOCAL] }, false],
  ["a leaf with a variable-sized object", { stack: [{ id: 0, type: "variable-sized" }] }, true],
  ["a leaf with an over-aligned object", { stack: [{ ...LOCAL, alignment: 32 }] }, true],
  ["a leaf that takes its frame's address", { header: { frameInfo: { isFrameAddressTaken: true } } }, true],
  ["a function with a frame and a call", { stack: [LOCAL], body: [CALL] }, true],
];

for (const [what, { body = [], ...rest }, isExpected] of FRAME_POINTERS) {
  test(`${what} gets ${isExpected ? "a" : "no"} frame pointer`, async () => {
    assert.is(/\bs33\b/.test(await lowered("gfx1100", { ...rest, body: [...body, "SI_RETURN"] })), isExpected);
  });
}

const names = (prefix, from, to) => Array.from({ length: to - from }, (_, at) => `$${prefix}${from + at}`);
const SGPRS_IN_USE = [...names("sgpr", 8, 30), ...names("sgpr", 36, 102)];

/** The callee reaches far into its frame while every SGPR that it may use, or every VGPR too, holds a value. */
function crowdedProgram(target, isFull) {
  const scalars = [...SGPRS_IN_USE, ...names("sgpr", target === "gfx90a" ? 4 : 0, 8)];
  const vectors = isFull ? names("vgpr", 1, 8) : [];
  const callee = [
    ...scalars.map((register) => `${register} = S_MOV_B32 1`),
    ...vectors.map((register) => `${register} = V_MOV_B32_e32 1, implicit $exec`),
    scratchAccess(target, "STORE", "$vgpr0", "%stack.1"),
    "$vgpr0 = V_MOV_B32_e32 0, implicit $exec",
    scratchAccess(target, "LOAD", "$vgpr0", "%stack.1"),
    ...[...scalars, ...vectors].map((register) => `$vgpr0 = V_ADD_U32_e32 ${register}, $vgpr0, implicit $exec`),
    "SI_RETURN implicit $vgpr0",
  ];
  const kernel = [
    `$sgpr36_sgpr37 = S_LOAD_DWORDX2_IMM ${kernargPointer(target)}, 8, 0`,
    "$vgpr40 = V_LSHLREV_B32_e32 2, $vgpr0, implicit $exec",
    "$sgpr8_sgpr9 = SI_PC_ADD_REL_OFFSET target-flags(amdgpu-rel32-lo) @callee, target-flags(amdgpu-rel32-hi) @callee",
    "$sgpr30_sgpr31 = SI_CALL $sgpr8_sgpr9, @callee, csr_amdgpu, implicit $vgpr0, implicit-def $vgpr0",
    "GLOBAL_STORE_DWORD_SADDR $vgpr40, $vgpr0, $sgpr36_sgpr37, 0, 0, implicit $exec",
    "S_ENDPGM 0",
  ];
  const stack = [8000, 4].map((size, id) => ({ id, size, alignment: 4 }));
  const attributes = isFull ? `"amdgpu-num-vgpr"="8"` : "";
  const text = mirFile(target, [
    { name: "kernel", isKernel: true, body: kernel },
    { name: "callee", stack, attributes, body: callee },
  ]);
  return { text, expect: [0, 1].map((id) => id + scalars.length + vectors.length) };
}

for (const target of ["gfx90a", "gfx942"]) {
  for (const isFull of [false, true]) {
    test(`${target}: a large offset works with no SGPR${isFull ? " or VGPR" : ""} free`, async () => {
      const { text, expect } = crowdedProgram(target, isFull);
      const args = [{ buffer: null }, { buffer: { dtype: "u32", count: 2 }, expect }];
      assertCleanAndRight(await execute(await compile(text), { groups: [1], groupSize: [2], args }));
    });
  }
}

const spill = (bank, register, slot = 0) => [
  `${register} = IMPLICIT_DEF`,
  `SI_SPILL_${bank}_SAVE ${register}, %stack.${slot}, ${bank.startsWith("S") ? "" : "$sgpr32, 0, "}implicit $exec`,
];
const WIDE = spill("V128", "$vgpr4_vgpr5_vgpr6_vgpr7");

const SLOTS = [
  ["a VGPR spill drops its slot", { body: spill("V32", "$vgpr1") }, false],
  ["an AGPR spill drops its slot", { body: spill("A32", "$agpr1") }, false],
  ["two VGPR spills drop the slot that they share", { body: [...spill("V32", "$vgpr1"), ...WIDE] }, false],
  ["a slot that an SGPR spill shares stays", { body: [...spill("S32", "$sgpr9"), "bb.1:", ...WIDE] }, true],
  [
    "a slot that fits in part stays",
    { body: WIDE, attributes: '"amdgpu-agpr-alloc"="0,2" "amdgpu-waves-per-eu"="1"' },
    true,
  ],
  ["a slot stays if the function may use no AGPR", { body: WIDE, attributes: '"amdgpu-agpr-alloc"="0"' }, true],
  ["a slot stays if callees may change every free AGPR", { body: [...WIDE, CALL] }, true],
];

for (const [behaviour, { body, attributes }, stays] of SLOTS) {
  test(`spill-to-agpr: ${behaviour}`, async () => {
    const stack = [{ id: 0, type: "spill-slot", size: 16, alignment: 4 }];
    const text = mirFile("gfx90a", [{ name: "f", isKernel: true, stack, attributes, body: [...body, "S_ENDPGM 0"] }]);
    const { functions } = await moduleAfter(["spill-to-agpr"], text);
    assert.is(functions[0].frame.objects.length, Number(stays));
  });
}

test("--explain says what became of a slot, and why s32 is set", async () => {
  const stack = [{ id: 0, type: "spill-slot", size: 16, alignment: 4 }];
  const body = [...WIDE, CALL.replace("csr_amdgpu", "csr_amdgpu_gfx90ainsts"), "S_ENDPGM 0"];
  const text = mirFile("gfx90a", [{ name: "f", isKernel: true, stack, body }]);
  const { explanations } = await runPasses(["spill-to-agpr", "lower-frame"], text);
  assert.equal(
    explanations.map(({ pass, change, reason }) => [pass, change, reason]),
    [
      [
        "spill-to-agpr",
        "moved the spills of %stack.0 to a35, a34, a33, a32",
        "the slot is dropped, since nothing else uses it",
      ],
      ["lower-frame", "set s32 to 0", "it makes calls"],
    ],
  );
});

for (const [line, message] of [
  ["$sgpr0 = S_ADD_I32 %stack.0", /:\d+: S_ADD_I32 takes 3 operands/],
  ["SI_SPILL_V32_SAVE $vgpr0, %stack.0", /:\d+: operand 3 of SI_SPILL_V32_SAVE/],
]) {
  test(`${line} is refused at its line`, async () => {
    const error = await lowered("gfx900", { stack: [LOCAL], body: [line, "SI_RETURN"] }).catch((error) => error);
    assert.match(error.message, message);
  });
}

test.run();
