// The C library's printf is the judge.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { SlotArguments } from "#emulator/services/printf/arguments.js";
import { formatted } from "#emulator/services/printf/format.js";
import { scratchDirectory } from "../../cli/support.js";

/** Reads lines of a kind, two stars, a value and a format. */
const JUDGE = String.raw`#include <stdio.h>
#include <string.h>
#define PRINT(value) (stars == 2 ? printf(format, a, b, value) : stars ? printf(format, a, value) : printf(format, value))
int main(void) {
  char kind, format[99];
  int stars, a, b;
  union { unsigned long bits; double real; char text[9]; } value = {.text = ""};
  while (scanf(" %c %d %d %d %lx %[^\n]", &kind, &stars, &a, &b, &value.bits, format) == 6) {
    if (kind == 'f') PRINT(value.real); else if (kind == 's') PRINT(value.text); else PRINT(value.bits);
    putchar(0);
  }
}`;
const judge = join(scratchDirectory(), "judge");
execFileSync("clang-22", ["-x", "c", "-", "-o", judge], { input: JUDGE });

const slotsOf = (...values) => Buffer.from(BigUint64Array.from(values, BigInt).buffer);
const bitsOf = (real) => new BigUint64Array(Float64Array.of(real).buffer)[0];
const anyBits = fc.bigInt({ min: 0n, max: 2n ** 64n - 1n });
const EDGES = [0, -0, 0.5, 1.5, 2.5, 0.125, 9.5, 99999.95, 0.0001, 0.00009999995, 1e22, 1e23, 5e-324, Infinity];
const REALS = fc.oneof(
  anyBits,
  fc.constantFrom(0x7ff8n << 48n, 0xfff8n << 48n, ...EDGES.map(bitsOf)),
  fc.double().map(bitsOf),
  fc.integer({ min: -99999, max: 99999 }).map((count) => bitsOf(count / 64)),
);
const INTEGERS = fc.oneof(anyBits, fc.constantFrom(0n, 1n, 8n, 128n, 1n << 31n, 1n << 63n));
const STRINGS = fc.constantFrom(0n, 0x61n, 0x67666564636261n, 0xa9c3n);

// biome-ignore format: a table
const FAMILIES = {
  integers:   { kind: "i", letters: "diouxX",   lengths: ["", "hh", "h", "l", "ll", "j", "z", "t"], values: INTEGERS },
  floats:     { kind: "f", letters: "fFeEgGaA", lengths: ["", "l"], values: REALS },
  pointers:   { kind: "i", letters: "p",        lengths: [""], values: INTEGERS },
  characters: { kind: "i", letters: "c",        lengths: [""], values: fc.bigInt({ min: 257n, max: 511n }) },
  strings:    { kind: "s", letters: "s",        lengths: [""], values: STRINGS },
};

function casesOf({ letters, lengths, values }) {
  const star = fc.integer({ min: -20, max: 20 });
  const parts = fc.tuple(
    fc.subarray([..."-+ #0"]).map((flags) => flags.join("")),
    fc.constantFrom("", "", "1", "9", "30", "*"),
    fc.constantFrom("", "", ".", ".0", ".1", ".2", ".5", ".13", ".17", ".120", ".1100", ".*"),
    fc.constantFrom(...lengths),
    fc.constantFrom(...letters),
  );
  const format = parts.map((all) => `<%${all.join("")}>100%%`);
  return fc.sample(fc.record({ format, stars: fc.tuple(star, star), value: values }), { numRuns: 8000, seed: 1 });
}

/** Where `%#g` rounds up into an exponent, glibc drops the zeros that C says it must keep. */
const breaksStandard = (format, text) => /#.*g>/i.test(format) && /1\.e\+/i.test(text);

const starsIn = (format) => format.split("*").length - 1;

for (const [name, family] of Object.entries(FAMILIES)) {
  test(`${name} are written as the C library writes them`, () => {
    const cases = casesOf(family);
    const lineOf = ({ format, stars, value }) =>
      [family.kind, starsIn(format), ...stars, value.toString(16), format].join(" ");
    const input = `${cases.map(lineOf).join("\n")}\n`;
    const expected = execFileSync(judge, { input, encoding: "latin1", maxBuffer: 1 << 26 }).split("\0");
    for (const [index, one] of cases.entries()) {
      if (breaksStandard(one.format, expected[index])) continue;
      const args = new SlotArguments(slotsOf(...one.stars.slice(0, starsIn(one.format)), one.value));
      assert.is(formatted(one.format, args), expected[index], lineOf(one));
    }
  });
}

test("as in HIP, %n takes its argument, and the text ends where the arguments do", () => {
  assert.is(formatted("a%nb%dc%dd", new SlotArguments(slotsOf(64, 7))), "ab7c");
});

test("a width that would take all memory is refused", () => {
  assert.throws(() => formatted("%*d", new SlotArguments(slotsOf(2 ** 31 - 1, 7))), /at most \d+ bytes/);
});

test.run();
