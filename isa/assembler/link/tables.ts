// The sections that the linker makes: symbols, their hash tables, relocations and the global offset table.
import { DT, ELF_SIZE, R_AMDGPU, SHF, SHN, SHT, STB, STV } from "../../code-object/elf-constants.js";
import { lastAtOrBefore } from "../../code-object/image.js";
import { badInput } from "../../errors.js";
import { evaluate, whyUnknown } from "../expression.js";
import { isPredefined } from "../predefined.js";
import { Section } from "../sections.js";
import { atPlace } from "../source-lines.js";
import { type AssemblySymbol, IMAGE, isDefined, isTemporary, type SymbolTable } from "../symbols.js";
import { type DynamicRelocation, GOT_SLOT_BYTES, type HoleFiller, isGlobal } from "./holes.js";
import { type OutputSection, outputSection } from "./layout.js";
import { gnuHashTable, hashTable, inGnuHashOrder, record, stringTable, u8, u16, u32, u64 } from "./records.js";

const SHT_GNU_HASH = 0x6ffffff6;
const DT_TEXTREL = 22;
const DT_RELACOUNT = 0x6ffffff9;
/** The lists of constructors and destructors, with the tags of their addresses and sizes. */
const FUNCTION_ARRAYS = [
  [".init_array", DT.INIT_ARRAY, DT.INIT_ARRAYSZ],
  [".fini_array", DT.FINI_ARRAY, DT.FINI_ARRAYSZ],
] as const;

/** A hidden symbol is local once it is linked. */
const isExported = (symbol: AssemblySymbol): boolean =>
  isGlobal(symbol) && (!isDefined(symbol) || symbol.visibility === STV.DEFAULT || symbol.visibility === STV.PROTECTED);

/** Makes the tables for one layout. Their sizes do not depend on it. */
export class Tables {
  private readonly relocations: readonly DynamicRelocation[];
  private readonly relocated: ReadonlySet<AssemblySymbol>;
  private readonly indices = new Map<Section, number>();

  constructor(
    private readonly symbols: SymbolTable,
    private readonly filled: HoleFiller,
    /** In the order of the file. */
    private readonly sections: readonly OutputSection[],
  ) {
    const order = ({ type }: DynamicRelocation): number => Number(type !== R_AMDGPU.RELATIVE64);
    this.relocations = filled.relocations.toSorted((a, b) => order(a) - order(b) || a.address - b.address);
    this.relocated = new Set(this.relocations.flatMap(({ symbol }) => symbol ?? []));
    for (const [index, { parts }] of sections.entries()) {
      for (const { section } of parts) this.indices.set(section, index + 1);
    }
  }

  /** The tables that are loaded. */
  dynamic(): OutputSection[] {
    const wanted = [...new Set([...this.written().filter(isExported), ...this.relocated])];
    const locals = wanted.filter((symbol) => !isExported(symbol));
    const imported = wanted.filter((symbol) => isExported(symbol) && !isDefined(symbol));
    const hashed = inGnuHashOrder(wanted.filter((symbol) => isExported(symbol) && isDefined(symbol)));
    const all = [...locals, ...imported, ...hashed];
    const names = all.map(({ name }) => name);
    const [symbolTable, strings] = this.symbolTable(all, ".dynsym", ".dynstr");

    const lookup = { flags: SHF.ALLOC, link: ".dynsym", alignment: 8 };
    const firstHashed = 1 + all.length - hashed.length;
    const gnuHashes = gnuHashTable(names.slice(firstHashed - 1), firstHashed);
    const writable = { flags: SHF.ALLOC | SHF.WRITE, alignment: 8 };
    const entries = this.dynamicEntries(strings.size).flat().map(u64);
    return [
      { ...symbolTable, type: SHT.DYNSYM, flags: SHF.ALLOC },
      outputSection(".gnu.hash", { ...lookup, type: SHT_GNU_HASH, bytes: gnuHashes }),
      outputSection(".hash", { ...lookup, type: SHT.HASH, bytes: hashTable(names), alignment: 4, entrySize: 4 }),
      { ...strings, flags: SHF.ALLOC },
      outputSection(".rela.dyn", {
        ...lookup,
        type: SHT.RELA,
        bytes: this.relocationTable(all),
        entrySize: ELF_SIZE.rela,
      }),
      outputSection(".dynamic", {
        ...writable,
        type: SHT.DYNAMIC,
        bytes: record(entries),
        link: ".dynstr",
        entrySize: ELF_SIZE.dynamic,
      }),
      outputSection(".got", { ...writable, type: SHT.PROGBITS, size: this.filled.gotUsers.size * GOT_SLOT_BYTES }),
    ].filter(({ size }) => size > 0);
  }

  /** `.symtab` and its strings. */
  fullSymbolTable(): OutputSection[] {
    const all = this.written().sort((a, b) => Number(isExported(a)) - Number(isExported(b)));
    return this.symbolTable(all, ".symtab", ".strtab");
  }

