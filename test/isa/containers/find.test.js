import { test } from "uvu";
import * as assert from "uvu/assert";
import { loadCodeObject } from "#isa/code-object/load.js";
import { findCodeObjects, isBinaryInput } from "#isa/containers/index.js";
import { assertRefuses } from "../code-object/fixtures.js";
import { bundleOf, compressed, fixture, objectFor, zlibBundle } from "./build.js";

const PLAIN = bundleOf(objectFor(0x41));
const ZSTD = fixture("bundle-ccob3.hipfb").subarray(32);
const ZSTD_SIZE = 21440;
const twice = (bytes, padding = 0) => Buffer.concat([bytes, Buffer.alloc(padding), bytes]);
const BOTH = ["f[gfx1100]", "f[gfx942]"];
const BOTH_TWICE = [...BOTH, "f[gfx1100]#2", "f[gfx942]#2"];
const IN_ARCHIVE = ["f(a-member-with-a-long-name.o)[gfx1100]", "f(a-member-with-a-long-name.o)[gfx942]"];

for (const [container, bytes, names] of [
  ["a bare code object", fixture("gfx11-generic.hsaco"), ["f"]],
  ["a bundle", PLAIN, ["f[gfx1100]"]],
  ["two bundles with padding", twice(PLAIN, 100), ["f[gfx1100]", "f[gfx1100]#2"]],
  ...[1, 2, 3].map((v) => [
    `two zlib bundles of version ${v}`,
    twice(zlibBundle(v, PLAIN)),
    ["f[gfx1100]", "f[gfx1100]#2"],
  ]),
  ["two zstd bundles of version 1", twice(compressed(1, 1, ZSTD, ZSTD_SIZE)), BOTH_TWICE],
  ["a zstd bundle of version 2", fixture("bundle-ccob2.hipfb"), BOTH],
  ["a zstd bundle of version 3", fixture("bundle-ccob3.hipfb"), BOTH],
  ["an offload binary", fixture("offload-binary.bin"), ["f[gfx11-generic]"]],
  ["a host object", fixture("host-compressed.o"), BOTH],
  ["a host library", fixture("libhost-compressed.so"), BOTH_TWICE],
  ["a GNU archive", fixture("gnu.a"), IN_ARCHIVE],
  ["a BSD archive", fixture("bsd.a"), IN_ARCHIVE],
]) {
  test(`${container} gives up its code objects`, () => {
    assert.ok(isBinaryInput(bytes));
    const found = findCodeObjects(bytes, "f").found;
    assert.equal(
      found.map(({ name }) => name),
      names,
    );
    for (const object of found) assert.is(loadCodeObject(object.bytes, object.name).targetId, object.targetId);
  });
}

test("an unsupported target is listed", () => {
  const found = findCodeObjects(bundleOf(objectFor(0x2a), objectFor(0x41)), "f").found;
  assert.equal(
    found.map(({ targetId }) => targetId),
    ["gfx803", "gfx1100"],
  );
});

for (const [input, bytes, kind, message] of [
  ["an empty file", Buffer.alloc(0), "input", /^f is empty/],
  ["text", Buffer.from("hello"), "input", /^f is not an AMD GPU code object/],
  ["an empty bundle", bundleOf(), "input", /^f holds no AMD GPU code/],
  ["-fgpu-rdc output", fixture("rdc.o"), "input", /needs a device link/],
  ["the new driver's -fgpu-rdc output", fixture("rdc-new-driver.o"), "input", /needs a device link/],
  ["SPIR-V", bundleOf(Buffer.from([3, 2, 0x23, 7])), "input", /SPIR-V/],
  ["a thin archive", Buffer.from("!<thin>\n"), "unsupported", /thin archive/],
  ["a truncated bundle", PLAIN.subarray(0, 1000), "input", /bundle entry .* is truncated/],
  ["a truncated compressed bundle", fixture("bundle-ccob3.hipfb").subarray(0, 999), "input", /truncated/],
  ["a truncated archive", fixture("gnu.a").subarray(0, 999), "input", /the archive is truncated/],
  ["a newer compressed bundle", compressed(4, 1, ZSTD, ZSTD_SIZE), "unsupported", /version 4/],
  ["an unknown compression", compressed(3, 2, ZSTD, ZSTD_SIZE), "unsupported", /method 2/],
  ["zstd on which fzstd loops", compressed(3, 1, fixture("endless.zst"), 268), "input", /not valid zstd/],
  ["zstd called zlib", compressed(3, 0, ZSTD, ZSTD_SIZE), "input", /not valid zlib/],
  ["a bundle that outgrows its header", compressed(3, 1, ZSTD, 100), "input", /larger than its container says/],
  ["a bundle of 1 GiB and a byte", compressed(3, 1, ZSTD, 2 ** 30 + 1), "limit", /the limit is 1024 MiB/],
  ["a file of 2 GiB", { length: 2 ** 31 }, "limit", /the limit is 1536 MiB/],
]) {
  test(`${input} is refused with the cause`, () =>
    assertRefuses(() => findCodeObjects(bytes, "f").found, kind, message));
}

test.run();
