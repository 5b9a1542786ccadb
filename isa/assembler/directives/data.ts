// Directives that put bytes into the current section.
import { alignUp } from "../../code-object/byte-reader.js";
import { badInput, limitReached } from "../../errors.js";
import { type Assembly, aliases, type Directive, type Directives, forEachItem } from "../assembly.js";
import { evaluate, parseConstant, resolve } from "../expression.js";
import { MAX_OUTPUT_SIZE } from "../limits.js";
import { checkFits, writeInteger } from "../sections.js";
import { atPlace } from "../source-lines.js";
import { floatValue, integerValue, type Tokens } from "../tokens.js";

function integerBytes(value: bigint, size: number): Uint8Array {
  const bytes = new Uint8Array(size);
  writeInteger(bytes, 0, size, value);
  return bytes;
}

const integers =
  (size: number): Directive =>
  (tokens, assembly) =>
    forEachItem(tokens, () => {
      const section = assembly.sections.current;
      const place = assembly.placeOf(tokens);
      const expression = assembly.expression(tokens);
      const value = evaluate(expression, assembly.symbols);
      if (value === undefined) section.addHole({ kind: "data", offset: section.size, size, expression, place });
      else atPlace(place, () => checkFits(value, size));
      section.append(integerBytes(value ?? 0n, size));
    });

const OCTA_BYTES = 16;

/** These are too wide for an expression. */
const octas: Directive = (tokens, { sections }) =>
  forEachItem(tokens, () => {
    if (tokens.peek().kind !== "integer") throw tokens.expected("a number");
    const value = integerValue(tokens.next());
    checkFits(value, OCTA_BYTES);
    sections.current.append(integerBytes(value, OCTA_BYTES));
  });

function readFloat(tokens: Tokens): number {
  const sign = tokens.accept("-") ? -1 : 1;
  tokens.accept("+");
  const token = tokens.next();
  if (token.kind === "float") return sign * floatValue(token);
  if (token.kind === "integer") return sign * Number(integerValue(token));
  if (/^inf(inity)?$/i.test(token.text)) return sign * Infinity;
  if (/^nan$/i.test(token.text)) return sign * 0;
  throw tokens.error("expected a floating-point number", token);
}

const floats =
  (type: Float32ArrayConstructor | Float64ArrayConstructor): Directive =>
  (tokens, { sections }) =>
    forEachItem(tokens, () => {
      const bytes = new Uint8Array(type.of(readFloat(tokens)).buffer);
      // LLVM's NaN has every bit set but for the sign.
      if (/^nan$/i.test(tokens.peek(-1).text)) bytes.fill(0xff, 0, -1)[bytes.length - 1] |= 0x7f;
      sections.current.append(bytes);
    });

const strings =
  (terminator: number): Directive =>
  (tokens, { sections }) =>
    forEachItem(tokens, () => {
      do sections.current.append(tokens.stringBytes());
      while (tokens.peek().kind === "string");
      sections.current.fill(terminator);
    });

const leb128 =
  (isSigned: boolean): Directive =>
  (tokens, assembly) =>
    forEachItem(tokens, () => {
      const section = assembly.sections.current;
      // Debug information measures code that is yet to come.
      if (section.isDiscarded) return void assembly.expression(tokens);
      const value = parseConstant(tokens, assembly.symbols);
      let rest = isSigned ? value : BigInt.asUintN(64, value);
      for (let isLast = false; !isLast; rest >>= 7n) {
        isLast = rest === (isSigned ? BigInt.asIntN(7, rest) : BigInt.asUintN(7, rest));
        section.append(Uint8Array.of(Number(BigInt.asUintN(7, rest)) | (isLast ? 0 : 0x80)));
      }
    });

/** Reads `, value` if it is there. The value may be left out, as in `.p2align 4,,8`. */
function optional(tokens: Tokens, assembly: Assembly): bigint | undefined {
  const isGiven = tokens.accept(",") && !tokens.atEnd && tokens.peek().text !== ",";
  return isGiven ? parseConstant(tokens, assembly.symbols) : undefined;
}

const space: Directive = (tokens, assembly) => {
  const size = assembly.count(tokens);
  assembly.sections.current.fill(size, integerBytes(optional(tokens, assembly) ?? 0n, 1));
};

const WIDEST_FILL = 8;

