// The bits of floats, as BigInt, and of the MODE register.

function format(name, exponentBits, fractionBits) {
  const bits = 1 + exponentBits + fractionBits;
  const bias = 2 ** (exponentBits - 1) - 1;
  const smallest = 1n << BigInt(fractionBits);
  const sign = 1n << BigInt(bits - 1);
  const infinity = sign - smallest;
  const quietBit = smallest >> 1n;
  /** `significand` × 2^`exponent`, for a normal number. The significand is from 1 to 2. */
  const number = (significand, exponent = 0) =>
    BigInt(exponent + bias - 1) * smallest + BigInt(significand * 2 ** fractionBits);
  return {
    ...{ name, bits, fractionBits, bias, sign, infinity, smallest, number },
    one: number(1),
    largest: infinity - 1n,
    denormal: quietBit + 5n,
    quietNan: infinity + quietBit + 0x35n,
    signallingNan: infinity + 0x4an,
    invalid: sign + infinity + quietBit,
    minus: (value) => value ^ sign,
    quiet: (nan) => nan | quietBit,
  };
}

export const F16 = format("f16", 5, 10);
export const F32 = format("f32", 8, 23);
export const F64 = format("f64", 11, 52);
export const FORMATS = [F16, F32, F64];

export const ROUNDINGS = ["nearest", "up", "down", "zero"];
const KEPT_DENORMALS = { both: 0, outputs: 1, inputs: 2, none: 3 };

/** `flush` is "none", "inputs", "outputs" or "both". Those of f32 and of the other formats are alike unless `single` says. */
export function modeOf({ ieee = true, dx10Clamp = true, saturate = false, single, ...others } = {}) {
  const fields = ({ round = "nearest", flush = "none" }) => ROUNDINGS.indexOf(round) | (KEPT_DENORMALS[flush] << 4);
  return fields(single ?? others) | (fields(others) << 2) | (dx10Clamp << 8) | (ieee << 9) | (saturate << 23);
}
