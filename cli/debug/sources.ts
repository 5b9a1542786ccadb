import { quoted, unknownName } from "../../api/wording.js";
import {
  addressesOfName,
  addressOfWave,
  instructionsOf,
  type LineTable,
  lineTableOf,
} from "../../emulator/debug/places.js";
import type { Session } from "../../emulator/debug/session.js";
import { badInput } from "../../isa/errors.js";
import { hex } from "../../report/debug/values.js";

/** Gives the text of a source file, if it is there. */
export type SourceReader = (path: string) => string | undefined;

/** Such a line has instructions, but between two functions they never run. */
const ALIGNMENT = /^\s*\.(p2|b)?align/;

export const LOCATION_HELP =
  "A LOCATION is a function or label, a LINE, a FILE:LINE, or an address as disasm shows it: *0x1604 or *name+8.";

/** The source files of the code, and the places in them that a user can name. */
export class Sources {
  private readonly texts = new Map<string, string[] | undefined>();
  private lineTable: LineTable | undefined;

  constructor(
    private readonly session: Session,
    private readonly read: SourceReader,
  ) {}

  /** Where the chosen wave is, or after the end where the kernel starts. */
  get here(): number {
    const { wave, machine } = this.session;
    return wave && wave.status !== "ended" ? addressOfWave(wave) : machine.kernel.entry;
  }

  private get table(): LineTable {
    this.lineTable ??= lineTableOf(this.session.machine, this.session.code);
    return this.lineTable;
  }

  linesOf(file: string): readonly string[] | undefined {
    if (!this.texts.has(file))
      this.texts.set(
        file,
        this.read(file)
          ?.replace(/\r?\n$/, "")
          .split(/\r\n?|\n/),
      );
    return this.texts.get(file);
  }

  /** Reads LINE or FILE:LINE, and gives nothing for another kind of location. */
  lineNamed(location: string): { file: string; line: number } | undefined {
    const [, name, line] = /^(?:(.+):)?(\d+)$/.exec(location) ?? [];
    return line === undefined ? undefined : { file: this.fileNamed(name), line: Number(line) };
  }

  /** The instructions that a location names. A line that was inlined has several. */
  resolve(location: string): readonly number[] {
    const named = this.lineNamed(location);
    if (named) return this.codeFrom(named.file, named.line);
    const place = location.replace(/^\*\s*/, "");
    const [, base = place, offset = "0"] = /^(.*\S)\s*\+\s*(0x[\da-f]+|\d+)$/i.exec(place) ?? [];
    const starts = /^(0x[\da-f]+|\d+)$/i.test(base) ? [Number(base)] : this.labelled(base);
    return starts.map((start) => this.instructionAt(start + Number(offset)));
  }

  private fileNamed(name: string | undefined): string {
    const files = [...this.table.keys()];
    if (files.length === 0) throw badInput("the code has no line information; name a function or an address");
    if (name === undefined) return this.session.code.sourceAt(this.here).at(-1)?.file ?? files[0];
    const matches = files.includes(name) ? [name] : files.filter((file) => file.endsWith(`/${name}`));
    if (matches.length > 1) throw badInput(`${quoted(name)} could be ${matches.join(", ")}`);
    if (matches.length === 0) throw badInput(unknownName("source file", name, files));
    return matches[0];
  }

  /** A line with no code stands for the next that has some. */
  private codeFrom(file: string, line: number): readonly number[] {
    const isPadding = (number: number): boolean => ALIGNMENT.test(this.linesOf(file)?.[number - 1] ?? "");
    const [next] = [...(this.table.get(file) ?? [])]
      .filter(([number]) => number >= line && !isPadding(number))
      .sort(([a], [b]) => a - b);
    if (!next) throw badInput(`${file} has no code at or after line ${line}`);
    return next[1];
  }

  private labelled(name: string): readonly number[] {
    const { machine, code } = this.session;
    const symbols = addressesOfName(machine, code, name);
    if (symbols.length > 0) return symbols;
    // A code object keeps no label that starts with .L, so only the text knows them.
    for (const file of this.table.keys()) {
      const index = this.linesOf(file)?.findIndex((text) => text.trimStart().startsWith(`${name}:`)) ?? -1;
      if (index >= 0) return this.codeFrom(file, index + 1);
    }
    const [, disassembled] = /^\.L_([\da-f]+)$/.exec(name) ?? [];
    if (disassembled) return [Number.parseInt(disassembled, 16)];
    const known = code.functions.map((symbol) => symbol.name);
    throw badInput(unknownName("function or label", name, known));
  }

  /** Takes an address in the code object, or one that the running code would compute. */
  private instructionAt(given: number): number {
    const { machine, code } = this.session;
    const loadAddress = machine.locator.loadAddress;
    const address = given >= loadAddress ? given - loadAddress : given;
    const symbol = code.functionAt(address);
    const isInstruction = symbol ? instructionsOf(machine, symbol).includes(address) : machine.locator.isCode(address);
    if (!isInstruction) throw badInput(`no instruction starts at ${hex(given)}`);
    return address;
  }
}
