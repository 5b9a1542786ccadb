// Directives that define symbols or describe them.
import { alignUp } from "../../code-object/byte-reader.js";
import { STB, STT, STV } from "../../code-object/elf-constants.js";
import { badInput } from "../../errors.js";
import { type Assembly, aliases, type Directive, type Directives, forEachItem } from "../assembly.js";
import { constant } from "../expression.js";
import { COMMON_SECTION } from "../sections.js";
import type { AssemblySymbol } from "../symbols.js";
import type { Tokens } from "../tokens.js";
import { checkAlignment, origin } from "./data.js";

/** Reads the value of `name = value` or `.set name, value`. */
export function assign(name: string, tokens: Tokens, assembly: Assembly): void {
  if (name === ".") origin(tokens, assembly);
  else assembly.symbols.assign(name, assembly.expression(tokens));
}

const set =
  (mayRedefine: boolean): Directive =>
  (tokens, assembly) => {
    const name = tokens.name();
    if (!mayRedefine && assembly.symbols.isDefined(name)) throw badInput(`${name} is already defined`);
    tokens.expect(",");
    assign(name, tokens, assembly);
  };

const describe =
  (attributes: Partial<AssemblySymbol>): Directive =>
  (tokens, { symbols }) =>
    forEachItem(tokens, () => Object.assign(symbols.named(tokens.name()), attributes));

const TYPES: ReadonlyMap<string, number> = new Map([
  ["function", STT.FUNC],
  ["STT_FUNC", STT.FUNC],
  ["object", STT.OBJECT],
  ["STT_OBJECT", STT.OBJECT],
  ["common", STT.OBJECT],
  ["notype", STT.NOTYPE],
  ["STT_NOTYPE", STT.NOTYPE],
]);

const type: Directive = (tokens, { symbols }) => {
  const symbol = symbols.named(tokens.name());
  tokens.accept(",");
  if (!tokens.accept("@") && !tokens.accept("%")) tokens.accept("#");
  const start = tokens.peek();
  const value = TYPES.get(tokens.name());
  if (value === undefined) throw tokens.error("expected function, object or notype", start);
  symbol.type = value;
};

const size: Directive = (tokens, assembly) => {
  const symbol = assembly.symbols.named(tokens.name());
  tokens.expect(",");
  symbol.size = { place: assembly.placeOf(tokens), expression: assembly.expression(tokens) };
};

/** Reads `name, size[, alignment]`, and describes the symbol as an object. */
function readVariable(tokens: Tokens, assembly: Assembly, binding: number) {
  const symbol = assembly.symbols.named(tokens.name());
  tokens.expect(",");
  const bytes = assembly.count(tokens);
  const alignment = tokens.accept(",") ? assembly.count(tokens) : undefined;
  symbol.type = STT.OBJECT;
  symbol.binding ??= binding;
  symbol.size = { expression: constant(BigInt(bytes)), place: assembly.place };
  return { symbol, bytes, alignment };
}

const common =
  (binding: number): Directive =>
  (tokens, assembly) => {
    // On AMDGPU this alignment is an exponent.
    const { symbol, bytes, alignment: exponent = 0 } = readVariable(tokens, assembly, binding);
    const alignment = checkAlignment(2 ** exponent);
    const section = assembly.sections.named(symbol.binding === STB.LOCAL ? ".bss" : COMMON_SECTION);
    section.alignment = Math.max(section.alignment, alignment);
    section.fill(alignUp(section.size, alignment) - section.size);
    assembly.symbols.defineLabel(symbol.name, section);
    section.fill(bytes);
  };

const LDS_ALIGNMENT = 4;

export const SYMBOL_DIRECTIVES: Directives = {
  ...aliases(".set .equ", set(true)),
  ".equiv": set(false),
  ...aliases(".globl .global .extern", describe({ binding: STB.GLOBAL })),
  ".weak": describe({ binding: STB.WEAK }),
  ".local": describe({ binding: STB.LOCAL }),
  ".hidden": describe({ visibility: STV.HIDDEN }),
  ".internal": describe({ visibility: STV.INTERNAL }),
  ".protected": describe({ visibility: STV.PROTECTED }),
  ".type": type,
  ".size": size,
  ...aliases(".comm .common", common(STB.GLOBAL)),
  ".lcomm": common(STB.LOCAL),
  ".amdgpu_lds": (tokens, assembly) => {
    const { symbol, alignment = LDS_ALIGNMENT } = readVariable(tokens, assembly, STB.GLOBAL);
    symbol.ldsAlignment = checkAlignment(alignment);
  },
};
