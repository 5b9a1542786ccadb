import { test } from "uvu";
import * as assert from "uvu/assert";
import { picker } from "../../../support/picker.js";
import { ENGINES } from "../vector/run.js";
import { F16, F32, F64, FORMATS, modeOf, ROUNDINGS } from "./formats.js";
import { compute, formsOf } from "./forms.js";

// Finite arithmetic in every rounding and denormal mode, against exact integers. Most results lie at the ends of the
// range, or near a tie.

const ROUNDS = Number(process.env.ROUNDING_RUNS ?? 1);
const LANES = 32;

/** An exact value is `units` × 2^`exponent`. */
function exactly({ fractionBits, bias, sign, smallest }, bits) {
  const biased = Number((bits & ~sign) / smallest);
  const units = (bits % smallest) + (biased > 0 ? smallest : 0n);
  return { units: bits & sign ? -units : units, exponent: Math.max(biased, 1) - bias - fractionBits };
}

const times = (a, b) => ({ units: a.units * b.units, exponent: a.exponent + b.exponent });
const scaled = ({ units, exponent }, power) => ({ units, exponent: exponent + power });

function plus(a, b) {
  const exponent = Math.min(a.exponent, b.exponent);
  return { units: (a.units << BigInt(a.exponent - exponent)) + (b.units << BigInt(b.exponent - exponent)), exponent };
}

/** The bits of a value that is not zero. What is flushed is rounded to the full precision first, unless it `flushesLast`. */
function rounded({ fractionBits, bias, sign, smallest, infinity }, { units, exponent }, { round, flush }, flushesLast) {
  const magnitude = units < 0n ? -units : units;
  const isOutward = round === (units < 0n ? "down" : "up");
  const lowestPlace = 1 - bias - fractionBits;
  const fullPlace = exponent + magnitude.toString(2).length - 1 - fractionBits;
  const place = flush === "none" || flushesLast ? Math.max(fullPlace, lowestPlace) : fullPlace;
  const dropped = BigInt(place - exponent);
  const kept = magnitude >> dropped;
  const twiceRest = 2n * (magnitude - (kept << dropped));
  const isNearerAbove = twiceRest + (kept & 1n) > 1n << dropped;
  const goesOut = twiceRest > 0n && (round === "nearest" ? isNearerAbove : isOutward);
  const bits = BigInt(place - lowestPlace) * smallest + kept + (goesOut ? 1n : 0n);
  const limit = round === "nearest" || isOutward ? infinity : infinity - 1n;
  const inRange = bits < smallest && flush !== "none" ? 0n : bits > limit ? limit : bits;
  return (units < 0n ? sign : 0n) | inRange;
}

/** Draws numbers near a power of two, with long runs of equal bits. */
function drawing(pick, { fractionBits, bias, sign, smallest }) {
  const run = () => (1n << BigInt(pick(fractionBits + 1))) - 1n;
  const noise = () => (BigInt(pick(2 ** 30)) << 30n) | BigInt(pick(2 ** 30));
  return (exponent) => {
    const fraction = [0n, smallest - 1n, smallest - 1n - run(), run() ^ run(), noise() % smallest][pick(5)];
    const biased = Math.min(exponent + bias + pick(3) - 1, 2 * bias);
    const denormal = (smallest + fraction) >> BigInt(Math.min(1 - biased, fractionBits));
    return (pick(2) ? sign : 0n) | (biased > 0 ? BigInt(biased) * smallest + fraction : denormal);
  };
}

/** `sources` draws for a result near 2^`goal`, and `apart` is an offset of up to twice the precision. */
const PRODUCT_SUM = {
  sources: (near, goal, apart) => [near(goal >> 1), near(goal - (goal >> 1)), near(goal + apart)],
  exact: ([a, b, c]) => plus(times(a, b), c),
};

const OPERATIONS = [
  ...FORMATS.flatMap((format) =>
    [
      { stem: "add", sources: (near, goal, apart) => [near(goal), near(goal + apart)], exact: ([a, b]) => plus(a, b) },
      {
        stem: "mul",
        sources: (near, goal, apart) => [near(goal + apart), near(-apart)],
        exact: ([a, b]) => times(a, b),
      },
      { stem: "fma", ...PRODUCT_SUM },
      {
        stem: "ldexp",
        sources: (near, goal, apart) => [near(apart), BigInt.asUintN(32, BigInt(goal - apart))],
        exact: ([a], [, power]) => scaled(a, Number(BigInt.asIntN(32, power))),
      },
    ].map((row) => ({ name: `${row.stem}_${format.name}`, from: format, to: format, ...row })),
  ),
  { name: "fma_mixlo_f16", from: F32, to: F16, ...PRODUCT_SUM },
  { name: "cvt_f16_f32", from: F32, to: F16, sources: (near, goal) => [near(goal)], exact: ([a]) => a },
  { name: "cvt_f32_f64", from: F64, to: F32, sources: (near, goal) => [near(goal)], exact: ([a]) => a },
  ...[
    [F32, 64],
    [F64, 128],
  ].map(([format, step]) => ({
    ...{ name: `div_fmas_${format.name}`, from: format, to: format, flushesLast: true },
    sources: (near, goal, apart) => PRODUCT_SUM.sources(near, goal < 0 ? goal + step : goal - step, apart),
    exact: (values, [, , c]) =>
      scaled(PRODUCT_SUM.exact(values), (c & ~format.sign) >= format.number(1, 1) ? step : -step),
  })),
];

function drawLanes(pick, { from, to, sources }) {
  const near = drawing(pick, from);
  const { bias, fractionBits } = to;
  const goal = () => [-bias, -bias, -bias - pick(fractionBits + 2), bias, 0][pick(5)];
  const apart = () => (pick(4) ? pick(2 * fractionBits + 6) : 0) - (pick(4) ? fractionBits + 3 : 0);
  return Array.from({ length: LANES }, () => sources(near, goal(), apart()));
}

const MODES = ROUNDINGS.flatMap((round) => ["none", "outputs"].map((flush) => ({ round, flush })));

for (const engine of ENGINES) {
  for (const [seed, operation] of OPERATIONS.entries()) {
    const { name, from, to, exact, flushesLast } = operation;
    test(`${engine}: v_${name} rounds and flushes as exact arithmetic says`, async () => {
      const pick = picker(seed);
      const [form] = await formsOf("gfx1100", name);
      for (const mode of Array(2 * ROUNDS)
        .fill(MODES)
        .flat()) {
        const lanes = drawLanes(pick, operation);
        const { results } = await compute(engine, form, lanes, { mode: modeOf(mode), vcc_lo: -1 });
        for (const [lane, sources] of lanes.entries()) {
          const value = exact(
            sources.map((bits) => exactly(from, bits)),
            sources,
          );
          if (value.units === 0n) continue;
          const what = `${sources.map((bits) => bits.toString(16))} in ${JSON.stringify(mode)}`;
          assert.is(results[lane][0].toString(16), rounded(to, value, mode, flushesLast).toString(16), what);
        }
      }
    });
  }
}

test.run();
