// Before MessagePack, PAL's metadata was a list of registers and their values, among which a few keys stand for counts.
import { ByteReader } from "./byte-reader.js";
import type { ElfFile } from "./elf.js";
import { PAL_REGISTERS_NOTE } from "./elf-constants.js";
import { readNotes } from "./elf-tables.js";
import type { CodeSymbol, RawMetadata } from "./types.js";

/** In the order of their keys. */
const STAGES = ["ls", "hs", "es", "gs", "vs", "ps", "cs"];
const FIRST_KEYS = { vgprs: 0x10000021, sgprs: 0x10000028, scratch: 0x10000044 };
const ENTRY_ALIGNMENT = 256;

/**
 * Such a note as the MessagePack that says the same. It names no entry points, so it gives one only for a file with one
 * stage, in which one function is aligned as an entry must be.
 */
export function palRegistersAsMetadata(elf: ElfFile, symbols: readonly CodeSymbol[]): RawMetadata | undefined {
  const [note] = readNotes(elf, PAL_REGISTERS_NOTE);
  if (!note) return undefined;
  const reader = new ByteReader(note, `${elf.name}: the note of PAL's registers`);
  const registers: Record<number, number | undefined> = {};
  while (!reader.atEnd) registers[reader.u32()] = reader.u32();

  const stages = [...STAGES.keys()].filter((index) => FIRST_KEYS.vgprs + index in registers);
  const entries = symbols.filter(({ kind, address }) => kind === "function" && address % ENTRY_ALIGNMENT === 0);
  if (stages.length !== 1 || entries.length !== 1) return undefined;
  const [index] = stages;
  const facts = {
    ".entry_point_symbol": entries[0].name,
    ".vgpr_count": registers[FIRST_KEYS.vgprs + index],
    ".sgpr_count": registers[FIRST_KEYS.sgprs + index],
    ".scratch_memory_size": registers[FIRST_KEYS.scratch + index],
  };
  return { "amdpal.pipelines": [{ ".hardware_stages": { [`.${STAGES[index]}`]: facts }, ".registers": registers }] };
}
