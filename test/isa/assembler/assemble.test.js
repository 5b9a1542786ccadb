import { test } from "uvu";
import * as assert from "uvu/assert";
import { assemble, loadAssembly, readProgram } from "#isa/assembler/index.js";
import { loadCodeObject } from "#isa/code-object/load.js";
import { contentsOf, OPTIONS, SAMPLES, sampleObject, sampleText } from "./samples.js";

const GFX1100 = { ...OPTIONS, target: "gfx1100" };
const contentsFrom = async (source, options = OPTIONS) => contentsOf((await assemble(source, options)).bytes);

function imageOf(code) {
  const image = new Uint8Array(code.imageSize);
  code.loadInto(image, 2 ** 40);
  return code.sections
    .filter(({ name }) => /^\.(data|got)/.test(name))
    .map(({ address, size }) => image.slice(address, address + size));
}

for (const name of SAMPLES) {
  test(`${name}.s gives LLVM's bytes at lld's addresses`, async () => {
    assert.equal(await contentsFrom(sampleText(name)), contentsOf(sampleObject(name)));
  });

  test(`${name}.s is relocated as lld's output is`, async () => {
    const ours = await loadAssembly(sampleText(name), OPTIONS);
    assert.equal(imageOf(ours), imageOf(loadCodeObject(sampleObject(name), name)));
  });

  test(`the statements of ${name}.s, one a line, give the same bytes`, async () => {
    const { statements } = await readProgram(sampleText(name), OPTIONS);
    assert.equal(await contentsFrom(statements.map(({ text }) => text).join("\n")), contentsOf(sampleObject(name)));
  });
}

const SPELLINGS = {
  "a byte-order mark": (text) => `\uFEFF${text}`,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  "no last newline": (text) => text.trimEnd(),
  "tabs for spaces": (text) => text.replace(/, /g, ",\t").replace(/^ {2,}(?=[.-])/gm, (indent) => `\t${indent}`),
  "upper-case mnemonics": (text) =>
    text.replace(/\b(?:[sv]|global)_[a-z]\w+(?=\s)(?!:)/g, (word) => word.toUpperCase()),
  "upper-case directives": (text) =>
    text.replace(/\.(?:macro|endm|text|long|p2align)\b/g, (word) => word.toUpperCase()),
  "comments after a hash": (text) => text.replace("s_endpgm", "s_endpgm # done"),
};

for (const [spelling, respell] of Object.entries(SPELLINGS)) {
  test(`${spelling} changes nothing`, async () => {
    assert.equal(await contentsFrom(respell(sampleText("kernel"))), contentsOf(sampleObject("kernel")));
  });
}

test("an instruction in a macro has its line in the body, then the invocation", async () => {
  const code = await loadAssembly(".macro m\n  s_nop 0\n.endm\nf: s_nop 1\n.rept 2\nm\n.endr\n.long 0", GFX1100);
  const linesAt = (offset) =>
    code.sourceAt(code.functions[0].address + offset).map((frame) => [frame.function, frame.line]);
  const inMacro = [
    ["m", 2],
    [undefined, 6],
  ];
  assert.equal([0, 4, 8, 12, 16].map(linesAt), [[[undefined, 4]], inMacro, inMacro, [[undefined, 8]], []]);
});

test("a statement tells its symbolic operand, and whether it was expanded", async () => {
  const { statements } = await readProgram("1: s_branch 1b ; back\n.rept 1\ns_branch elsewhere\n.endr", GFX1100);
  const [label, back, away] = statements;
  assert.equal([back.text, back.column, back.origin.via], ["s_branch 1b", 4, undefined]);
  assert.is(back.symbolic.expression.name, label.name);
  assert.equal([away.symbolic.field, away.origin.line, away.origin.via.kind], ["branch", 3, "repeat"]);
});

