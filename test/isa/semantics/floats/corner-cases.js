// The corners that IEEE 754 leaves open, or where cards depart from it, each on operands other than the recorded ones.
//
// The evidence is what gfx1100 and gfx1201 cards gave, as AMD's rocjitsu (`emulation/rocjitsu` in ROCm/rocm-systems)
// records it in its tests and its `shared/` headers. Its minimum and maximum atomics are from LDS, on gfx1100, MI300A
// and MI350X. `v_min` and `v_max` follow the manuals, but for gfx11's packed f16. These are inferred from neighbours:
// - which NaN subtraction, `v_mad` and an atomic addition pass on, and gfx950's NaNs of 8 bits;
// - that before gfx12 `v_fract`, `v_frexp_mant` and rounding to a whole number make a NaN quiet only in IEEE mode.
//   One row of rocjitsu expects otherwise of gfx1100's `v_frexp_mant_f32`, but was recorded only on gfx1201;
// - rounding before flushing, except in `v_mul_f32`, `v_fma_f16`, `v_fma_dx9_zero_f32` and `v_ldexp`;
// - that `v_mad` and `v_mac` always flush, since LLVM selects them only where denormals are flushed;
// - that a dot product obeys the denormal mode before gfx11.
//
// A row is [behaviour, operation, sources, result, options]. The options are those of `modeOf`, the targets to run `on`,
// `vcc` to set it before, and the `carry` that it must hold after.
import { F16, F32, F64, FORMATS } from "./formats.js";

/** Between them, these have every form: packed f32, dual and scalar. */
const WITH_IEEE_BIT = ["gfx942", "gfx1150"];
const GFX11 = ["gfx1150"];
const GFX12 = ["gfx1200"];
export const EVERY_KIND = [...WITH_IEEE_BIT, ...GFX12];

const NO_IEEE = { ieee: false, on: WITH_IEEE_BIT };
/** The only mode in which every target obeys omod. */
const SCALING = { ieee: false, flush: "outputs" };

/** Adds the format's name to each operation. */
const inFormats = (formats, rowsOf) =>
  formats.flatMap((format) =>
    rowsOf(format).map(([behaviour, operation, ...rest]) => [
      behaviour,
      operation.replace(/^\w+/, `$&_${format.name}`),
      ...rest,
    ]),
  );

// biome-ignore format: one case to a line
const NANS = inFormats(FORMATS, ({ one, infinity, denormal, quietNan, signallingNan, invalid, minus, quiet }) => [
  ...["add", "mul"].flatMap((operation) => [
    ["passes on its first NaN, though the second signals", operation, [minus(quietNan), signallingNan], minus(quietNan)],
    ["makes a NaN quiet", operation, [one, minus(signallingNan)], minus(quiet(signallingNan))],
    ["leaves a NaN signalling without IEEE mode", operation, [one, signallingNan], signallingNan, NO_IEEE],
    ["makes a NaN quiet in every mode of gfx12", operation, [signallingNan, one], quiet(signallingNan), { ieee: false, on: GFX12 }],
  ]),
  ["gives a negative NaN for ∞ - ∞", "add", [infinity, minus(infinity)], invalid],
  ["gives a negative NaN for 0 × ∞", "mul", [0n, infinity], invalid],
  ["takes a factor's NaN before the addend's", "fma", [one, quietNan, signallingNan], quietNan],
  ["passes on the addend's NaN", "fma", [one, one, signallingNan], quiet(signallingNan)],
  ["takes 0 × ∞ before the addend's NaN", "fma", [infinity, minus(0n), quietNan], invalid],
  ["takes a flushed factor for such a zero", "fma", [denormal, infinity, quietNan], invalid, { flush: "inputs" }],
  ...["floor", "ceil", "trunc", "rndne", "fract", "frexp_mant", "rcp", "rsq", "sqrt"].map((operation) =>
    ["keeps a NaN's sign and payload", operation, [minus(signallingNan)], minus(quiet(signallingNan))]),
  ["keeps a NaN's payload", "ldexp", [signallingNan, 3n], quiet(signallingNan)],
  ["gives a negative NaN for a negative source", "sqrt", [minus(one)], invalid],
  ["gives a negative NaN for a negative source", "rsq", [minus(infinity)], invalid],
  ["gives a negative NaN for infinity", "fract", [infinity], invalid],
]);

