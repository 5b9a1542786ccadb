import { symbolText, withOffset } from "../assembly/print.js";
import { ConstantReader, type Initializer, type Piece } from "../llvm-ir/constants.js";
import { type IrGlobal, type IrModule, type IrSymbol, isLocal } from "../llvm-ir/module.js";
import { ADDRESS_SPACE } from "../llvm-ir/types.js";
import { located } from "../located.js";

const BYTES_PER_LINE = 32;
const DATA_DIRECTIVES: Readonly<Record<number, string | undefined>> = {
  1: ".byte",
  2: ".short",
  4: ".long",
  8: ".quad",
};

/** The directives that give a symbol its binding and visibility. */
export function linkageLines(symbol: IrSymbol): string[] {
  if (isLocal(symbol)) return [];
  const name = symbolText(symbol.name);
  const isWeak = symbol.keywords.some((word) => /^(weak|linkonce|common)/.test(word));
  const visibility = symbol.keywords.filter((word) => word === "hidden" || word === "protected");
  return [...visibility.map((word) => `\t.${word} ${name}`), `\t${isWeak ? ".weak" : ".globl"} ${name}`];
}

function byteLines(bytes: ArrayLike<number>): string[] {
  const all = Array.from(bytes);
  const line = (index: number): string => all.slice(index * BYTES_PER_LINE, (index + 1) * BYTES_PER_LINE).join(", ");
  return Array.from({ length: Math.ceil(all.length / BYTES_PER_LINE) }, (_, index) => `\t.byte ${line(index)}`);
}

function pieceLines(piece: Piece): string[] {
  if ("bytes" in piece) return byteLines(piece.bytes);
  const { size, symbol, value } = piece;
  const directive = DATA_DIRECTIVES[size];
  if (!directive) return byteLines(Array.from({ length: size }, (_, at) => Number((value >> BigInt(8 * at)) & 0xffn)));
  return [`\t${directive} ${symbol ? withOffset(symbolText(symbol), value) : BigInt.asUintN(8 * size, value)}`];
}

function dataLines({ type, pieces }: Initializer): string[] {
  let end = 0;
  const zerosUpTo = (offset: number): string[] => (offset > end ? [`\t.zero ${offset - end}`] : []);
  const lines = pieces.flatMap((piece) => {
    const gap = zerosUpTo(piece.offset);
    end = piece.offset + ("bytes" in piece ? piece.bytes.length : piece.size);
    return [...gap, ...pieceLines(piece)];
  });
  return [...lines, ...zerosUpTo(type.size)];
}

/** Addresses are filled in as the code object loads, so a constant that holds one cannot be in `.rodata`. */
function sectionOf({ kind }: IrGlobal, { pieces }: Initializer): string {
  if (kind === "global") return pieces.length > 0 ? '.data,"aw",@progbits' : '.bss,"aw",@nobits';
  return pieces.some((piece) => "symbol" in piece && piece.symbol)
    ? '.data.rel.ro,"aw",@progbits'
    : '.rodata,"a",@progbits';
}

function definitionLines(global: IrGlobal, constants: ConstantReader): string[] {
  const name = symbolText(global.name);
  if (global.kind === "alias") {
    const { symbol = "", value } = constants.aliasee(global.options[0] ?? "");
    return [...linkageLines(global), `\t.set ${name}, ${withOffset(symbolText(symbol), value)}`];
  }
  const initializer = constants.initializer(global.value);
  const declared = global.options.map((option) => /^align (\d+)$/.exec(option)?.[1]).find(Boolean);
  return [
    `\t.section ${sectionOf(global, initializer)}`,
    ...linkageLines(global),
    `\t.type ${name},@object`,
    `\t.balign ${declared ?? initializer.type.alignment}`,
    `${name}:`,
    ...dataLines(initializer),
    `\t.size ${name}, ${initializer.type.size}`,
  ];
}

function takesMemory({ name, keywords, addressSpace }: IrGlobal): boolean {
  const isElsewhere = keywords.some((word) => /^(external|extern_weak|available_externally)$/.test(word));
  const isInLds = addressSpace === ADDRESS_SPACE.local || addressSpace === ADDRESS_SPACE.region;
  return !isElsewhere && !isInLds && !(keywords.includes("appending") && name.startsWith("llvm."));
}

/** The variables and aliases that the IR defines. */
export function globalLines(ir: IrModule, fileName: string): string[] {
  const constants = new ConstantReader(ir);
  return [...ir.globals.values()]
    .filter(takesMemory)
    .flatMap((global) => located(`${fileName}:${global.line}`, () => definitionLines(global, constants)));
}
