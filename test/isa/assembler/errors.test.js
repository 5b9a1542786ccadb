import { test } from "uvu";
import * as assert from "uvu/assert";
import { assemble } from "#isa/assembler/index.js";
import { OPTIONS } from "./samples.js";

const failureOf = (source, options = { target: "gfx1100" }) =>
  assemble(source, { ...OPTIONS, ...options }).then(
    () => assert.unreachable("it was accepted"),
    (error) => error,
  );

const descriptor = (fields) => `k:\n.amdhsa_kernel k\n${fields}\n.end_amdhsa_kernel`;
const COUNTS = ".amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1";
const chain = Array.from({ length: 5000 }, (_, index) => `x${index} = x${index + 1}`).join("\n");
const doublingMacros = `.macro m0\n.endm\n${Array.from({ length: 20 }, (_, n) => `.macro m${n + 1}\nm${n}\nm${n}\n.endm\n`).join("")}`;

/** The source, the kind of failure, and how the message starts after the file's name. */
const FAILURES = [
  [".lonng 1", "input", "1:1: unknown directive .lonng"],
  [".long 1 2", "input", "1:9: unexpected '2'"],
  [".byte 1, 256", "input", "1:10: 256 does not fit in 8 bits"],
  [".long 1/0", "input", "1:7: cannot work out this value: it divides by zero"],
  [".long 09", "input", "1:7: 09 starts with 0, but is not octal"],
  ["a:\na:", "input", "2:1: a is already defined"],
  ["s_branch nowhere", "input", "1:10: nowhere is not defined"],
  ["s_branch 1f", "input", "1:10: label 1 is not defined"],
  ["s_mov_b32 s0, TYPO", "input", "1:15: TYPO is not defined"],
  ["s_branch far\n.zero 0x20000\nfar:", "input", "1:10: the branch's target is too far away"],
  ["a = b\nb = a\n.long a", "input", "3:1: a is defined in terms of itself"],
  [".if later\n.endif\nlater = 1", "input", "1:5: expected a constant, but later has no value here"],
  ["\n.if 1", "input", "2:1: this condition has no .endif"],
  [".macro m", "input", "1:1: this block has no .endm"],
  [".macro m a:req\n.endm\nm", "input", "3:1: macro m needs a value for a"],
  [".macro m a\n.endm\nm 1, 2", "input", "3:6: macro m has no parameter number 2"],
  ["s_nop 0 /* open", "input", "1:9: this comment has no closing */"],
  ['.include "absent.inc"', "input", "1:10: cannot find absent.inc"],
  ['.error "too few lanes"', "input", "1:1: too few lanes"],
  [".bss\n.byte 1", "input", "2:1: .bss can hold only zeros"],
  ['.amdgcn_target "amdgcn-amd-amdhsa--gfx900"', "input", "1:1: this is for gfx900, but the target is gfx1100"],
  [descriptor(".amdhsa_next_free_sgpr 1"), "input", "2:1: the descriptor needs .amdhsa_next_free_vgpr"],
  [descriptor(`.amdhsa_ieee_mode 2\n${COUNTS}`), "input", "3:19: .amdhsa_ieee_mode is 2, but must be from 0 to 1"],
  [descriptor(`.amdhsa_tg_split 1\n${COUNTS}`), "input", "3:18: gfx1100 has no .amdhsa_tg_split"],
  [`${descriptor(COUNTS)}\nv_cmp_eq_u32_e64 s[0:1], v0, v1`, "input", "6:"],
  [".amdgpu_metadata\na: 1\n b: 2\n.end_amdgpu_metadata", "input", /^\d:\d: the metadata is not valid YAML/],
  [".hsa_code_object_isa", "unsupported", "1:1: this directive belongs to code object version 2"],
  [".amd_kernel_code_t", "input", "1:1: this block has no .end_amd_kernel_code_t"],
  [".amd_kernel_code_t\n  nonsense = 1", "input", "2:3: expected a field of amd_kernel_code_t"],
  [".macro m\nm\n.endm\nm", "limit", "2:1: macros and includes nest over 256 deep"],
  [".rept 1 << 40\ns_nop 0\n.endr", "limit", "1:1: expansion gives over 1000000 lines"],
  // The place shows that the outermost repeat was refused, before anything was expanded.
  [`${".rept 1000\n".repeat(3)}s_nop 0\n${".endr\n".repeat(3)}`, "limit", "1:1: expansion gives over 1000000 lines"],
  [
    `${".irp x, 1, 2, 3, 4\n.irpc y, abc\n".repeat(6)}s_nop 0\n${".endr\n".repeat(12)}`,
    "limit",
    "1:1: expansion gives over",
  ],
  [`${doublingMacros}m20`, "limit", "83:1: expansion gives over 1000000 lines"],
  [".section .tbss", "unsupported", "1:1: thread-local storage (.tbss) is not supported"],
  ['.section .x,"awT"', "unsupported", "1:1: thread-local storage (.x) is not supported"],
  [".section .preinit_array", "input", "1:1: a code object may not have pre-initialization functions"],
  ['.section .x,"a",@progbit', "input", "1:18: unknown section type progbit"],
  [".macro m a\nm \\a\\a\n.endm\nm xx", "limit", "2:1: the line expands to over"],
  [".zero 1 << 40", "limit", "1:1: the output has over"],
  [".p2align 40", "limit", "1:1: the alignment is over"],
  [`.long ${"(".repeat(5000)}`, "input", "1:1008: the expression has over 1000 levels"],
  [`${chain}\n.long x0`, "limit", /^5001:1: x\d+ is defined through too many symbols/],
];

for (const [source, kind, start] of FAILURES) {
  test(`${JSON.stringify(source.slice(0, 60))} fails with ${start}`, async () => {
    const error = await failureOf(source);
    assert.is(error.kind, kind, error.stack);
    const message = error.message.replace("test.s:", "");
    if (typeof start === "string") assert.is(message.slice(0, start.length), start);
    else assert.match(message, start);
  });
}

test("an error shows the line, a caret and the invocations", async () => {
  const { message } = await failureOf(".macro m x\n\t.byte 1, \\x\n.endm\n\nm 300");
  assert.is(message, "test.s:2:11: 300 does not fit in 8 bits\n\t.byte 1, 300\n\t         ^\n  in macro m at test.s:5");
});

for (const guard of [".if 0", ".rept 0", ".if 1\n.exitm"]) {
  test(`a huge repeat after ${JSON.stringify(guard)} is never reached, and so is no error`, async () => {
    const end = guard.startsWith(".if") ? ".endif" : ".endr";
    const source = `.rept 2\n${guard}\n.rept 9999999\ns_nop 0\n.endr\n${end}\n.endr`;
    assert.ok((await assemble(source, { ...OPTIONS, target: "gfx1100" })).bytes);
  });
}

test("a file with no target says how to give one", async () => {
  assert.match((await failureOf("s_endpgm", {})).message, /test\.s names no target.*--target/);
});

test("a file that includes itself is refused", async () => {
  const source = '.include "self.s"';
  const resolveInclude = () => ({ fileName: "self.s", bytes: Buffer.from(source) });
  assert.is((await failureOf(source, { target: "gfx900", resolveInclude })).kind, "limit");
});

test.run();
