import type { Target } from "../targets.js";
import type { ElfFile } from "./elf.js";
import { STB, STT, STV } from "./elf-constants.js";
import { byAddress, type Image, isLoaded, lastAtOrBefore, type PlacedSymbol, rangeAt } from "./image.js";
import { HEADER_BYTES } from "./kernel-header.js";
import type { CodeSymbol, Kernel, Section } from "./types.js";
import { untypedFunctions } from "./untyped-functions.js";

const KINDS: Readonly<Record<number, CodeSymbol["kind"]>> = {
  [STT.NOTYPE]: "label",
  [STT.OBJECT]: "object",
  [STT.COMMON]: "object",
  [STT.FUNC]: "function",
  [STT.AMDGPU_HSA_KERNEL]: "function",
};
const VISIBILITIES: Readonly<Record<number, CodeSymbol["visibility"]>> = {
  [STV.INTERNAL]: "internal",
  [STV.HIDDEN]: "hidden",
  [STV.ELIMINATE]: "hidden",
  [STV.PROTECTED]: "protected",
};

/** Such a symbol is no place: it is a chain function's address, with its count of VGPR blocks in the low bits. */
const VGPR_BLOCKS_PREFIX = "_dvgpr$";

/** The named places of the image, sorted by address. */
export function codeSymbols(elf: ElfFile, image: Image): CodeSymbol[] {
  const isInImage = ({ section }: PlacedSymbol): boolean =>
    typeof section === "number"
      ? elf.header.sectionsOffset === 0 || isLoaded(elf.sections[section])
      : section === "common";
  const symbols = image.symbols.filter(isInImage).flatMap(({ name, address, size, type, binding, visibility }) => {
    if (name === "" || name.startsWith(VGPR_BLOCKS_PREFIX) || address === undefined || !(type in KINDS)) return [];
    const linkage = {
      isLocal: binding === STB.LOCAL,
      isWeak: binding === STB.WEAK,
      visibility: VISIBILITIES[visibility],
    };
    const isOnlyHeader = type === STT.AMDGPU_HSA_KERNEL && size === HEADER_BYTES;
    return [{ name, address, size, kind: isOnlyHeader ? "object" : KINDS[type], ...linkage }];
  });
  return symbols.sort(byAddress);
}

/** The functions of the code sections, in order and without overlap. A compiled one may have no instructions. */
export function findFunctions(
  sections: readonly Section[],
  symbols: readonly CodeSymbol[],
  kernels: readonly Kernel[],
  target: Target,
  isCompiled: boolean,
): CodeSymbol[] {
  const empty = isCompiled ? symbols.filter(({ kind, size }) => kind === "function" && size === 0) : [];
  const hasCode = ({ name }: CodeSymbol | Kernel): boolean => !empty.some((symbol) => symbol.name === name);
  const others = functionsWithCode(sections, symbols.filter(hasCode), kernels.filter(hasCode), target);
  return [...empty, ...others].sort(byAddress);
}

/** One with no size runs up to the next. */
function functionsWithCode(
  sections: readonly Section[],
  symbols: readonly CodeSymbol[],
  kernels: readonly Kernel[],
  target: Target,
): CodeSymbol[] {
  const hasLabels = symbols.some(({ kind, address }) => kind === "label" && rangeAt(sections, address)?.executable);
  const code = hasLabels ? sections.filter(({ executable }) => executable) : [];
  const callable = new Set(code.flatMap((section) => untypedFunctions(section, symbols, target)));
  const headed = new Map(kernels.map(({ headerAddress, entry }) => [headerAddress, entry]));
  // The symbol of a kernel for Mesa covers its header too.
  const withoutHeader = (symbol: CodeSymbol): CodeSymbol => {
    const address = headed.get(symbol.address) ?? symbol.address;
    return { ...symbol, address, size: Math.max(0, symbol.size - (address - symbol.address)) };
  };
  const entered = symbols.map((symbol) => (headed.has(symbol.address) ? withoutHeader(symbol) : symbol));
  const kernelNames = new Map(kernels.map(({ entry, name }) => [entry, name]));
  const isKernel = ({ name, address }: CodeSymbol): boolean => kernelNames.get(address) === name;
  const named = new Set(entered.filter(isKernel).map(({ address }) => address));
  const unnamed = kernels
    .filter(({ entry }) => !named.has(entry))
    .map(({ name, entry }): CodeSymbol => ({ name, address: entry, size: 0, kind: "function", isLocal: true }));
  // Of several names for one address, the first in this order is kept.
  const rank = (symbol: CodeSymbol): number =>
    (isKernel(symbol) ? 0 : 4) + (symbol.kind === "function" ? 0 : 2) + (symbol.isLocal ? 1 : 0);
  const candidates = [...entered, ...unnamed].sort((a, b) => byAddress(a, b) || rank(a) - rank(b));

  const starts: CodeSymbol[] = [];
  for (const symbol of candidates) {
    const section = rangeAt(sections, symbol.address);
    if (!section?.executable || symbol.kind === "object") continue;
    const previous = starts.at(-1);
    const isFirst = !previous || previous.address < section.address;
    if (
      isFirst ||
      (symbol.address > previous.address && (isKernel(symbol) || endsFunction(symbol, previous, callable)))
    ) {
      starts.push(symbol);
    }
  }
  return starts.map((symbol, index) => {
    const section = sections[lastAtOrBefore(sections, symbol.address)];
    const room = Math.min(section.address + section.size, starts[index + 1]?.address ?? Infinity) - symbol.address;
    return { ...symbol, kind: "function", size: Math.min(symbol.size || room, room) };
  });
}

/** Whether `symbol` starts a new function, rather than being a label inside `current`. */
function endsFunction(symbol: CodeSymbol, current: CodeSymbol, callable: ReadonlySet<CodeSymbol>): boolean {
  if (symbol.kind === "function") return true;
  if (current.size > 0) return symbol.address >= current.address + current.size;
  return !symbol.isLocal || symbol.size > 0 || callable.has(symbol);
}
