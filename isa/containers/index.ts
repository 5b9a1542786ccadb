// Finds device code in whatever holds it. Containers nest in one order only, so no input can make this recurse:
// an archive holds files, a host file holds bundles, and a bundle holds code objects.
import { hasMagic } from "../code-object/byte-reader.js";
import { decompress, type Expansion } from "../code-object/decompress.js";
import { readElf, readElfHeader } from "../code-object/elf.js";
import { ELF_MAGIC, EM_AMDGPU } from "../code-object/elf-constants.js";
import { checkSize, MAX_DECOMPRESSED_BYTES, MAX_EXPANSION_RATIO, MAX_FILE_BYTES } from "../code-object/limits.js";
import { targetIdOf } from "../code-object/target-id.js";
import { badInput, NoSuchCode, unsupported } from "../errors.js";
import { ARCHIVE_MAGIC, archiveMembers, THIN_ARCHIVE_MAGIC } from "./archive.js";
import {
  BUNDLE_MAGIC,
  COMPRESSED_MAGIC,
  type CompressedBundle,
  checkHash,
  OFFLOAD_BINARY_MAGIC,
  readBundle,
  readCompressedHeader,
  readOffloadBinary,
} from "./bundle.js";

/** A code object of which only the header has been read. Its target may be one that wavesan does not support. */
export interface DeviceCode {
  /** The file, then where it lies in the file, as in "libfoo.a(foo.o)[gfx942]". No two in a file share a name. */
  readonly name: string;
  readonly targetId: string;
  /** The number of its bundle or archive member. Objects that share one are the same source for different targets. */
  readonly source: number;
  /** The ELF file. Reading this may decompress its bundle again, since a whole library need not fit in memory. */
  readonly bytes: Uint8Array;
}

const BUNDLE_MAGICS = [BUNDLE_MAGIC, COMPRESSED_MAGIC, OFFLOAD_BINARY_MAGIC];
const BITCODE_MAGICS = ["BC\xc0\xde", "\xde\xc0\x17\x0b"];
const SPIRV_MAGIC = "\x03\x02\x23\x07";
const BINARY_MAGICS = [ELF_MAGIC, ARCHIVE_MAGIC, THIN_ARCHIVE_MAGIC, ...BUNDLE_MAGICS];
const BUNDLE_SECTIONS = [".hip_fatbin", ".llvm.offloading"];

const hasAnyMagic = (bytes: Uint8Array, magics: readonly string[], offset = 0): boolean =>
  magics.some((magic) => hasMagic(bytes, magic, offset));

/** Whether a file starts as a code object or a container does, whatever its name. */
export const isBinaryInput = (bytes: Uint8Array): boolean => hasAnyMagic(bytes, BINARY_MAGICS);
export const isBitcodeFile = (bytes: Uint8Array): boolean => hasAnyMagic(bytes, BITCODE_MAGICS);

export interface Contents {
  readonly found: readonly DeviceCode[];
  /** The members of an archive whose device code is still bitcode or SPIR-V. */
  readonly uncompiled: readonly string[];
}

/** Every AMD GPU code object in a file, in the file's order. A file with none is refused, with the reason. */
export function findCodeObjects(bytes: Uint8Array, name: string): Contents {
  checkSize(name, bytes.length, MAX_FILE_BYTES);
  if (bytes.length === 0) throw badInput(`${name} is empty`);
  if (hasMagic(bytes, THIN_ARCHIVE_MAGIC)) {
    throw unsupported(`${name} is a thin archive, which only names its members; give one of those instead`);
  }
  const search = new Search(name, bytes.length);
  if (hasMagic(bytes, ARCHIVE_MAGIC)) {
    for (const member of archiveMembers(bytes, name)) search.archiveMember(member.bytes, `${name}(${member.name})`);
  } else {
    search.file(bytes, name);
  }
  if (search.found.length > 0) return search;

  if (search.intermediateForm === "bitcode") {
    throw badInput(
      `${name} holds LLVM bitcode and no machine code, as -fgpu-rdc makes. It needs a device link first: ` +
        "link it with clang -fgpu-rdc --hip-link, or compile without -fgpu-rdc",
    );
  }
  if (search.intermediateForm === "SPIR-V") {
    throw badInput(`${name} holds SPIR-V and no machine code; compile it for a processor, as in --offload-arch=gfx942`);
  }
  if (isBinaryInput(bytes)) throw new NoSuchCode(`${name} holds no AMD GPU code`);
  throw badInput(`${name} is not an AMD GPU code object, an offload bundle, a host ELF file or an archive`);
}

class Search {
  readonly found: DeviceCode[] = [];
  readonly uncompiled: string[] = [];
  /** What was met in place of machine code. */
  intermediateForm?: "bitcode" | "SPIR-V";
  private readonly nameCounts = new Map<string, number>();
  private sources = 0;
  private intermediates = 0;
  private expandedBytes = 0;
  private latest?: { bundle: CompressedBundle; expansion: Expansion };

