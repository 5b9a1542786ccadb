import { test } from "uvu";
import * as assert from "uvu/assert";
import { findCodeObjects } from "#isa/containers/index.js";
import { selectKernel } from "#isa/containers/select.js";
import { fixture as codeObject } from "../isa/code-object/fixtures.js";
import { bundleOf, fixture, zlibBundle } from "../isa/containers/build.js";
import { fuzz } from "./mutate.js";

const SMALL = bundleOf(codeObject("handwritten.o"), codeObject("registers-wave32.o"));
const FILES = ["bundle-ccob2.hipfb", "bundle-ccob3.hipfb", "host-compressed.o", "offload-binary.bin", "gnu.a", "bsd.a"];
const SAMPLES = [SMALL, zlibBundle(1, SMALL), zlibBundle(3, SMALL), ...FILES.map(fixture)];

test("a damaged container gives a kernel or is refused", async () => {
  const { accepted, refused } = await fuzz(SAMPLES, (bytes) => {
    const [first] = findCodeObjects(bytes, "fuzz").found;
    selectKernel([first], "fuzz", { kernel: first.targetId === "gfx942" ? "first" : "ring_filter<64>" });
  });
  assert.ok(accepted > 0 && refused > 0);
});

test.run();