// biome-ignore format: one case to a line
const FLUSHING = inFormats(FORMATS, ({ name, one, smallest, denormal, number, minus }) => {
  const [justBelowHalf, twiceSmallest] = [number(1, -1) - 1n, 2n * smallest];
  const othersFlush = name === "f32" ? { flush: "both", single: {} } : { single: { flush: "both" } };
  return [
    ["rounds a denormal up to the smallest normal", "mul", [twiceSmallest, justBelowHalf], smallest],
    ["flushes what is too small at full precision", "mul", [minus(twiceSmallest), justBelowHalf], minus(0n), { flush: "outputs" }],
    ["flushes what is too small at full precision", "fma", [twiceSmallest, justBelowHalf, 0n], 0n, { flush: "outputs" }],
    ["keeps the smallest normal", "mul", [twiceSmallest, number(1, -1)], smallest, { flush: "outputs" }],
    ["obeys only its own format's mode", "add", [denormal, 0n], denormal, othersFlush],
    ["flushes its source first", "ceil", [denormal], 0n, { flush: "inputs" }],
    ["sees a source that is kept", "floor", [minus(denormal)], minus(one), { flush: "outputs" }],
    ["flushes its source first", "frexp_mant", [minus(denormal)], minus(0n), { flush: "inputs" }],
    ["gives +0 for a whole number, even when rounding down", "fract", [number(1.5, 1)], 0n, { round: "down" }],
  ];
});

// biome-ignore format: one case to a line
const OUTPUT_MODIFIERS = inFormats(FORMATS, ({ one, smallest, denormal, largest, infinity, quietNan, number, minus }) => [
  ["turns a denormal into +0 before it scales", "add mul:4", [minus(denormal), 0n], 0n, SCALING],
  ["does so though gfx12 keeps denormals", "add mul:4", [denormal, 0n], 0n, { on: GFX12 }],
  ["turns -0 into +0", "mul mul:2", [minus(0n), one], 0n, SCALING],
  ["keeps the sign of a number too small to halve", "mul div:2", [minus(smallest + 9n), one], minus(0n), SCALING],
  ["does not round that up to the smallest normal", "mul div:2", [2n * smallest - 1n, one], 0n, SCALING],
  ["undoes no overflow", "mul div:2", [largest, number(1.25)], infinity, SCALING],
  ["overflows by the rounding mode", "mul mul:2", [minus(largest), one], minus(largest), { ...SCALING, round: "up" }],
  ["leaves a NaN alone", "add mul:2", [minus(quietNan), one], minus(quietNan), SCALING],
  ["is ignored in IEEE mode", "add mul:2", [one, 0n], one, { flush: "both", on: WITH_IEEE_BIT }],
  ["is ignored while denormal results are kept", "add mul:2", [one, 0n], one, NO_IEEE],
  ["scales before it clamps", "add clamp div:2", [one, number(1, -1)], number(1.5, -1), SCALING],
  ["turns -0 into +0", "mul clamp", [minus(0n), one], 0n],
  ["turns a NaN into +0", "add clamp", [quietNan, one], 0n],
  ["keeps a NaN without DX10 clamp", "add clamp", [minus(quietNan), one], minus(quietNan), { dx10Clamp: false, on: WITH_IEEE_BIT }],
]);

