// The metadata as YAML that LLVM reads back with the same types. LLVM guesses a scalar's type even inside quotes.
import { Unpackr } from "msgpackr/unpack";
import { readElf } from "../code-object/elf.js";
import { METADATA_NOTE } from "../code-object/elf-constants.js";
import { readNotes } from "../code-object/elf-tables.js";
import type { CodeObject } from "../code-object/types.js";
import { limitReached } from "../errors.js";

const PLAIN_TEXT = /^[A-Za-z_.][\w.-]*$/;
const LOOKS_TYPED = /^(?:y|n|yes|no|on|off|true|false|null|\.?nan|[-+]?\.?inf(?:inity)?|[-+.\s]*\d.*|)$/is;
const MAX_LEVELS = 64;

function scalarText(value: unknown): string {
  if (typeof value !== "string") return String(value);
  if (LOOKS_TYPED.test(value)) return `!str ${JSON.stringify(value)}`;
  return PLAIN_TEXT.test(value) ? value : JSON.stringify(value);
}

/** The items of a list or map, each with what stands before it. */
function itemsOf(value: unknown): [string, unknown][] | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (Array.isArray(value)) return value.map((item) => ["-", item]);
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return entries.map(([key, item]) => [`${scalarText(key)}:`, item]);
}

function blockLines(items: readonly [string, unknown][], level: number): string[] {
  if (level > MAX_LEVELS) throw limitReached(`the metadata nests over ${MAX_LEVELS} levels deep`);
  return items.flatMap(([lead, value]) => {
    const inner = itemsOf(value);
    if (!inner) return `${lead} ${scalarText(value)}`;
    if (inner.length === 0) return `${lead} ${Array.isArray(value) ? "[]" : "{}"}`;
    const [first, ...rest] = blockLines(inner, level + 1).map((line) => `  ${line}`);
    return lead === "-" ? [`-${first.slice(1)}`, ...rest] : [lead, first, ...rest];
  });
}

export function metadataLines(code: CodeObject): string[] {
  if (!code.metadata) return [];
  const notes = readNotes(readElf(code.bytes, code.name), METADATA_NOTE);
  // A single note is read again, since PAL has numbers as keys and 64-bit hashes, which the loader's form blurs.
  const document = notes.length === 1 ? new Unpackr({ mapsAsObjects: false }).unpack(notes[0]) : code.metadata;
  const directive = code.abi === "pal" ? "amdgpu_pal_metadata" : "amdgpu_metadata";
  return ["", `\t.${directive}`, "---", ...blockLines(itemsOf(document) ?? [], 0), "...", `\t.end_${directive}`];
}
