import { ELFOSABI, HSA_VERSION_BIAS, METADATA_NOTE, SHF, SHT, STV } from "../../code-object/elf-constants.js";
import { functionArraysOf, withArraysGathered } from "../../code-object/function-arrays.js";
import type { Assembly } from "../assembly.js";
import { NEWEST_VERSION } from "../directives/amdgpu.js";
import { encodeDescriptor } from "../directives/kernel.js";
import { encodeHeader } from "../directives/kernel-header.js";
import { type AssemblySymbol, isDefined, type SymbolTable } from "../symbols.js";
import { elfFlags } from "../target-id.js";
import { type Identity, writeElf } from "./elf-file.js";
import { GOT_SLOT_BYTES, HoleFiller, isGlobal } from "./holes.js";
import { layOut, mergeSections, type OutputSection, outputSection } from "./layout.js";
import { NOTE_ALIGNMENT, noteRecord } from "./records.js";
import { Tables } from "./tables.js";

/** Makes a shared object of a file that has been read. */
export async function link(assembly: Assembly): Promise<Uint8Array> {
  const { symbols } = assembly;
  for (const kernel of assembly.kernels) encodeDescriptor(kernel, assembly);
  for (const header of assembly.headers) encodeHeader(header, assembly);
  const identity = identityOf(assembly);
  defineArrayBounds(assembly);
  const contents = mergeSections(withArraysGathered(assembly.sections.all));
  const notes = await noteSections(assembly, identity);

  const fillHoles = (slots?: ReadonlyMap<AssemblySymbol, number>): HoleFiller => {
    symbols.link();
    const filler = new HoleFiller(symbols, slots);
    for (const { parts } of contents) for (const { section } of parts) filler.fill(section);
    return filler;
  };
  // The tables come before the code, so a trial finds their sizes first.
  const trial = fillHoles();
  const tables = new Tables(symbols, trial, contents).dynamic();
  const { sections, programs } = layOut([...notes, ...contents, ...tables]);
  const gotAddress = tables.find(({ name }) => name === ".got")?.address ?? 0;
  const final = new Tables(symbols, fillHoles(gotSlots(symbols, trial, gotAddress)), sections);
  for (const [index, { bytes }] of final.dynamic().entries()) tables[index].bytes = bytes;
  return writeElf(identity, { sections: [...sections, ...final.fullSymbolTable()], programs });
}

/** Those of the arrays of constructors and destructors, where the file names them. */
function defineArrayBounds({ symbols, sections }: Assembly): void {
  for (const { startSymbol, endSymbol, parts } of functionArraysOf(sections.all)) {
    const last = parts[parts.length - 1];
    const bounds = new Map([
      [startSymbol, { base: parts[0], offset: 0n }],
      [endSymbol, { base: last, offset: BigInt(last.size) }],
    ]);
    for (const symbol of symbols.all.filter((each) => bounds.has(each.name) && !isDefined(each))) {
      symbol.value = bounds.get(symbol.name);
      symbol.visibility = STV.HIDDEN;
    }
  }
}

/** As in lld, the slots follow the order in which global symbols are first named, and local ones come last. */
function gotSlots(symbols: SymbolTable, { gotUsers }: HoleFiller, start: number): Map<AssemblySymbol, number> {
  const ordered = new Set([...symbols.all.filter((symbol) => gotUsers.has(symbol) && isGlobal(symbol)), ...gotUsers]);
  return new Map([...ordered].map((symbol, index) => [symbol, start + index * GOT_SLOT_BYTES]));
}

function identityOf({ targetId, metadata, codeObjectVersion, kernels }: Assembly): Identity {
  const isPal = metadata.some(({ abi }) => abi === "pal");
  const osAbi = isPal ? ELFOSABI.AMDGPU_PAL : (targetId.osAbi ?? ELFOSABI.AMDGPU_HSA);
  if (osAbi !== ELFOSABI.AMDGPU_HSA && kernels.length === 0) {
    return { osAbi, abiVersion: 0, flags: elfFlags(targetId, undefined) };
  }
  const version = codeObjectVersion ?? NEWEST_VERSION;
  return { osAbi: ELFOSABI.AMDGPU_HSA, abiVersion: version - HSA_VERSION_BIAS, flags: elfFlags(targetId, version) };
}

async function noteSections(assembly: Assembly, { osAbi }: Identity): Promise<OutputSection[]> {
  const notes = [...assembly.notes];
  for (const block of assembly.metadata) {
    const { packMetadata } = await import("../metadata.js");
    notes.push({ ...METADATA_NOTE, bytes: packMetadata(block) });
  }
  if (notes.length === 0) return [];
  const flags = osAbi === ELFOSABI.AMDGPU_HSA ? SHF.ALLOC : 0;
  const bytes = Buffer.concat(notes.map(noteRecord));
  return [outputSection(".note", { type: SHT.NOTE, flags, bytes, alignment: NOTE_ALIGNMENT })];
}