// biome-ignore format: one case to a line
const EXTREMES = [
  ...inFormats(FORMATS, ({ one, denormal, quietNan, signallingNan, minus, quiet }) => [
    ...["min", "min_num", "minimum"].flatMap((operation) => [
      ["puts -0 below +0", operation, [0n, minus(0n)], minus(0n)],
      ["flushes a source", operation, [minus(denormal), one], minus(0n), { flush: "inputs" }],
      ["does not flush its result", operation, [denormal, one], denormal, { flush: "outputs" }],
    ]),
    ...["max", "max_num", "maximum"].map((operation) => ["puts +0 above -0", operation, [minus(0n), 0n], 0n]),
    ["prefers a number to a quiet NaN", "max", [minus(one), quietNan], minus(one), { on: WITH_IEEE_BIT }],
    ["prefers a signalling NaN in IEEE mode", "max", [quietNan, signallingNan], quiet(signallingNan), { on: WITH_IEEE_BIT }],
    ["prefers a number without IEEE mode", "min", [signallingNan, one], one, NO_IEEE],
    ["takes the first of two NaNs from gfx11", "min", [signallingNan, quietNan], signallingNan, { ieee: false, on: GFX11 }],
    ["takes the second of two NaNs before", "min", [quietNan, minus(quietNan)], minus(quietNan), { on: ["gfx942"] }],
    ["prefers a number to any NaN", "max_num", [one, signallingNan], one],
    ["makes the first of two NaNs quiet", "min_num", [minus(signallingNan), quietNan], minus(quiet(signallingNan))],
    ["takes the first NaN, though the second signals", "maximum", [quietNan, signallingNan], quietNan],
    ["makes a NaN quiet", "minimum", [one, signallingNan], quiet(signallingNan)],
  ]),
  ...inFormats([F16, F32], ({ one, quietNan, signallingNan, number, minus, quiet }) => [
    ...["med3", "med3_num"].flatMap((operation) => [
      ["tells the zeros apart", operation, [minus(0n), minus(0n), 0n], minus(0n)],
      ["tells the zeros apart", operation, [0n, minus(0n), 0n], 0n],
      ["gives the smallest beside a NaN", operation, [number(1.5), quietNan, one], one],
    ]),
    ["loses two NaNs to the third source", "maxmin_num", [quietNan, signallingNan, one], one],
    ["keeps the inner NaN", "minimummaximum", [one, signallingNan, quietNan], quiet(signallingNan)],
  ]),
];

// biome-ignore format: one case to a line
const TRANSCENDENTAL = [
  ...inFormats([F16, F32], ({ one, infinity, signallingNan, invalid, minus, quiet }) => [
    ...["exp", "log", "sin", "cos"].flatMap((operation) => [
      ["keeps a NaN's payload", operation, [signallingNan], quiet(signallingNan)],
      ["leaves a NaN signalling without IEEE mode", operation, [signallingNan], signallingNan, NO_IEEE],
    ]),
    ["gives a negative NaN for a negative source", "log", [minus(one)], invalid],
    ["gives a negative NaN for infinity", "cos", [infinity], invalid],
  ]),
  ["flushes a source in every mode", "rsq_f32", [F32.minus(F32.denormal)], F32.minus(F32.infinity)],
  ["flushes its result in every mode", "exp_f32", [F32.minus(F32.number(1.015625, 7))], 0n],
  ["rounds to nearest in every mode", "rcp_f32", [F32.number(1.25)], 0x3f4ccccdn, { round: "zero" }],
  ["scales though denormals are kept", "sqrt_f32 mul:4", [F32.number(1, 2)], F32.number(1, 3), { ieee: false }],
  ["scales though denormals are kept", "sin_f32 div:2", [F32.number(1, -2)], F32.number(1, -1), { ieee: false }],
  ["overflows to infinity in every mode", "rcp_f32 mul:4", [F32.smallest], F32.infinity, { ieee: false, round: "down" }],
  ["obeys the denormal mode", "sin_f32", [F32.minus(3n)], F32.minus(19n)],
  ["obeys the denormal mode", "sin_f32", [F32.minus(3n)], F32.minus(0n), { flush: "outputs" }],
  ["obeys the denormal mode", "rcp_f16", [F16.number(1, 15)], 0x200n],
  ["obeys the denormal mode", "rcp_f16", [F16.number(1, 15)], 0n, { flush: "outputs" }],
  ["saturates at a pole", "rsq_f16", [0n], F16.largest, { saturate: true }],
  ["saturates at a pole", "log_f16", [F16.minus(0n)], F16.minus(F16.largest), { saturate: true }],
  ["does not saturate infinity", "sqrt_f16", [F16.infinity], F16.infinity, { saturate: true }],
];

const DIVISION_BOUNDS = {
  f32: { step: 64, gap: 96, tinyNumerator: 24 },
  f64: { step: 128, gap: 768, tinyNumerator: 53 },
};

/** Two rows, which say by what power of the step `v_div_scale` multiplies each side. Exponents are biased. */
function scaling({ name, bias, number }, behaviour, [numerator, denominator], powers, carry) {
  const sides = [
    [1.25, numerator - bias],
    [1.75, denominator - bias],
  ];
  const [n, d] = sides.map((side) => number(...side));
  return sides.map(([significand, exponent], side) => {
    const scaled = number(significand, exponent + powers[side] * DIVISION_BOUNDS[name].step);
    return [
      `${behaviour}: the ${side ? "denominator" : "numerator"}`,
      "div_scale",
      [side ? d : n, d, n],
      scaled,
      { carry },
    ];
  });
}

