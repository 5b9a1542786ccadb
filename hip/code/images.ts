import { hasMagic, viewOf } from "../../isa/code-object/byte-reader.js";
import { readElfHeader } from "../../isa/code-object/elf.js";
import { ELF_MAGIC, ELF_SIZE, SHT } from "../../isa/code-object/elf-constants.js";
import { checkSize, MAX_FILE_BYTES } from "../../isa/code-object/limits.js";
import { loadCodeObject } from "../../isa/code-object/load.js";
import type { CodeObject } from "../../isa/code-object/types.js";
import { BUNDLE_MAGIC, COMPRESSED_MAGIC } from "../../isa/containers/bundle.js";
import { findCodeObjects } from "../../isa/containers/index.js";
import { type TargetId, targetFit } from "../../isa/containers/target-match.js";
import { NoSuchCode, unsupported } from "../../isa/errors.js";
import { type HostMemory, longAt } from "../host-memory.js";
import { fail } from "../status.js";

// A program gives its device code as a bare pointer. Only the headers say how much there is, and of a bundle only the
// entry for the target is read.

const SECTION = { type: 4, offset: 24, size: 32 } as const;
const BUNDLE_ENTRY_BYTES = 24;
const HIP_ENTRY = /^hip(?:v4)?-amdgcn-amd-amdhsa-[^-]*-(gfx.*)$/;
const OLD_HIP_ENTRY = /^hip-amdgcn-amd-amdhsa-(gfx.*)$/;

function bestFor<Item extends { readonly targetId: string }>(
  items: readonly Item[],
  name: string,
  wanted: TargetId,
): Item {
  const fits = items.flatMap((item) => {
    const fit = targetFit(item.targetId, wanted);
    return fit === undefined ? [] : [{ item, fit }];
  });
  if (fits.length > 0) return fits.reduce((best, one) => (one.fit > best.fit ? one : best)).item;
  const present = items.map(({ targetId }) => targetId).join(", ") || "no processor";
  throw new NoSuchCode(`${name} has no code for ${wanted.processor}; it has code for ${present}. Choose with --target`);
}

/** From a code object, or a bundle of any kind. */
export function codeIn(bytes: Uint8Array, name: string, target: TargetId): CodeObject {
  if (![ELF_MAGIC, BUNDLE_MAGIC, COMPRESSED_MAGIC].some((magic) => hasMagic(bytes, magic))) fail("invalidImage");
  // Each member of a compressed bundle is a view of all of it.
  const member = bestFor(findCodeObjects(bytes, name).found, name, target).bytes;
  return loadCodeObject(member.length < member.buffer.byteLength ? new Uint8Array(member) : member, name);
}

export function codeAt(memory: HostMemory, address: number, name: string, target: TargetId): CodeObject {
  const read = ({ offset, size }: Part): Uint8Array => {
    checkSize(name, size, MAX_FILE_BYTES);
    return memory.bytes(address + offset, size);
  };
  const start = memory.bytes(address, BUNDLE_MAGIC.length);
  if (hasMagic(start, BUNDLE_MAGIC))
    return codeIn(read(bestFor(entriesAt(memory, address), name, target)), name, target);
  if (hasMagic(start, COMPRESSED_MAGIC))
    return codeIn(read({ offset: 0, size: compressedSize(start, name) }), name, target);
  if (hasMagic(start, ELF_MAGIC))
    return codeIn(read({ offset: 0, size: elfSize(memory, address, name) }), name, target);
  return fail("invalidImage");
}

interface Part {
  readonly offset: number;
  readonly size: number;
}

function entriesAt(memory: HostMemory, address: number): (Part & { targetId: string })[] {
  const entries = [];
  let at = address + BUNDLE_MAGIC.length + 8;
  for (let count = memory.long(at - 8); count > 0; count--) {
    const [offset, size, idLength] = memory.longs(at, 3);
    const id = Buffer.from(memory.bytes(at + BUNDLE_ENTRY_BYTES, Math.min(idLength, 256))).toString();
    const targetId = (OLD_HIP_ENTRY.exec(id) ?? HIP_ENTRY.exec(id))?.[1];
    if (targetId && size > 0) entries.push({ offset, size, targetId });
    at += BUNDLE_ENTRY_BYTES + idLength;
  }
  return entries;
}

function compressedSize(header: Uint8Array, name: string): number {
  const view = viewOf(header);
  const version = view.getUint16(4, true);
  if (version === 1) throw unsupported(`${name} is a compressed bundle of version 1, which does not give its size`);
  return version === 2 ? view.getUint32(8, true) : longAt(view, 8);
}

function elfSize(memory: HostMemory, address: number, name: string): number {
  const { sectionsOffset, sectionCount } = readElfHeader(memory.bytes(address, ELF_SIZE.header), name);
  const table = memory.view(address + sectionsOffset, sectionCount * ELF_SIZE.section);
  let end = sectionsOffset + table.byteLength;
  for (let at = 0; at < table.byteLength; at += ELF_SIZE.section) {
    if (table.getUint32(at + SECTION.type, true) === SHT.NOBITS) continue;
    end = Math.max(end, longAt(table, at + SECTION.offset) + longAt(table, at + SECTION.size));
  }
  return end;
}
