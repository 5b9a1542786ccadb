import { lastAtOrBefore, rangeAt } from "../code-object/image.js";
import type { CodeObject, CodeSymbol, Section } from "../code-object/types.js";

const PLAIN_NAME = /^[A-Za-z_.$][\w.$]*$/;
/** In an operand, these would be read as a register or a modifier. */
const RESERVED_NAME =
  /^(?:(?:[vsa]|acc|ttmp)\d*|(?:vcc|exec|flat_scratch|xnack_mask)(?:_lo|_hi)?|src_\w+|m0|scc|null|off|abs|neg|sext|lit|\.\d.*|\.)$/i;

export function quoted(text: string): string {
  const octal = (character: string): string => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `"${text.replace(/["\\]/g, "\\$&").replace(/[^ -\uffff]|\x7f/g, octal)}"`;
}

export const symbolText = (name: string): string =>
  PLAIN_NAME.test(name) && !RESERVED_NAME.test(name) ? name : quoted(name);

/** The directives that say who can see a symbol. */
export function linkageOf({ name, isLocal, isWeak, visibility }: CodeSymbol): string[] {
  const binding = isWeak ? "weak" : "globl";
  const words = [...(isLocal ? [] : [binding]), ...(visibility ? [visibility] : [])];
  return words.map((word) => `.${word} ${symbolText(name)}`);
}

export const plus = (addend: number): string => (addend === 0 ? "" : `${addend > 0 ? "+" : ""}${addend}`);

/** A place that the text can name: `name` plus `offset`. */
export interface Reference {
  readonly name: string;
  readonly offset: number;
}

/** The names of one address. */
export interface Mark {
  readonly symbols: CodeSymbol[];
  /** Labels for the ends of functions. They stand before any padding. */
  readonly ends: string[];
  /** A label that the code object lacks. */
  label?: string;
}

/** A linker lets only the global offset table reach a symbol that another code object could replace. */
const bindsLocally = ({ isLocal, visibility }: CodeSymbol): boolean => isLocal || visibility !== undefined;

/** The symbols of the sections that are printed, and the labels that references need. */
export class Labels {
  private readonly marks = new Map<Section, Map<number, Mark>>();
  private readonly endLabels = new Map<CodeSymbol, string>();

  constructor(
    code: CodeObject,
    private readonly sections: readonly Section[],
  ) {
    // The symbol of a kernel for Mesa stands at its header, before its function.
    const entries = new Map(code.kernels.map(({ headerAddress, entry }) => [headerAddress, entry]));
    const known = new Set(code.symbols.map(({ name, address }) => `${name}@${entries.get(address) ?? address}`));
    const unnamed = code.functions.filter(({ name, address }) => !known.has(`${name}@${address}`));
    const taken = new Set(code.undefinedSymbols);
    // Linked files can each bring a local symbol of one name, so global ones choose first.
    for (const original of [...code.symbols, ...unnamed].sort((a, b) => Number(a.isLocal) - Number(b.isLocal))) {
      const section = rangeAt(sections, original.address) ?? rangeAt(sections, original.address - 1);
      if (!section || rangeAt(code.sections, original.address)?.name === ".dynamic") continue;
      const symbol = taken.has(original.name) ? { ...original, name: `${original.name}.${taken.size}` } : original;
      taken.add(symbol.name);
      this.markAt(section, symbol.address).symbols.push(symbol);
      const end = symbol.address + symbol.size;
      if (section.executable && symbol.size > 0 && end <= section.address + section.size) {
        const label = `.Lend_${this.endLabels.size}`;
        this.endLabels.set(symbol, label);
        this.markAt(section, end).ends.push(label);
      }
    }
  }

  /** Names an address. One outside every section counts from the nearest. */
  reference(address: number): Reference {
    const index = Math.max(0, lastAtOrBefore(this.sections, address));
    const [before, after] = [this.sections[index], this.sections.at(index + 1)];
    const section = after && after.address - address < address - before.address - before.size ? after : before;
    const place = Math.min(Math.max(address, section.address), section.address + section.size);
    const mark = this.markAt(section, place);
    const symbol = mark.symbols.find(bindsLocally);
    if (symbol) return { name: symbolText(symbol.name), offset: address - place };
    mark.label ??= `.L${place === section.address + section.size ? "past" : ""}_${place.toString(16)}`;
    return { name: mark.label, offset: address - place };
  }

  /** The symbol of this name at this address, if it is printed. */
  symbolAt(address: number, name: string): CodeSymbol | undefined {
    const section = rangeAt(this.sections, address);
    const mark = section && this.marks.get(section)?.get(address);
    return mark?.symbols.find((symbol) => symbol.name === name);
  }

  endLabelOf(symbol: CodeSymbol): string | undefined {
    return this.endLabels.get(symbol);
  }

  /** Sorted by address. */
  marksIn(section: Section): [number, Mark][] {
    return [...(this.marks.get(section) ?? [])].sort(([a], [b]) => a - b);
  }

  private markAt(section: Section, address: number): Mark {
    const marks = this.marks.get(section) ?? new Map<number, Mark>();
    const mark = marks.get(address) ?? { symbols: [], ends: [] };
    this.marks.set(section, marks.set(address, mark));
    return mark;
  }
}