// biome-ignore format: one case to a line
const DIVISION = [
  ...inFormats([F32, F64], (format) => {
    const { name, bias, fractionBits, one, smallest, invalid, number, minus } = format;
    const { step, gap, tinyNumerator } = DIVISION_BOUNDS[name];
    const top = 2 * bias - 1;
    return [
      ...scaling(format, "scales for a huge quotient", [bias + gap, bias], [0, 1], true),
      ...scaling(format, "stops short of a huge quotient", [bias + gap - 1, bias], [0, 0], false),
      ...scaling(format, "scales for a tiny quotient", [bias - gap, bias], [1, 0], true),
      ...scaling(format, "stops short of a tiny quotient", [bias - gap + 1, bias], [0, 0], false),
      ...scaling(format, "scales for a huge denominator", [top - 9, top], [-1, -1], false),
      ...scaling(format, "stops short of a huge denominator", [top - 9, top - 1], [0, 0], false),
      ...scaling(format, "scales for a huge denominator and a tiny quotient", [top - gap, top], [0, -1], true),
      ...scaling(format, "scales for a tiny numerator", [tinyNumerator, 80], [1, 1], false),
      ...scaling(format, "stops short of a tiny numerator", [tinyNumerator + 1, 80], [0, 0], false),
      ["scales for a denormal denominator", "div_scale", [smallest / 2n, smallest / 2n, number(1, 70 - bias)], number(1, step - bias), { carry: false }],
      ["gives a NaN for a zero, and VCC by the exponents", "div_scale", [one, one, 0n], invalid, { carry: true }],
      ["gives a NaN for a zero, and VCC by the exponents", "div_scale", [0n, 0n, smallest], invalid, { carry: false }],
      ["scales up if the addend is at least 2", "div_fmas", [one, one, number(1, 1)], number(1.5, 1 + step), { vcc: true }],
      ["scales down if not", "div_fmas", [number(1, 1), one, one], number(1.5, 1 - step), { vcc: true }],
      ["never flushes a source", "div_fmas", [1n, number(1, fractionBits), 0n], smallest, { flush: "both" }],
      ["gives zero where the exponents say so", "div_fixup", [one, minus(number(1, 90)), smallest], minus(0n)],
      ["rounds that by the mode", "div_fixup", [one, number(1, 90), smallest], 1n, { round: "up" }],
    ];
  }),
  ...inFormats(FORMATS, ({ one, denormal, largest, infinity, quietNan, signallingNan, invalid, minus, quiet }) => [
    ["takes the numerator's NaN first", "div_fixup", [one, quietNan, signallingNan], quiet(signallingNan)],
    ["gives a negative NaN for ∞ / ∞", "div_fixup", [one, infinity, infinity], invalid],
    ["takes a NaN quotient for an overflow", "div_fixup", [quietNan, one, minus(one)], minus(largest), { round: "zero" }],
    ["does not flush the quotient", "div_fixup", [denormal, one, one], denormal, { flush: "both" }],
  ]),
];

const halves = (low, high) => low | (high << 16n);
const HALF_ONES = halves(F16.one, F16.one);
/** 1 + 2^-11, which is midway between two f16 values. */
const HALF_TIE = F32.number(1 + 2 ** -11);
const DOTS = { on: [...GFX11, ...GFX12] };

// biome-ignore format: one case to a line
const MIXED_PRECISION = [
  ["rounds once", "fma_mixlo_f16", [F32.number(1, -20), F32.number(1, -20), HALF_TIE], F16.one + 1n],
  ["rounds by the f16 mode", "fma_mixlo_f16", [F32.one, F32.one, F32.number(1, -60)], F16.one + 1n, { round: "up", single: {} }],
  ["gives -0 for an exact zero when rounding down", "fma_mixlo_f16", [F32.one, F32.minus(F32.one), F32.one], F16.sign, { round: "down" }],
  ["keeps the start of a NaN's payload", "fma_mixlo_f16", [F32.one, 0xffd54321n, F32.one], 0xfeaan],
  ["rounds by the f32 mode", "fma_mix_f32", [F32.one, F32.one, F32.number(1, -60)], F32.one + 1n, { single: { round: "up" } }],
  ["keeps a tiny product", "fma_f16", [3n, 5n, F16.one], F16.one + 1n, { round: "up" }],
  ["has one NaN for any factor's", "dot2_f32_f16", [halves(F16.one, F16.quietNan), HALF_ONES, F32.quietNan], 0xffc00a3dn, DOTS],
  ["takes invalid products before the addend's NaN", "dot2_f32_f16", [halves(F16.infinity, 0n), 0n, F32.quietNan], F32.invalid, DOTS],
  ["makes the addend's NaN quiet", "dot2_f32_f16", [HALF_ONES, HALF_ONES, F32.signallingNan], F32.quiet(F32.signallingNan), { ...DOTS, ieee: false }],
  ["keeps f16 denormals in every mode", "dot2_f32_f16", [2n, HALF_ONES, 0n], F32.number(1, -23), { ...DOTS, flush: "both" }],
  ["flushes its addend on gfx11", "dot2_f32_bf16", [0n, 0n, F32.denormal], 0n, { on: GFX11 }],
  ["keeps its addend on gfx12", "dot2_f32_bf16", [0n, 0n, F32.denormal], F32.denormal, { on: GFX12, flush: "both" }],
];

