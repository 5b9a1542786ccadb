// Source lines and inlined frames from DWARF 2 to 5. Debug information only adds to a report, so whatever part of it
// is broken is left out, and the rest still serves.
import { WavesanError } from "../../errors.js";
import type { SourceFrame } from "../../finding.js";
import { plainName } from "../demangle.js";
import type { ElfFile } from "../elf.js";
import { byAddress, type Image, isCode, lastAtOrBefore, rangeAt } from "../image.js";
import type { CodeObject, CodeSymbol } from "../types.js";
import { constantOf, type RawUnit, unitsOf } from "./forms.js";
import { FunctionTree, type Scope, scopesAt } from "./functions.js";
import { type LineHeader, readLineHeader } from "./line-header.js";
import { type LineSequence, lineSequences } from "./line-program.js";
import { type DebugSections, debugSections } from "./sections.js";
import type { AddressRange } from "./unit.js";

/** Nothing is read until the first call, since a clean run asks for no line. */
export function dwarfSourceAt(elf: ElfFile, image: Image, symbols: readonly CodeSymbol[]): CodeObject["sourceAt"] {
  let map: SourceMap | undefined;
  return (address) => {
    map ??= new SourceMap(debugSections(elf, image), image);
    const frames = map.framesAt(address);
    // With line tables only, a function has a bare name or no entry at all, so its symbol names it better.
    const symbol = rangeAt(symbols, address);
    if (!symbol || frames.length === 0) return frames;
    return frames.with(-1, { ...frames.at(-1), function: plainName(symbol.name) });
  };
}

function unlessBroken<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof WavesanError) return undefined;
    throw error;
  }
}

function forEachUnit(sections: DebugSections, name: string, read: (unit: RawUnit) => void): void {
  unlessBroken(() => {
    for (const unit of unitsOf(sections(name))) unlessBroken(() => read(unit));
  });
}

/** DWARF writes 0 for a line or column that it does not know. */
const known = (value?: number): number | undefined => (value !== undefined && value > 0 ? value : undefined);

class SourceMap {
  private readonly tree = new FunctionTree();
  /** The files of each line table, by its offset. */
  private readonly files = new Map<number | undefined, LineHeader["files"]>();
  private readonly sequences: readonly LineSequence[];
  private readonly functions: readonly (AddressRange & { scope: Scope })[];

  constructor(sections: DebugSections, image: Image) {
    forEachUnit(sections, "info", (unit) => this.tree.addUnit(unit, sections));
    const functions = [...this.tree.functions.values()].flatMap((scope) =>
      scope.ranges.map((range) => ({ ...range, scope })),
    );
    // A linker leaves the records of a function that it dropped, with an address such as 0.
    const isLive = ({ address, size }: AddressRange): boolean => size > 0 && isCode(image, address);
    this.functions = functions.filter(isLive).sort(byAddress);
    this.sequences = this.readLineTables(sections).filter(isLive).sort(byAddress);
  }

  /** Assembly with `.loc` directives has a line table that no unit points to, so every table is read. */
  private readLineTables(sections: DebugSections): LineSequence[] {
    const owners = new Map(this.tree.units.map((unit) => [constantOf(unit.attributes.lineTable), unit]));
    const sequences: LineSequence[] = [];
    forEachUnit(sections, "line", (table) => {
      const owner = owners.get(table.start);
      const header = readLineHeader(
        table,
        sections,
        unlessBroken(() => owner?.text(owner.attributes.workingDirectory)),
      );
      this.files.set(table.start, header.files);
      for (const sequence of lineSequences(table.reader, header)) sequences.push(sequence);
    });
    return sequences;
  }

  framesAt(address: number): SourceFrame[] {
    const sequence = rangeAt(this.sequences, address);
    const row = sequence?.rows[lastAtOrBefore(sequence.rows, address)];
    if (!sequence || !row) return [];
    const scopes = scopesAt(rangeAt(this.functions, address)?.scope, address);
    const places = [
      { file: sequence.files[row.file], line: known(row.line), column: known(row.column) },
      ...scopes.slice(0, -1).map((call) => this.callSite(call)),
    ];
    return places.map((place, index) => ({
      function: scopes[index] && unlessBroken(() => this.tree.nameOf(scopes[index])),
      ...place,
    }));
  }

  private callSite({ unit, attributes }: Scope): SourceFrame {
    const file = constantOf(attributes.callFile);
    return {
      file: file === undefined ? undefined : this.files.get(constantOf(unit.attributes.lineTable))?.[file],
      line: known(constantOf(attributes.callLine)),
      column: known(constantOf(attributes.callColumn)),
    };
  }
}
