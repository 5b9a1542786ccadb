// Directives that choose the current section.
import { SHF, SHT } from "../../code-object/elf-constants.js";
import { badInput, unsupported } from "../../errors.js";
import type { Directive, Directives } from "../assembly.js";
import type { SectionKind } from "../sections.js";
import type { Tokens } from "../tokens.js";

/** By letter, and by the word that LLVM wrote up to version 15. */
const FLAGS: ReadonlyMap<string, number> = new Map([
  ["a", SHF.ALLOC],
  ["w", SHF.WRITE],
  ["x", SHF.EXECINSTR],
  ["T", SHF.TLS],
  ["alloc", SHF.ALLOC],
  ["write", SHF.WRITE],
  ["execinstr", SHF.EXECINSTR],
  ["tls", SHF.TLS],
]);
/** These only guide the linking of several files. */
const OTHER_FLAGS = /^(?:[eoMSGR?]|exclude)$/;

export const SECTION_TYPES: ReadonlyMap<string, number> = new Map([
  ["progbits", SHT.PROGBITS],
  ["nobits", SHT.NOBITS],
  ["note", SHT.NOTE],
  ["init_array", SHT.INIT_ARRAY],
  ["fini_array", SHT.FINI_ARRAY],
  ["preinit_array", SHT.PREINIT_ARRAY],
]);
/** Tables for other tools, by name or by a number in the ranges that ELF leaves to them. Here they are plain data. */
const OTHER_TYPES = /^(?:llvm_\w+|unwind|0x[6-9a-f][\da-f]{7})$/i;

function readType(tokens: Tokens): number {
  if (!tokens.accept("@")) tokens.accept("%");
  const token = tokens.next();
  const word = token.text.replaceAll('"', "");
  const type = SECTION_TYPES.get(word) ?? [...SECTION_TYPES.values()].find((known) => known === Number(word));
  if (type === undefined && !OTHER_TYPES.test(word)) throw tokens.error(`unknown section type ${word}`, token);
  return type ?? SHT.PROGBITS;
}

/** A name without quotes runs up to a comma, and may hold signs such as `-`. */
function readName(tokens: Tokens): string {
  if (tokens.peek().kind === "string") return tokens.string();
  let name = "";
  while (!tokens.atEnd && tokens.peek().text !== ",") name += tokens.next().text;
  if (name === "") throw tokens.expected("the name of a section");
  return name;
}

function readKind(tokens: Tokens): Partial<SectionKind> {
  if (!tokens.accept(",")) return {};
  const start = tokens.peek();
  const words = start.text === "#" ? tokens.rest().split(/[#,\s]+/) : [...tokens.string()];
  const unknown = words.find((word) => word && !FLAGS.has(word) && !OTHER_FLAGS.test(word));
  if (unknown) throw tokens.error(`unknown section flag ${unknown}`, start);
  const flags = words.reduce((all, word) => all | (FLAGS.get(word) ?? 0), 0);
  if (!tokens.accept(",")) return { flags };
  const type = readType(tokens);
  // An entry size, a group or a unique id may follow. One file links the same without them.
  tokens.rest();
  return { flags, type };
}

const section: Directive = (tokens, { sections }) =>
  sections.switchTo(sections.named(readName(tokens), readKind(tokens)));

const subsection: Directive = (tokens, assembly) => {
  if (!tokens.atEnd && assembly.count(tokens) !== 0) throw unsupported("numbered subsections are not supported");
};

const standard =
  (name: string): Directive =>
  (tokens, assembly) => {
    subsection(tokens, assembly);
    assembly.sections.switchTo(assembly.sections.named(name));
  };

/** llc names these sections of early HSA with no `.section` and no flags. */
const bare =
  (name: string, flags: number): Directive =>
  (_, { sections }) =>
    sections.switchTo(sections.named(name, { flags: SHF.ALLOC | flags }));

export const SECTION_DIRECTIVES: Directives = {
  ".text": standard(".text"),
  ".rodata": standard(".rodata"),
  ".data": standard(".data"),
  ".bss": standard(".bss"),
  ".hsatext": bare(".hsatext", SHF.EXECINSTR),
  ".hsadata_global_agent": bare(".hsadata_global_agent", SHF.WRITE),
  ".hsadata_global_program": bare(".hsadata_global_program", SHF.WRITE),
  ".hsarodata_readonly_agent": bare(".hsarodata_readonly_agent", 0),
  ".section": section,
  ".subsection": subsection,
  ".pushsection": (tokens, assembly) => {
    const { current, previous, saved } = assembly.sections;
    saved.push({ current, previous });
    section(tokens, assembly);
  },
  ".popsection": (_, { sections }) => {
    const saved = sections.saved.pop();
    if (!saved) throw badInput(".popsection has no .pushsection");
    sections.current = saved.current;
    sections.previous = saved.previous;
  },
  ".previous": (_, { sections }) => {
    if (!sections.previous) throw badInput("no section came before this one");
    sections.switchTo(sections.previous);
  },
};
