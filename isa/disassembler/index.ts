import { DESCRIPTOR_BYTES } from "../code-object/descriptor-fields.js";
import { SHT } from "../code-object/elf-constants.js";
import { rangeAt } from "../code-object/image.js";
import type { CodeObject, Section } from "../code-object/types.js";
import { loadInstructionSet } from "../encoding/index.js";
import type { WaveSize } from "../targets.js";
import { CodePrinter } from "./code.js";
import { relocatedPieces } from "./data.js";
import { type DescriptorPiece, descriptorPiece } from "./descriptor.js";
import { Labels, linkageOf, symbolText } from "./labels.js";
import { metadataLines } from "./metadata.js";
import { configLines, headerPieces } from "./outside-hsa.js";
import { isGot, References } from "./references.js";
import { SectionPrinter, sectionTypeName } from "./section.js";

export interface DisassembleOptions {
  /** Of functions that are not kernels. The default is the first kernel's, or else the target's. */
  readonly waveSize?: WaveSize;
  /** Whether a comment gives each instruction's address. The default is true. */
  readonly addresses?: boolean;
}

const TRIPLES: Readonly<Record<CodeObject["abi"], string>> = {
  hsa: "amdgcn-amd-amdhsa",
  pal: "amdgcn-amd-amdpal",
  none: "amdgcn-unknown-unknown",
};
/** LLVM 22 writes no older version, and this one differs from version 3 only in the ELF header. */
const OLDEST_VERSION = 4;

/** The assembler and linker make the other sections again. */
const isContent = (section: Section): boolean =>
  sectionTypeName(section) !== undefined &&
  section.type !== SHT.NOTE &&
  !isGot(section) &&
  !/^\.(?:relro_padding|eh_frame)/.test(section.name);

/** Prints a whole assembly file. Every address in it is a label, so the code can be edited and assembled again. */
export async function disassemble(code: CodeObject, options: DisassembleOptions = {}): Promise<string> {
  const waveSize = options.waveSize ?? code.kernels[0]?.waveSize ?? code.target.defaultWaveSize;
  const sections = code.sections.filter(isContent);
  const labels = new Labels(code, sections);
  const references = new References(code, labels);
  const instructions = await loadInstructionSet(code.target);
  const printer = new CodePrinter(code, instructions, references, { waveSize, addresses: options.addresses ?? true });
  const relocated = code.relocations.map(({ address }) => address);

  // Every piece is made before any is printed, since a piece adds the labels that it uses.
  const pieces = sections.map((section) => {
    const own = [
      ...descriptorPieces(code, section, labels),
      ...headerPieces(code, section),
      ...(section.executable ? printer.pieces(section) : []),
    ];
    const covering = own.toSorted((a, b) => a.address - b.address);
    const uncovered = relocated.filter((address) => !rangeAt(covering, address));
    return [...own, ...relocatedPieces(section, uncovered, references)];
  });
  const body = sections.flatMap((section, index) => new SectionPrinter(code, section, labels).print(pieces[index]));
  return [
    ...headerLines(code, waveSize),
    ...importLines(code, labels),
    ...body,
    ...configLines(code),
    ...metadataLines(code),
    "",
  ].join("\n");
}

function descriptorPieces(code: CodeObject, section: Section, labels: Labels): DescriptorPiece[] {
  return code.kernels.flatMap((kernel) => {
    const offset = (kernel.descriptorAddress ?? -1) - section.address;
    if (offset < 0 || offset + DESCRIPTOR_BYTES > section.bytes.length) return [];
    const bytes = section.bytes.subarray(offset, offset + DESCRIPTOR_BYTES);
    return descriptorPiece(code, kernel, section.address + offset, bytes, labels);
  });
}

function headerLines({ abi, target, targetId, version }: CodeObject, waveSize: WaveSize): string[] {
  const features = targetId
    .split(":")
    .slice(1)
    .map((feature) => feature.slice(-1) + feature.slice(0, -1));
  if (waveSize !== target.defaultWaveSize) features.push(`+wavefrontsize${waveSize}`);
  const attributes = features.length > 0 ? ` -mattr=${features.join(",")}` : "";
  return [
    `; llvm-mc -triple=${TRIPLES[abi]} -mcpu=${target.name}${attributes}`,
    `\t.amdgcn_target "${TRIPLES[abi]}--${targetId}"`,
    ...(version ? [`\t.amdhsa_code_object_version ${Math.max(version, OLDEST_VERSION)}`] : []),
  ];
}

/** Declares what other files define. The symbols of the global offset table come too, as their order is its order. */
function importLines(code: CodeObject, labels: Labels): string[] {
  const got = code.sections.filter(isGot);
  const lines = code.relocations.flatMap(({ address, symbol, symbolAddress, isAbsolute }) => {
    if (!symbol) return [];
    if (isAbsolute) return symbolAddress === 0 ? `\t.weak ${symbolText(symbol)}` : [];
    if (symbolAddress === undefined) return `\t.globl ${symbolText(symbol)}`;
    const defined = rangeAt(got, address) && labels.symbolAt(symbolAddress, symbol);
    return defined ? linkageOf(defined).map((directive) => `\t${directive}`) : [];
  });
  return [...new Set(lines)];
}