  constructor(
    private readonly fileName: string,
    private readonly fileSize: number,
  ) {}

  archiveMember(bytes: Uint8Array, name: string): void {
    const [found, intermediates] = [this.found.length, this.intermediates];
    this.file(bytes, name);
    if (this.found.length === found && this.intermediates > intermediates) this.uncompiled.push(name);
  }

  file(bytes: Uint8Array, name: string): void {
    this.sources++;
    if (hasAnyMagic(bytes, BUNDLE_MAGICS)) {
      this.bundles(bytes, name);
      return;
    }
    const targetId = this.identify(bytes, name);
    if (targetId !== undefined) this.add(name, targetId, () => bytes);
    else if (hasMagic(bytes, ELF_MAGIC)) this.hostFile(bytes, name);
  }

  private hostFile(bytes: Uint8Array, name: string): void {
    for (const section of readElf(bytes, name).sections) {
      if (BUNDLE_SECTIONS.includes(section.name)) this.bundles(section.bytes, name);
      // The bundler gives each entry of a host object a section of its own.
      else if (section.name.startsWith(BUNDLE_MAGIC)) this.member(section.bytes, name, () => section.bytes);
    }
  }

  /** A linker puts the bundle of each source file after the one before, with padding between. */
  private bundles(bytes: Uint8Array, name: string): void {
    for (let offset = 0; offset < bytes.length; ) {
      const startsHere = bytes[offset] !== 0 && hasAnyMagic(bytes, BUNDLE_MAGICS, offset);
      offset += startsHere ? this.bundle(bytes.subarray(offset), name) : 1;
    }
  }

  /** Returns the size of the bundle at the start of `bytes`. */
  private bundle(bytes: Uint8Array, name: string): number {
    // Each offload binary holds one target, so those of a file count as one source.
    if (!hasMagic(bytes, OFFLOAD_BINARY_MAGIC)) this.sources++;
    if (hasMagic(bytes, COMPRESSED_MAGIC)) return this.compressedBundle(readCompressedHeader(bytes, name), name);
    const { members, size } = (hasMagic(bytes, BUNDLE_MAGIC) ? readBundle : readOffloadBinary)(bytes, name);
    for (const member of members) this.member(member.bytes, name, () => member.bytes);
    return size;
  }

  private compressedBundle(bundle: CompressedBundle, name: string): number {
    this.expandedBytes += bundle.expandedSize;
    const limit = MAX_DECOMPRESSED_BYTES + MAX_EXPANSION_RATIO * this.fileSize;
    checkSize(`${this.fileName}, once decompressed,`, this.expandedBytes, limit);
    const { bytes, used } = this.expand(bundle, name);
    checkHash(bundle, bytes, `${name}: the compressed bundle`);
    for (const [index, member] of readBundle(bytes, name).members.entries()) {
      this.member(member.bytes, name, this.memberReader(bundle, name, index));
    }
    return bundle.headerSize + used;
  }

  /** A method of its own, so that the closure does not keep the expanded bytes alive. */
  private memberReader(bundle: CompressedBundle, name: string, index: number): () => Uint8Array {
    return () => readBundle(this.expand(bundle, name).bytes, name).members[index].bytes;
  }

  private expand(bundle: CompressedBundle, name: string): Expansion {
    if (this.latest?.bundle !== bundle) {
      this.latest = undefined;
      const expansion = decompress(bundle.method, bundle.data, bundle.expandedSize, `${name}: the compressed bundle`);
      this.latest = { bundle, expansion };
    }
    return this.latest.expansion;
  }

  private member(bytes: Uint8Array, containerName: string, read: () => Uint8Array): void {
    const targetId = this.identify(bytes, containerName);
    if (targetId !== undefined) this.add(`${containerName}[${targetId}]`, targetId, read);
  }

  /** The target of a code object, or undefined for anything else. */
  private identify(bytes: Uint8Array, name: string): string | undefined {
    if (hasAnyMagic(bytes, BITCODE_MAGICS)) this.intermediateForm = "bitcode";
    if (hasMagic(bytes, SPIRV_MAGIC)) this.intermediateForm ??= "SPIR-V";
    if (hasAnyMagic(bytes, [...BITCODE_MAGICS, SPIRV_MAGIC])) this.intermediates++;
    if (!hasMagic(bytes, ELF_MAGIC)) return undefined;
    const header = readElfHeader(bytes, name);
    return header.machine === EM_AMDGPU ? targetIdOf(header) : undefined;
  }

  private add(name: string, targetId: string, read: () => Uint8Array): void {
    const count = (this.nameCounts.get(name) ?? 0) + 1;
    this.nameCounts.set(name, count);
    this.found.push({
      name: count === 1 ? name : `${name}#${count}`,
      targetId,
      source: this.sources,
      get bytes() {
        return read();
      },
    });
  }
}