// biome-ignore format: one case to a line
const CONVERSIONS = [
  ["moves a NaN's payload", "cvt_f32_f16", [0xfc55n], 0xffcaa000n],
  ["moves a NaN's payload", "cvt_f16_f32", [0x7f8aa001n], 0x7e55n],
  ["moves a NaN's payload", "cvt_f64_f32", [0xff812345n], 0xfff82468a0000000n],
  ["moves a NaN's payload", "cvt_f32_f64", [0x7ff02468a0000001n], 0x7fc12345n],
  ["flushes what is too small at full precision", "cvt_f16_f32", [F32.number(2 - 2 ** -10, -15)], 0n, { flush: "outputs" }],
  ["flushes what is too small at full precision", "cvt_f32_f64", [F64.number(2 - 2 ** -23, -127)], 0n, { flush: "outputs" }],
  ["scales after rounding", "cvt_f16_f32 div:2", [F32.number(1, 16)], F16.infinity, SCALING],
  ["scales", "cvt_f64_i32 mul:4", [3n], F64.number(1.5, 3), SCALING],
  ["takes a NaN for an infinity", "cvt_floor_i32_f32", [F32.minus(F32.quietNan)], 0x80000000n],
  ["takes a NaN for an infinity", "cvt_nearest_i32_f32", [F32.quietNan], 0x7fffffffn],
  ["adds its half exactly", "cvt_nearest_i32_f32", [F32.number(1, -1) - 1n], 0n],
  ["rounds by the mode", "cvt_pk_u8_f32", [F32.number(1.125, 2), 0n, 0n], 5n, { round: "up" }],
  ["flushes, and makes a NaN quiet", "pack_b32_f16", [F16.denormal, F16.signallingNan], halves(0n, F16.quiet(F16.signallingNan)), { flush: "inputs" }],
  ["gives a negative NaN", "cvt_pk_fp8_f32", [F32.quietNan, F32.one], 0x38ffn, { on: GFX12 }],
  ["gives a negative NaN", "cvt_f32_bf8", [0x7dn], F32.invalid, { on: GFX12 }],
];

// biome-ignore format: one case to a line
const GRAPHICS = [
  ["flushes a source in every mode", "fma_dx9_zero_f32", [F32.denormal, F32.number(1, 40), 0n], 0n],
  ["flushes its result in every mode", "fma_dx9_zero_f32", [F32.smallest, F32.number(1, -3), 0n], 0n],
  ["scales though denormals are kept", "fma_dx9_zero_f32 mul:4", [F32.one, F32.one, 0n], F32.number(1, 2), { ieee: false }],
  ["obeys the denormal mode", "mul_dx9_zero_f32", [F32.denormal, F32.one], F32.denormal],
  ["takes a denormal for zero to choose the face", "cubeid_f32", [F32.minus(F32.denormal), 0n, 0n], F32.number(1, 2)],
  ["keeps a denormal coordinate", "cubesc_f32", [F32.denormal, 0n, F32.one], F32.denormal, { flush: "both" }],
  ["gives +0 for a negative denormal", "cubema_f32", [0n, 0n, F32.minus(F32.denormal)], 0n],
];

export const CORNER_CASES = [
  ...NANS,
  ...FLUSHING,
  ...OUTPUT_MODIFIERS,
  ...EXTREMES,
  ...TRANSCENDENTAL,
  ...DIVISION,
  ...MIXED_PRECISION,
  ...CONVERSIONS,
  ...GRAPHICS,
];