  private written(): AssemblySymbol[] {
    return this.symbols.all.filter((symbol) => {
      if (isTemporary(symbol) || isPredefined(symbol.name)) return false;
      if (!isDefined(symbol)) return this.relocated.has(symbol) || symbol.ldsAlignment !== undefined;
      const value = this.symbols.valueOf(symbol);
      const home = symbol.value?.base;
      if (home instanceof Section) return !home.isDiscarded;
      return value !== undefined && (!value.base || value.base === IMAGE);
    });
  }

  private symbolTable(list: readonly AssemblySymbol[], name: string, link: string): OutputSection[] {
    const strings = stringTable(list.map((symbol) => symbol.name));
    const records = list.map((symbol) => {
      const binding = isExported(symbol) ? (symbol.binding ?? STB.GLOBAL) : STB.LOCAL;
      const value = symbol.ldsAlignment ?? this.symbols.valueOf(symbol)?.offset ?? 0;
      const original = this.aliased(symbol);
      return record([
        u32(strings.offsetOf(symbol.name)),
        u8((binding << 4) | (symbol.type || original.type)),
        u8(symbol.visibility),
        u16(this.sectionIndex(symbol)),
        u64(value),
        u64(this.sizeOf(symbol.size ? symbol : original)),
      ]);
    });
    const bytes = Buffer.concat([new Uint8Array(ELF_SIZE.symbol), ...records]);
    const info = 1 + list.filter((symbol) => !isExported(symbol)).length;
    return [
      outputSection(name, { type: SHT.SYMTAB, flags: 0, bytes, link, info, alignment: 8, entrySize: ELF_SIZE.symbol }),
      outputSection(link, { type: SHT.STRTAB, flags: 0, bytes: strings.bytes }),
    ];
  }

  /** The symbol that `.set name, other` gives another name to, or else the symbol itself. */
  private aliased(symbol: AssemblySymbol): AssemblySymbol {
    const { expression } = symbol;
    return expression?.kind === "symbol" ? this.symbols.symbolOf(expression) : symbol;
  }

  private sectionIndex(symbol: AssemblySymbol): number {
    if (!isDefined(symbol)) return symbol.ldsAlignment ? SHN.AMDGPU_LDS : SHN.UNDEF;
    const home = symbol.value?.base;
    if (home instanceof Section) return this.indices.get(home) ?? SHN.UNDEF;
    const value = this.symbols.valueOf(symbol);
    if (value?.base !== IMAGE) return SHN.ABS;
    const loaded = this.sections.filter(({ flags }) => flags & SHF.ALLOC);
    return Math.max(0, lastAtOrBefore(loaded, Number(value.offset))) + 1;
  }

  private sizeOf({ size }: AssemblySymbol): bigint {
    if (!size) return 0n;
    return atPlace(size.place, () => {
      const value = evaluate(size.expression, this.symbols);
      if (value === undefined) throw badInput(`expected a size, but ${whyUnknown(size.expression, this.symbols)}`);
      return value;
    });
  }

  private relocationTable(dynamicSymbols: readonly AssemblySymbol[]): Uint8Array {
    const indices = new Map<AssemblySymbol | undefined, number>(dynamicSymbols.map((each, index) => [each, index + 1]));
    return Buffer.concat(
      this.relocations.map(({ address, type, symbol, addend }) =>
        record([u64(address), u32(type), u32(indices.get(symbol) ?? 0), u64(addend)]),
      ),
    );
  }

  private dynamicEntries(stringsSize: number): [number, number][] {
    const addressOf = (name: string): number => this.sections.find((section) => section.name === name)?.address ?? 0;
    const { relocations } = this;
    const relative = relocations.filter(({ type }) => type === R_AMDGPU.RELATIVE64).length;
    const entries: [number, number][] = [];
    if (relocations.length > 0) {
      entries.push([DT.RELA, addressOf(".rela.dyn")]);
      entries.push([DT.RELASZ, relocations.length * ELF_SIZE.rela], [DT.RELAENT, ELF_SIZE.rela]);
    }
    if (relative > 0) entries.push([DT_RELACOUNT, relative]);
    if (this.filled.relocatesConstants) entries.push([DT_TEXTREL, 0]);
    const arrays = FUNCTION_ARRAYS.flatMap(([name, addressTag, sizeTag]): [number, number][] => {
      const array = this.sections.find((section) => section.name === name);
      return array
        ? [
            [addressTag, array.address],
            [sizeTag, array.size],
          ]
        : [];
    });
    return [
      ...entries,
      [DT.SYMTAB, addressOf(".dynsym")],
      [DT.SYMENT, ELF_SIZE.symbol],
      [DT.STRTAB, addressOf(".dynstr")],
      [DT.STRSZ, stringsSize],
      [DT.GNU_HASH, addressOf(".gnu.hash")],
      [DT.HASH, addressOf(".hash")],
      ...arrays,
      [DT.NULL, 0],
    ];
  }
}
