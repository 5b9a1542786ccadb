import { test } from "uvu";
import * as assert from "uvu/assert";
import { lint, load, run } from "#api/index.js";
import { RETURN } from "./support.js";

// The registers that each convention keeps are those of LLVM's AMDGPUCallingConv.td.

const ENTER = "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)";
const COMPILER_MARK = '.section .AMDGPU.gpr_maximums,"",@progbits';
const LISTS_F = `.amdgpu_pal_metadata
amdpal.pipelines:
  - .shader_functions:
      f:
        .stack_frame_size_in_bytes: 0
.end_amdgpu_pal_metadata`;

/** The first function is aligned as an entry point is, and the others follow with no gap. */
function compiled(system, functions, trailer = "") {
  const define = ([name, text]) =>
    `.globl ${name}\n.type ${name},@function\n${name}:\n${text.replaceAll(";", "\n")}\n.size ${name}, . - ${name}`;
  const head = `.amdgcn_target "amdgcn-amd-${system}--gfx1100"\n.text\n.p2align 8`;
  return load([head, ...Object.entries(functions).map(define), COMPILER_MARK, trailer].join("\n"));
}

const returning = (code) => ({ f: `${ENTER}; ${code}; ${RETURN}` });
const writes = (first, last) =>
  Array.from({ length: last - first + 1 }, (_, index) => `v_mov_b32 v${first + index}, 0`).join(";");
const CHAIN = `${ENTER}; v_mov_b32 v40, 0; s_mov_b32 exec_lo, -1; s_setpc_b64 s[0:1]`;
const NEXT = `${ENTER}; v_mov_b32 v1, v0; ${RETURN}`;
const CHANGED = ["saved-register-changed"];

const CASES = [
  ["a graphics function may change s34", "amdpal", returning("s_mov_b32 s34, 0"), []],
  ["under HSA no function may", "amdhsa", returning("s_mov_b32 s34, 0"), CHANGED],
  ["a C function may change s4", "amdpal", returning("s_mov_b32 s4, 0"), []],
  ["one that PAL lists may not", "amdpal", returning("s_mov_b32 s4, 0"), CHANGED, LISTS_F],
  ["no convention allows both", "amdpal", returning("s_mov_b32 s4, 0; s_mov_b32 s34, 0"), CHANGED],
  ["v40 may be part of a long result", "amdpal", returning(writes(0, 40)), []],
  ["but not after a gap", "amdpal", returning(writes(39, 40)), CHANGED],
  ["a chain call owes nothing", "amdpal", { f: CHAIN }, []],
  ["under HSA it is a tail call", "amdhsa", { f: CHAIN }, CHANGED],
  [
    "a tail call through an argument is no return",
    "amdhsa",
    { f: `${ENTER}; ds_load_b32 v0, v0; s_setpc_b64 s[16:17]` },
    [],
  ],
  ["a shader needs no wait and no end", "amdpal", { f: "v_mov_b32 v1, v0", g: NEXT }, []],
  ["a shader may begin with some other wait", "amdpal", { f: "s_waitcnt lgkmcnt(0); v_mov_b32 v1, v0" }, []],
  [
    "what is not aligned is no shader",
    "amdpal",
    { g: NEXT, f: "v_mov_b32 v1, v0; s_endpgm" },
    ["read-before-entry-wait"],
  ],
  [
    "a branch to a function's end is no tail call",
    "amdhsa",
    { f: `${ENTER}; v_mov_b32 v40, 0; s_branch 1f; 1:`, g: NEXT },
    [],
  ],
  ["a function may be empty", "amdpal", { f: "", g: NEXT }, []],
];

for (const [behaviour, system, functions, kinds, trailer] of CASES) {
  test(behaviour, async () => {
    const { findings, error } = await lint(await compiled(system, functions, trailer));
    assert.equal([findings.map(({ kind }) => kind), error], [kinds, undefined]);
  });
}

for (const engine of ["jit", "cycle"]) {
  test(`${engine}: a shader ends where its code does, although a function starts there`, async () => {
    const program = await compiled("amdpal", { f: "s_cbranch_execz 1f; v_mov_b32 v1, v0; 1:", g: "s_trap 2" });
    for (const launch of [undefined, { groupSize: 32, exec: "0x0" }]) {
      const { finished, findings, error } = await run(program, { kernel: "f", engine, launch });
      assert.equal([finished, findings, error], [true, [], undefined]);
    }
  });
}

test("a function that runs off its end is an error, unless the launch was guessed", async () => {
  const program = await compiled("amdhsa", { f: ENTER, g: NEXT });
  const [given, guessed] = [
    await run(program, { kernel: "f", launch: { groupSize: 32 } }),
    await run(program, { kernel: "f" }),
  ];
  assert.match(given.error.message, "runs off the end of f");
  assert.equal([guessed.error, guessed.guess.trap], [undefined, given.error.message]);
});

test("a kernel answers for the registers of another kernel that it jumps into", async () => {
  const kernel = (name, vgprs, code) => `.globl ${name}\n.p2align 8\n.type ${name},@function\n${name}:\n${code}
.rodata\n.p2align 6\n.amdhsa_kernel ${name}\n.amdhsa_next_free_vgpr ${vgprs}\n.amdhsa_next_free_sgpr 8
.end_amdhsa_kernel\n.text`;
  const kernels = [kernel("wide", 64, "v_mov_b32 v63, 0\ns_endpgm"), kernel("narrow", 8, "s_branch wide")];
  const { findings } = await lint(await load(['.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"', ...kernels].join("\n")));
  assert.equal(
    findings.map(({ rule, at }) => [rule, at.function]),
    [["register-budget", "wide"]],
  );
});

test.run();
