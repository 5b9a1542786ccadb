// The formats in which clang packs device code: see its ClangOffloadBundler and ClangOffloadPackager manuals.
import { createRequire } from "node:module";
import { ByteReader } from "../code-object/byte-reader.js";
import type { Compression } from "../code-object/decompress.js";
import { badInput, unsupported } from "../errors.js";
import type { Bundle, Member } from "./member.js";

export const BUNDLE_MAGIC = "__CLANG_OFFLOAD_BUNDLE__";
export const COMPRESSED_MAGIC = "CCOB";
export const OFFLOAD_BINARY_MAGIC = "\x10\xff\x10\xad";

export function readBundle(bytes: Uint8Array, name: string): Bundle {
  const reader = new ByteReader(bytes, `${name}: the offload bundle`);
  if (reader.text(BUNDLE_MAGIC.length) !== BUNDLE_MAGIC) throw reader.corrupt(`it does not start with ${BUNDLE_MAGIC}`);
  const members: Member[] = [];
  let end = 0;
  for (let count = reader.u64(); count > 0; count--) {
    const [offset, size] = [reader.u64(), reader.u64()];
    const id = reader.text(reader.u64());
    if (size === 0) continue;
    members.push({ name: id, bytes: new ByteReader(bytes, `${name}: bundle entry ${id}`, offset).take(size) });
    end = Math.max(end, offset + size);
  }
  return { members, size: Math.max(end, reader.offset) };
}

export interface CompressedBundle {
  readonly method: Compression;
  readonly headerSize: number;
  /** Version 1 does not give its own size, so there this runs to the end of the input. */
  readonly data: Uint8Array;
  readonly expandedSize: number;
  /** The start of the MD5 of what it expands to. */
  readonly hash: Uint8Array;
}

const METHODS: readonly Compression[] = ["zlib", "zstd"];
const NEWEST_COMPRESSED_VERSION = 3;
const HASH_BYTES = 8;

export function readCompressedHeader(bytes: Uint8Array, name: string): CompressedBundle {
  const reader = new ByteReader(bytes, `${name}: the compressed bundle`, COMPRESSED_MAGIC.length);
  const version = reader.u16();
  const methodNumber = reader.u16();
  if (version < 1 || version > NEWEST_COMPRESSED_VERSION) {
    throw unsupported(
      `${reader.what} has version ${version}; versions 1 to ${NEWEST_COMPRESSED_VERSION} are supported`,
    );
  }
  const method = METHODS.at(methodNumber);
  if (!method) throw unsupported(`${reader.what} uses method ${methodNumber}; ${METHODS.join(" and ")} are supported`);
  const sizeBytes = version < 3 ? 4 : 8;
  const totalSize = version === 1 ? bytes.length : reader.unsigned(sizeBytes);
  const expandedSize = reader.unsigned(sizeBytes);
  const hash = reader.take(HASH_BYTES);
  const headerSize = reader.offset;
  return { method, headerSize, expandedSize, hash, data: reader.take(totalSize - headerSize) };
}

/** Clang's zstd frames have no checksum, so only this shows damage. A writer that takes no hash leaves zeros. */
export function checkHash({ hash }: CompressedBundle, expanded: Uint8Array, what: string): void {
  if (hash.every((byte) => byte === 0)) return;
  const { createHash } = createRequire(import.meta.url)("node:crypto") as typeof import("node:crypto");
  const digest = createHash("md5").update(expanded).digest();
  if (!digest.subarray(0, HASH_BYTES).equals(hash)) throw badInput(`${what} is corrupt: it does not match its hash`);
}

/** The container of OpenMP and of `--offload-new-driver`, which holds one image. */
export function readOffloadBinary(bytes: Uint8Array, name: string): Bundle {
  const header = new ByteReader(bytes, `${name}: the offload binary`, OFFLOAD_BINARY_MAGIC.length);
  const version = header.u32();
  if (version !== 1) throw unsupported(`${header.what} has version ${version}; version 1 is supported`);
  const size = header.u64();
  const reader = new ByteReader(new ByteReader(bytes, header.what).take(size), header.what, header.u64());
  reader.skip(2 + 2 + 4 + 8 + 8); // the kinds of image and of offloading, the flags, and the table of strings
  const [imageOffset, imageSize] = [reader.u64(), reader.u64()];
  reader.offset = imageOffset;
  return { members: [{ name: "image", bytes: reader.take(imageSize) }], size };
}
