import { CONFIG_SECTION } from "../../code-object/config-section.js";
import { ELFOSABI, HSA_VERSION_BIAS, METADATA_NOTE, SHF, SHT } from "../../code-object/elf-constants.js";
import type { Assembly } from "../assembly.js";
import { NEWEST_VERSION } from "../directives/amdgpu.js";
import { encodeDescriptor } from "../directives/kernel.js";
import { encodeHeader } from "../directives/kernel-header.js";
import type { Section } from "../sections.js";
import type { AssemblySymbol, SymbolTable } from "../symbols.js";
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
  const contents = mergeSections(keptSections(assembly));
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

/** The records of `.AMDGPU.config` belong to functions by their order, which merging several code sections changes. */
function keptSections({ sections: { all } }: Assembly): Section[] {
  const mergesCode = all.filter(({ isCode, size }) => isCode && size > 0).length > 1;
  return all.filter(({ name }) => !mergesCode || name !== CONFIG_SECTION);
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