const fill: Directive = (tokens, assembly) => {
  const count = Math.max(0, Number(parseConstant(tokens, assembly.symbols)));
  const size = Math.min(Math.max(0, Number(optional(tokens, assembly) ?? 1n)), WIDEST_FILL);
  // As in GNU as, only the low 32 bits of the value count.
  const value = BigInt.asUintN(32, optional(tokens, assembly) ?? 0n);
  assembly.sections.current.fill(count * size, integerBytes(value, size));
};

/** `.dcb count, value` and `.ds count`. */
const block =
  (size: number): Directive =>
  (tokens, assembly) => {
    const count = assembly.count(tokens);
    const value = optional(tokens, assembly) ?? 0n;
    checkFits(value, size);
    assembly.sections.current.fill(count * size, integerBytes(value, size));
  };

/** `.org`, and `. = x`. */
export const origin: Directive = (tokens, assembly) => {
  const section = assembly.sections.current;
  const value = resolve(assembly.expression(tokens), assembly.symbols);
  if (!value || (value.base && value.base !== section)) throw badInput(`expected a known offset in ${section.name}`);
  const size = Number(value.offset) - section.size;
  if (size < 0) throw badInput(`offset ${value.offset} lies before the current one, ${section.size}`);
  section.fill(size, integerBytes(optional(tokens, assembly) ?? 0n, 1));
};

export function checkAlignment(alignment: number): number {
  if (alignment > MAX_OUTPUT_SIZE) throw limitReached(`the alignment is over ${MAX_OUTPUT_SIZE} bytes`);
  if ((alignment & (alignment - 1)) !== 0) throw badInput(`the alignment ${alignment} is not a power of 2`);
  return Math.max(alignment, 1);
}

const S_NOP = Uint8Array.of(0x00, 0x00, 0x80, 0xbf);

const align =
  (unit: "bytes" | "log2", fillSize: number): Directive =>
  (tokens, assembly) => {
    const section = assembly.sections.current;
    const operand = assembly.count(tokens);
    const alignment = checkAlignment(unit === "log2" ? 2 ** operand : operand);
    const value = optional(tokens, assembly);
    const most = optional(tokens, assembly);
    const padding = alignUp(section.size, alignment) - section.size;
    section.alignment = Math.max(section.alignment, alignment);
    if (most && padding > most) return;
    const pattern = value === undefined && section.isCode ? S_NOP : integerBytes(value ?? 0n, fillSize);
    const odd = padding % pattern.length;
    section.fill(odd);
    section.fill(padding - odd, pattern);
  };

const includeBytes: Directive = async (tokens, assembly) => {
  const { bytes } = await assembly.file(tokens);
  const skip = Number(optional(tokens, assembly) ?? 0n);
  const count = Number(optional(tokens, assembly) ?? bytes.length);
  if (skip < 0 || count < 0) throw badInput("the offset and the count cannot be negative");
  assembly.sections.current.append(bytes.subarray(skip, skip + count));
};

export const DATA_DIRECTIVES: Directives = {
  ...aliases(".byte .dc.b", integers(1)),
  ...aliases(".short .hword .2byte .value .dc .dc.w", integers(2)),
  ...aliases(".long .int .4byte .dc.l", integers(4)),
  ...aliases(".quad .8byte .dc.a", integers(8)),
  ".octa": octas,
  ...aliases(".float .single .dc.s", floats(Float32Array)),
  ...aliases(".double .dc.d", floats(Float64Array)),
  ".ascii": strings(0),
  ...aliases(".asciz .string", strings(1)),
  ".uleb128": leb128(false),
  ".sleb128": leb128(true),
  ...aliases(".zero .space .skip", space),
  ...aliases(".dcb.b .ds.b", block(1)),
  ...aliases(".dcb .dcb.w .ds .ds.w", block(2)),
  ...aliases(".dcb.l .ds.l .ds.s", block(4)),
  ".ds.d": block(8),
  ".fill": fill,
  ".org": origin,
  ".incbin": includeBytes,
  ...aliases(".align .balign", align("bytes", 1)),
  ".balignw": align("bytes", 2),
  ...aliases(".balignl .align32", align("bytes", 4)),
  ".p2align": align("log2", 1),
  ".p2alignw": align("log2", 2),
  ".p2alignl": align("log2", 4),
};
