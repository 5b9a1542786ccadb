// IEEE 754's binary formats of 16, 32 and 64 bits.

const view = new DataView(new ArrayBuffer(8));

const HALF_SIGN = 0x8000;
const HALF_INFINITY = 0x7c00;
const HALF_FRACTION_BITS = 10;
/** That of the least normal number. */
const HALF_LEAST_EXPONENT = -14;

function valueOfHalf(bits: number): number {
  const [field, fraction] = [(bits & HALF_INFINITY) >> HALF_FRACTION_BITS, bits % 2 ** HALF_FRACTION_BITS];
  const sign = bits & HALF_SIGN ? -1 : 1;
  if ((bits & HALF_INFINITY) === HALF_INFINITY) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  const units = field > 0 ? (fraction + 2 ** HALF_FRACTION_BITS) * 2 ** (field - 1) : fraction;
  return sign * units * 2 ** (HALF_LEAST_EXPONENT - HALF_FRACTION_BITS);
}

export function roundToEven(value: number): number {
  const rounded = Math.round(value);
  const even = rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
  return even === 0 ? value * 0 : even;
}

function bitsOfHalf(value: number): number {
  const sign = value < 0 || Object.is(value, -0) ? HALF_SIGN : 0;
  let [units, field] = [Math.abs(value) * 2 ** (HALF_FRACTION_BITS - HALF_LEAST_EXPONENT), 0];
  for (; units >= 2 ** (HALF_FRACTION_BITS + 1) && field < HALF_INFINITY; field += 2 ** HALF_FRACTION_BITS) units /= 2;
  return sign + Math.min(HALF_INFINITY, field + roundToEven(units));
}

export function floatValue(element: bigint, bits: number): number {
  if (bits === 16) return valueOfHalf(Number(element));
  view.setBigUint64(0, element, true);
  return bits === 32 ? view.getFloat32(0, true) : view.getFloat64(0, true);
}

/** Rounds to nearest, and ties to even. */
export function floatBits(value: number, bits: number): bigint {
  if (bits === 16) return BigInt(bitsOfHalf(value));
  if (bits === 32) view.setFloat32(0, value, true);
  else view.setFloat64(0, value, true);
  return BigInt.asUintN(bits, view.getBigUint64(0, true));
}
