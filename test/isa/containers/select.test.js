import { test } from "uvu";
import * as assert from "uvu/assert";
import { findCodeObjects } from "#isa/containers/index.js";
import { selectCodeObjects, selectKernel } from "#isa/containers/select.js";
import { assertRefuses, fixture as codeObject } from "../code-object/fixtures.js";
import { bundleOf, fixture, objectFor } from "./build.js";

const FLAGS = { gfx803: 0x2a, gfx1100: 0x41, generic: 0x54, gfx90a: 0x13f, xnackOff: 0x23f, xnackOn: 0x33f };
const bundle = (...targets) =>
  findCodeObjects(bundleOf(...targets.map((target) => objectFor(FLAGS[target]))), "f").found;
const LIBRARY = findCodeObjects(fixture("libhost-compressed.so"), "f").found;
const MANGLED = "_ZN4demo11ring_filterILi128EEEvPKiPiNS_6AffineE";

for (const [behaviour, targets, wanted, expected] of [
  ["the only supported target needs no flag", ["gfx803", "gfx1100"], undefined, "gfx1100"],
  ["generic code serves a processor that it covers", ["generic", "gfx90a"], "gfx1151", "gfx11-generic"],
  ["a processor's own code beats generic code", ["generic", "gfx1100"], "gfx1100", "gfx1100"],
  ["a feature chooses between builds", ["xnackOn", "xnackOff"], "gfx90a:xnack-", "gfx90a:xnack-"],
  ["code for any setting serves either", ["gfx90a", "xnackOn"], "gfx90a:sramecc+:xnack-", "gfx90a"],
  ["a lone build serves when no feature is named", ["xnackOn", "gfx1100"], "gfx90a", "gfx90a:xnack+"],
  ["a triple and capitals are accepted", ["gfx90a", "gfx1100"], "amdgcn-amd-amdhsa--GFX90A", "gfx90a"],
]) {
  test(behaviour, () => {
    assert.equal(
      selectCodeObjects(bundle(...targets), "f", wanted).map(({ targetId }) => targetId),
      [expected],
    );
  });
}

for (const [behaviour, targets, wanted, kind, message] of [
  ["several targets", ["gfx90a", "gfx1100"], undefined, "input", /--target: gfx90a, gfx1100$/],
  ["several settings", ["xnackOn", "xnackOff"], "gfx90a", "input", /gfx90a:xnack\+, gfx90a:xnack-$/],
  ["an absent target", ["generic"], "gfx1200", "input", /no code for gfx1200; it has code for gfx11-generic/],
  ["the wrong setting", ["xnackOn"], "gfx90a:xnack-", "input", /no code for gfx90a:xnack-/],
  ["a misspelt feature", ["xnackOn"], "gfx90a:xnak+", "input", /"xnak\+"/],
  ["only unsupported code", ["gfx803"], undefined, "unsupported", /gfx803.*gfx1100/],
  ["an unsupported choice", ["gfx803"], "gfx803", "unsupported", /gfx803 is not supported/],
]) {
  test(`${behaviour}: the error lists what would work`, () => {
    assertRefuses(() => selectCodeObjects(bundle(...targets), "f", wanted), kind, message);
  });
}

for (const kernel of [
  MANGLED,
  `${MANGLED}.kd`,
  "demo::ring_filter<128>",
  "demo::ring_filter< 128 >",
  "void demo::ring_filter<128>(int const*, int*, demo::Affine)",
]) {
  test(`${kernel} names its kernel in a library`, () => {
    assert.is(selectKernel(LIBRARY, "f", { target: "gfx942", kernel }).kernel.name, MANGLED);
  });
}

test("each source file of a library gives its own best build", () => {
  const bytes = Buffer.concat([bundleOf(objectFor(FLAGS.generic)), bundleOf(objectFor(FLAGS.gfx1100))]);
  const chosen = selectCodeObjects(findCodeObjects(bytes, "f").found, "f", "gfx1100");
  assert.equal(
    chosen.map(({ targetId }) => targetId),
    ["gfx11-generic", "gfx1100"],
  );
});

test("a kernel is found in a library's second object", () => {
  const { code } = selectKernel(LIBRARY, "f", { target: "gfx942", kernel: "other::ring_filter<64>" });
  assert.is(code.name, "f[gfx942]#2");
});

test("namespaces may be left out, and copies of a template are one kernel", () => {
  assert.is(selectKernel(bundle("gfx1100", "gfx1100"), "f", { kernel: "ring_filter<128>" }).kernel.name, MANGLED);
});

for (const [kernel, message] of [
  [undefined, /several kernels; choose one with --kernel:(\n {2}.*){4}$/],
  ["demo::ring_filter", /named demo::ring_filter; .*(\n {2}demo::ring_filter<\d+> .*){2}$/],
  ["filter", /no kernel named filter; its kernels are:(\n {2}.*){4}$/],
]) {
  test(`the choice of ${kernel} is refused with the candidates`, () => {
    assertRefuses(() => selectKernel(LIBRARY, "f", { target: "gfx942", kernel }), "input", message);
  });
}

test("kernels of one name that may differ are told apart by number", () => {
  const found = findCodeObjects(bundleOf(codeObject("handwritten.o"), codeObject("handwritten.o")), "f").found;
  assertRefuses(() => selectKernel(found, "f"), "input", /first#1 .*\n {2}first#2/);
  assertRefuses(() => selectKernel(found, "f", { kernel: "first#3" }), "input", /no #3/);
  assert.is(selectKernel(found, "f", { kernel: "first#2" }).code.name, "f[gfx942]#2");
});

test("a shader is chosen like a kernel, and an object with neither says so", () => {
  assert.is(selectKernel(findCodeObjects(codeObject("cs_chain-gfx1200.o"), "f").found, "f").kernel.name, "cs_chain");
  assertRefuses(
    () => selectKernel(findCodeObjects(codeObject("relocations.hsaco"), "f").found, "f"),
    "input",
    /no kernel/,
  );
});

test.run();
