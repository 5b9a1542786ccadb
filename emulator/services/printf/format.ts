import { limitReached } from "../../../isa/errors.js";
import type { Arguments } from "./arguments.js";
import { type Conversion, integerIn, numberText, stringText } from "./conversions.js";

/** Flags, width, precision, the length of an OpenCL vector, a length modifier, and the letter. */
const CONVERSION =
  /%([-+ #0']*)(\*|[1-9]\d*)?(?:\.(\*|\d*))?(?:v(2|3|4|8|16))?(hh|hl|ll|[hljztLq])?([diouxXfFeEgGaAcspn%])/g;
const MOST_CHARACTERS = 1 << 24;

function requireShort(characters: number): void {
  if (characters > MOST_CHARACTERS) throw limitReached(`one printf may write at most ${MOST_CHARACTERS} bytes`);
}

/** A width or a precision, or nothing if its star has no argument. */
function sizeOf(written: string, args: Arguments): number | undefined {
  if (written !== "*") return Number(written);
  const [bytes] = args.elements(1) ?? [];
  return bytes && Number(BigInt.asIntN(32, integerIn(bytes)));
}

/** Gives nothing if the arguments run out. */
function convert(match: RegExpMatchArray, args: Arguments): string | undefined {
  const [, flags, writtenWidth = "0", writtenPrecision = "-1", elements = "1", length = "", letter] = match;
  if (letter === "%") return letter;
  const [width, precision] = [sizeOf(writtenWidth, args), sizeOf(writtenPrecision, args)];
  if (width === undefined || precision === undefined) return undefined;
  requireShort(Math.max(Math.abs(width), letter === "s" ? 0 : precision));
  const conversion: Conversion = {
    flags: width < 0 ? `${flags}-` : flags,
    width: Math.abs(width),
    precision: precision < 0 ? undefined : precision,
    length,
    letter,
  };
  if (letter === "s") {
    const text = args.text();
    return text === undefined ? undefined : stringText(conversion, text);
  }
  return args
    .elements(Number(elements))
    ?.map((bytes) => numberText(conversion, bytes))
    .join(",");
}

/** What C's printf writes. It stops where the arguments run out, as HIP does, and copies a conversion that it does not know. */
export function formatted(format: string, args: Arguments): string {
  let text = "";
  let done = 0;
  for (const match of format.matchAll(CONVERSION)) {
    text += format.slice(done, match.index);
    const converted = convert(match, args);
    if (converted === undefined) return text;
    text += converted;
    done = match.index + match[0].length;
    requireShort(text.length);
  }
  return text + format.slice(done);
}
