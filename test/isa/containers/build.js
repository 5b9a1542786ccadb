// Writes containers as the ClangOffloadBundler manual lays them out.
import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";

export const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

const number = (value, size) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer, 0, size);

export function bundleOf(...objects) {
  const id = Buffer.from("hipv4-amdgcn-amd-amdhsa--gfx");
  let offset = 32 + objects.length * (24 + id.length);
  const entries = objects.flatMap(({ length }) => {
    offset += length;
    return [number(offset - length, 8), number(length, 8), number(id.length, 8), id];
  });
  return Buffer.concat([Buffer.from("__CLANG_OFFLOAD_BUNDLE__"), number(objects.length, 8), ...entries, ...objects]);
}

export function compressed(version, method, data, expandedSize) {
  const width = version === 3 ? 8 : 4;
  const total = version === 1 ? [] : [number(16 + 2 * width + data.length, width)];
  const sizes = [...total, number(expandedSize, width)];
  return Buffer.concat([Buffer.from("CCOB"), number(version, 2), number(method, 2), ...sizes, number(0, 8), data]);
}

export const zlibBundle = (version, bundle) => compressed(version, 0, deflateSync(bundle), bundle.length);

/** A code object with the two kernels of `demo`, relabelled by its ELF flags. */
export function objectFor(flags) {
  const bytes = fixture("gfx11-generic.hsaco");
  bytes.writeUInt32LE(flags, 48);
  return bytes;
}
