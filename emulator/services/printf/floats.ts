// The digits of a double, exact and rounded to even as C's printf gives them. JavaScript's own round ties up, and stop at 100.

const FRACTION_BITS = 52;
const FRACTION_DIGITS = FRACTION_BITS / 4;
const EXPONENT_BIAS = 1023;
const DEFAULT_PRECISION = 6;
/** Below this power of ten, `%g` writes an exponent. */
const LEAST_PLAIN_POWER = -4;
/** No double has more decimal places, so the rest are zeros. */
const MOST_PLACES = 1074;

/** A finite number that is not negative: `mantissa` times 2 to the `exponent - FRACTION_BITS`. */
interface Binary {
  readonly mantissa: bigint;
  readonly exponent: number;
}

function binaryOf(magnitude: number): Binary {
  const [bits] = new BigUint64Array(Float64Array.of(magnitude).buffer);
  const biased = Number(bits >> BigInt(FRACTION_BITS));
  const leadingBit = biased === 0 ? 0n : 1n << BigInt(FRACTION_BITS);
  return { mantissa: leadingBit | BigInt.asUintN(FRACTION_BITS, bits), exponent: Math.max(biased, 1) - EXPONENT_BIAS };
}

function divideToEven(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  const twiceTheRest = 2n * (dividend % divisor);
  const roundsUp = twiceTheRest > divisor || (twiceTheRest === divisor && quotient % 2n === 1n);
  return roundsUp ? quotient + 1n : quotient;
}

const powerOrOne = (base: bigint, exponent: number): bigint => base ** BigInt(Math.max(exponent, 0));

/** The digits of the whole number that is nearest to `magnitude` times 10 to the `places`. */
function scaledDigits(magnitude: number, places: number): string {
  if (places > MOST_PLACES) return scaledDigits(magnitude, MOST_PLACES) + "0".repeat(places - MOST_PLACES);
  const { mantissa, exponent } = binaryOf(magnitude);
  const shift = exponent - FRACTION_BITS;
  const dividend = mantissa * powerOrOne(2n, shift) * powerOrOne(10n, places);
  return divideToEven(dividend, powerOrOne(2n, -shift) * powerOrOne(10n, -places)).toString();
}

/** So many digits, and the power of ten of the first. */
function significantDigits(magnitude: number, count: number): { digits: string; power: number } {
  if (magnitude === 0) return { digits: "0".repeat(count), power: 0 };
  // No double starts with so many nines that this rounds up.
  const power = Number(magnitude.toExponential(30).split("e")[1]);
  const digits = scaledDigits(magnitude, count - 1 - power);
  // Rounding may have carried into one more digit.
  return { digits: digits.slice(0, count), power: power + digits.length - count };
}

function withPoint(digits: string, places: number, keepsPoint: boolean): string {
  const padded = digits.padStart(places + 1, "0");
  const whole = padded.slice(0, padded.length - places);
  return places > 0 || keepsPoint ? `${whole}.${padded.slice(whole.length)}` : whole;
}

const exponentText = (exponent: number, digits: number): string =>
  (exponent < 0 ? "-" : "+") + String(Math.abs(exponent)).padStart(digits, "0");

/** Writes a finite number that is not negative, in lower case. `isAlternative` is the `#` flag. */
type Notation = (magnitude: number, precision: number | undefined, isAlternative: boolean) => string;

const fixed: Notation = (magnitude, places = DEFAULT_PRECISION, isAlternative) =>
  withPoint(scaledDigits(magnitude, places), places, isAlternative);

const scientific: Notation = (magnitude, places = DEFAULT_PRECISION, isAlternative) => {
  const { digits, power } = significantDigits(magnitude, places + 1);
  return `${withPoint(digits, places, isAlternative)}e${exponentText(power, 2)}`;
};

const general: Notation = (magnitude, precision = DEFAULT_PRECISION, isAlternative) => {
  const count = Math.max(isAlternative ? precision : Math.min(precision, MOST_PLACES), 1);
  const { power } = significantDigits(magnitude, count);
  const isPlain = power >= LEAST_PLAIN_POWER && power < count;
  const text = isPlain
    ? fixed(magnitude, count - 1 - power, isAlternative)
    : scientific(magnitude, count - 1, isAlternative);
  return isAlternative || !text.includes(".") ? text : text.replace(/\.?0*(?=e|$)/, "");
};

/** Without the "0x", since padding may come after that. */
const hexadecimal: Notation = (magnitude, precision, isAlternative) => {
  const { mantissa, exponent } = binaryOf(magnitude);
  const exactPlaces = mantissa.toString(16).padStart(FRACTION_DIGITS, "0").slice(-FRACTION_DIGITS).replace(/0+$/, "");
  const places = precision ?? exactPlaces.length;
  const rounded = divideToEven(mantissa, powerOrOne(16n, FRACTION_DIGITS - places));
  const digits = rounded.toString(16) + "0".repeat(Math.max(places - FRACTION_DIGITS, 0));
  return `${withPoint(digits, places, isAlternative)}p${exponentText(magnitude === 0 ? 0 : exponent, 1)}`;
};

/** By the letter of the conversion. */
export const NOTATIONS: Readonly<Record<string, Notation>> = { f: fixed, e: scientific, g: general, a: hexadecimal };
