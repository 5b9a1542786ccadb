import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { assemble } from "#api/index.js";
import { contentsOf } from "../isa/assembler/samples.js";
import { scratchDirectory, wavesan } from "./support.js";

const SOURCE = `
	.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
	.globl k
	.p2align 8
	.type k,@function
k:
	s_load_b64 s[2:3], s[0:1], 0
	v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v[DATA], VALUE
.ifdef WAITS
	s_waitcnt lgkmcnt(0)
.endif
	global_store_b32 v0, v[DATA], s[2:3]
	s_endpgm
	.rodata
	.p2align 6
	.amdhsa_kernel k
	.amdhsa_user_sgpr_kernarg_segment_ptr 1
	.amdhsa_kernarg_size 8
	.amdhsa_wavefront_size32 1
	.amdhsa_next_free_vgpr 8
	.amdhsa_next_free_sgpr 8
	.end_amdhsa_kernel
`;
const directory = scratchDirectory();
const [source, output, launch] = ["k.s", "out.s", "launch.json"].map((name) => join(directory, name));
writeFileSync(source, SOURCE);
const flags = (...definitions) => ["DATA=3", "VALUE=7", ...definitions].flatMap((each) => ["--defsym", each]);

// The values are those that llvm-mc-22 gives the same flags.
for (const [written, value] of Object.entries({ "0x1F": 31, "010": 8, "0b101": 5, "-0x10": -16 })) {
  test(`run takes ${written} as ${value}, in place of an earlier value`, () => {
    const args = [{ buffer: { dtype: "i32", count: 1 }, expect: [value] }];
    writeFileSync(launch, JSON.stringify({ groups: [1], groupSize: [1], args }));
    const { status, stdout } = wavesan(["run", source, "--launch", launch, ...flags("WAITS=0", `VALUE=${written}`)]);
    assert.is(status, 0, stdout);
  });
}

test("lint judges the code that the symbols select", () => {
  assert.is(wavesan(["lint", source, ...flags()]).status, 1);
  assert.is(wavesan(["lint", source, ...flags("WAITS=1")]).status, 0);
});

test("fix adds the wait, and writes no symbol into the source", () => {
  assert.is(wavesan(["fix", source, "-o", output, ...flags()]).status, 0);
  assert.is(readFileSync(output, "utf8"), SOURCE.replace(".endif\n", ".endif\n\ts_waitcnt lgkmcnt(0)\n"));
});

test("what pass writes needs no flags", () => {
  assert.is(wavesan(["pass", "insert-waits", source, "-o", output, ...flags()]).status, 0);
  assert.match(wavesan(["disasm", output]).stdout, /lgkmcnt\(0\).*\n.*global_store_b32 v0, v3/);
});

const REFUSED = {
  A: /form NAME=VALUE/,
  "A=": /form NAME=VALUE/,
  "A=1+1": /must be an integer/,
  "A=09": /must be an integer/,
  "A=0x8000000000000000": /cannot define A: 9223372036854775808 is not a signed 64-bit integer/,
  "a b=1": /cannot define "a b"/,
};

for (const [definition, message] of Object.entries(REFUSED)) {
  test(`--defsym ${definition} is bad usage`, () => {
    const { status, stderr } = wavesan(["asm", source, "-o", output, ...flags(definition)]);
    assert.is(status, 2);
    assert.match(stderr, message);
  });
}

test("the library takes numbers and bigints, but no fractions", async () => {
  const spelt = await assemble(SOURCE.replaceAll("DATA", "5").replace("VALUE", "-2"));
  assert.equal(contentsOf(await assemble(SOURCE, { defsyms: { DATA: 5, VALUE: -2n } })), contentsOf(spelt));
  const refusal = await assemble(SOURCE, { defsyms: { DATA: 1.5 } }).catch(({ message }) => message);
  assert.match(refusal, /cannot define DATA: 1.5/);
});

test.run();