const kernel = (name, mask, wave32) => `.text
${name}: v_cmp_eq_u32_e32 ${mask}, v0, v1
.rodata
.amdhsa_kernel ${name}
.amdhsa_wavefront_size32 ${wave32}
.amdhsa_next_free_vgpr 2
.amdhsa_next_free_sgpr 0
.end_amdhsa_kernel
`;

const WAVE_SIZES = [
  ["the descriptor that follows", kernel("k", "vcc", "1 - 1"), {}, [64]],
  ["each kernel's own descriptor", kernel("a", "vcc", 0) + kernel("b", "vcc_lo", 1), {}, [64, 32]],
  ["the operands, with no descriptor", "s_nop 0\nv_cmp_eq_u32_e64 s[0:1], v0, v1", {}, [64, 64]],
  ["the caller, with no descriptor", "s_nop 0", { waveSize: 64 }, [64]],
  ["the target, with no other sign", "s_nop 0", {}, [32]],
];

for (const [decider, source, options, expected] of WAVE_SIZES) {
  test(`the wave size comes from ${decider}`, async () => {
    const { statements } = await readProgram(source, { ...GFX1100, ...options });
    assert.equal(
      statements.flatMap(({ waveSize }) => waveSize ?? []),
      expected,
    );
  });
}

test("an undefined function stays undefined", async () => {
  const code = await loadAssembly(
    "f: s_add_u32 s0, s0, near@rel32@lo+4\ns_add_u32 s0, s0, far@gotpcrel32@lo+4",
    GFX1100,
  );
  assert.equal(code.undefinedSymbols, ["near", "far"]);
});

test("the spellings of LLVM 11 are read", async () => {
  const source = `.amdgcn_target "amdgcn-amd-amdhsa--gfx906+xnack+sram-ecc"
.section .code,#alloc,#execinstr
f: s_endpgm
.section ".note.GNU-stack"`;
  const code = await loadAssembly(source, OPTIONS);
  assert.equal([code.targetId, code.functions[0].name], ["gfx906:sramecc+:xnack+", "f"]);
});

test("the target may be named in an included file", async () => {
  assert.is((await assemble('.include "data.s"', OPTIONS)).target.name, "gfx90a");
});

test("a warning is returned with its line", async () => {
  assert.equal((await assemble('\n.warning "mind"', GFX1100)).warnings, ["test.s:2: mind"]);
});

test("a macro's argument keeps the spaces inside its parentheses, as in llvm-mc-22", async () => {
  const source = '.macro m a, b\n.warning "\\a|\\b"\n.endm\nm (x == ( y  < 2 )) x == 3';
  assert.match((await assemble(source, GFX1100)).warnings[0], "(x == ( y  < 2 ))|x==3");
});

const wordsOf = async (source, target) => (await contentsFrom(source, { ...OPTIONS, target }))[".text"].words.join("");

// llvm-mc-22 gives the same for each triple.
for (const [target, words] of Object.entries({ gfx90a: "09000000", "amdgcn-amd-amdpal--gfx90a": "0a00000009000000" })) {
  test(`${target} has the predefined symbols of its ABI`, async () => {
    const ifDefined = ".ifdef .option.machine_version_stepping\n.long .option.machine_version_stepping\n.endif";
    assert.is(await wordsOf(`${ifDefined}\n.long UC_VERSION_GFX12`, target), words);
  });
}

/** The MessagePack that llvm-mc-22 writes for a value of a key that it does not know. */
const METADATA_VALUES = {
  True: "a454727565",
  "'true'": "c3",
  null: "a46e756c6c",
  "": "90",
  "010": "08",
  "-0x10": "f0",
  '"12"': "0c",
  "!str 4": "a134",
  1.5: "ca3fc00000",
};

test("metadata values get the types that LLVM guesses", async () => {
  for (const [text, packed] of Object.entries(METADATA_VALUES)) {
    const note = (await contentsFrom(`.amdgpu_metadata\nk: ${text}\n.end_amdgpu_metadata`, GFX1100))[".note"];
    assert.match(note.words.join(""), new RegExp(`81a16b${packed}0*$`), text);
  }
});

test.run();
