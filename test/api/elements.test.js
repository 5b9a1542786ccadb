import { test } from "uvu";
import * as assert from "uvu/assert";
import { compare } from "#api/elements/compare.js";
import { iotaFill, randomFill } from "#api/elements/fill.js";
import { npyHeader, readNpy } from "#api/elements/npy.js";
import { bytesOf, ELEMENT_TYPES, elementsOf, encodeValues } from "#api/elements/types.js";
import { fixture } from "./support.js";

const valuesOf = (bytes, type) => Array.from(elementsOf(bytes, type), (stored) => Number(type.load(stored)));

// From IEEE 754, the OCP 8-bit floating point specification, and ONNX's tables for the FNUZ formats.
const ENCODINGS = [
  ["f16", 1, 0x3c00],
  ["f16", -0, 0x8000],
  ["f16", 65504, 0x7bff],
  ["f16", 65520, 0x7c00],
  ["f16", 2 ** -24, 0x0001],
  ["f16", 1 + 2 ** -11, 0x3c00],
  ["f16", 1 + 3 * 2 ** -11, 0x3c02],
  ["f16", 2 - 2 ** -12, 0x4000],
  ["f16", Number.NaN, 0x7e00],
  ["bf16", -Math.PI, 0xc049],
  ["bf16", Number.NaN, 0x7fc0],
  ["f8e4m3", 448, 0x7e],
  ["f8e4m3", 2 ** -9, 0x01],
  ["f8e4m3", 1000, 0x7f],
  ["f8e5m2", 57344, 0x7b],
  ["f8e5m2", -1.5, 0xbe],
  ["f8e4m3fnuz", 240, 0x7f],
  ["f8e4m3fnuz", 1, 0x40],
  ["f8e4m3fnuz", -0, 0x00],
  ["f8e5m2fnuz", Number.NaN, 0x80],
];
for (const [dtype, value, bits] of ENCODINGS) {
  test(`${dtype} stores ${value} as 0x${bits.toString(16)}`, () => assert.is(ELEMENT_TYPES[dtype].store(value), bits));
}

for (const dtype of ["f16", "bf16", "f8e4m3", "f8e5m2", "f8e4m3fnuz", "f8e5m2fnuz"]) {
  test(`every ${dtype} value is stored as its own code`, () => {
    const { size, load, store } = ELEMENT_TYPES[dtype];
    const codes = Array.from({ length: 256 ** size }, (_, code) => code);
    assert.equal(
      codes.filter((code) => !Number.isNaN(load(code)) && store(load(code)) !== code),
      [],
    );
  });
}

const NPY_FILES = [
  ["version1", "u32", [2, 3]],
  ["version2", "u32", [2, 3]],
  ["version3", "u32", [2, 3]],
  ["big-endian", "u32", [2, 3]],
  ["fortran", "u32", [2, 3]],
  ["fortran-big-endian-3d", "f64", [3, 1, 2]],
  ["half", "f16", [2, 3]],
  ["long", "i64", [2, 3]],
  ["complex", "f32", [3, 2]],
];
for (const [name, dtype, shape] of NPY_FILES) {
  test(`${name}.npy is read in row-major order`, () => {
    const tensor = readNpy(fixture(`npy/${name}.npy`));
    assert.equal([tensor.type.name, tensor.shape], [dtype, shape]);
    assert.equal(valuesOf(tensor.bytes, tensor.type), [1, 2, 3, 4, 5, 6]);
  });
}

for (const name of ["bfloat16", "big-endian-bfloat16"]) {
  test(`${name}.npy from ml_dtypes gives little-endian bytes`, () => {
    assert.equal(valuesOf(readNpy(fixture(`npy/${name}.npy`)).bytes, ELEMENT_TYPES.bf16), [1, 2, 3, 4, 5, 6]);
  });
}

/** The file version1.npy with another `descr`, which takes its room from the padding. */
function withDescr(descr) {
  const text = fixture("npy/version1.npy").toString("latin1");
  return Buffer.from(
    text.replace(/'<u4'.*/, (rest) => (descr + rest.slice(5)).padEnd(rest.length).slice(0, rest.length)),
    "latin1",
  );
}

// As `numpy.dtype` reads them. The last is how Python 2 prints a Unicode string.
const DESCRS = [
  ["'float32'", "f32"],
  ["'<f'", "f32"],
  ["'uint8'", "u8"],
  ["'b'", "i8"],
  ["'?'", "u8"],
  ["'=e'", "f16"],
  ["u'<i4'", "i32"],
];
for (const [descr, dtype] of DESCRS) {
  test(`the descr ${descr} is ${dtype}`, () => {
    const { type, bytes } = readNpy(withDescr(descr));
    assert.equal([type.name, bytes.length], [dtype, 6 * ELEMENT_TYPES[dtype].size]);
  });
}

test("an unknown minor version is refused by name", () => {
  assert.throws(() => readNpy(Buffer.from(fixture("npy/version1.npy")).fill(1, 7, 8)), /version 1\.1;/);
});

test("a structured or text array is refused by name", () => {
  assert.throws(() => readNpy(fixture("npy/structured.npy")), /structured dtype/);
  assert.throws(() => readNpy(withDescr("('<u4', (1,))")), /structured dtype/);
  assert.throws(() => readNpy(fixture("npy/text.npy")), /"<U1"/);
});

test("a .npy file that is cut anywhere is refused", () => {
  const whole = fixture("npy/version2.npy");
  for (let length = 0; length < whole.length; length++) {
    assert.throws(
      () => readNpy(whole.subarray(0, length)),
      (error) => error.kind === "input",
    );
  }
});

test("the header that is written is NumPy's own", () => {
  const numpys = fixture("npy/version1.npy").subarray(0, -24);
  assert.is(Buffer.from(npyHeader(ELEMENT_TYPES.u32, [2, 3])).toString("latin1"), numpys.toString("latin1"));
});

function filled(fill, type, count) {
  const bytes = new Uint8Array(count * type.size);
  fill(bytes);
  return valuesOf(bytes, type);
}

for (const type of Object.values(ELEMENT_TYPES)) {
  test(`iota counts in ${type.name}`, () => assert.equal(filled(iotaFill(type), type, 4), [0, 1, 2, 3]));

  test(`random ${type.name} values span their range, and depend only on the seed`, () => {
    const draw = (seed) => filled(randomFill(type, { seed, min: 2, max: 6 }), type, 500);
    assert.equal([Math.min(...draw(1)), Math.max(...draw(1))].map(Math.round), [2, 6]);
    assert.equal(draw(1), draw(1));
    assert.not.equal(draw(1), draw(2));
  });
}

const compareFloats = (actual, expected, tolerance) =>
  compare(bytesOf(Float32Array.from(actual)), {
    type: ELEMENT_TYPES.f32,
    bytes: bytesOf(Float32Array.from(expected)),
    tolerance,
  });

const COMPARISONS = [
  ["tells the zeros apart without a tolerance", 0, -0, undefined, false],
  ["allows atol + rtol times the expected value", 111, 100, { rtol: 0.1, atol: 1 }, true],
  ["allows no more than that", 112, 100, { rtol: 0.1, atol: 1 }, false],
  ["never takes NaN for a number", Number.NaN, 1, { rtol: 1, atol: 1 }, false],
  ["never takes a number for infinity", 1, Number.POSITIVE_INFINITY, { rtol: 1, atol: 0 }, false],
  ["takes NaN for NaN", Number.NaN, Number.NaN, { rtol: 0, atol: 0 }, true],
];
for (const [behaviour, actual, expected, tolerance, passes] of COMPARISONS) {
  test(`comparison ${behaviour}`, () => assert.is(!compareFloats([actual], [expected], tolerance).mismatch, passes));
}

test("a mismatch gives the count, the worst error and the first few elements", () => {
  const { compared, mismatch } = compareFloats([0, 0.1, 1, 1, 1, 1, 9, 1, 7], [0, 0, 0, 0, 0, 0, 0, 0]);
  assert.equal([compared, mismatch.count, mismatch.first.length], [8, 7, 5]);
  assert.equal(mismatch.first[0], { index: 1, actual: "0.1", expected: "0", error: "0.1" });
  assert.equal(mismatch.worst, { index: 6, actual: "9", expected: "0", error: "9" });
});

for (const [dtype, count] of [
  ["f32", 1000],
  ["f16", 70_000],
]) {
  test(`among many close ${dtype} values, each one that is far, NaN or infinite differs`, () => {
    const type = ELEMENT_TYPES[dtype];
    const [actual, expected] = [new Array(count).fill(1.001), new Array(count).fill(1)];
    const pairs = [
      [0, 1.5, 1],
      [7, Number.NaN, 1],
      [8, Number.NaN, Number.NaN],
      [9, Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY],
      [10, 1, Number.POSITIVE_INFINITY],
      [count - 1, -1, 1],
    ];
    for (const [index, ...values] of pairs) [actual[index], expected[index]] = values;
    const reference = { type, bytes: encodeValues(expected, type), tolerance: { rtol: 0.01, atol: 0 } };
    const { compared, mismatch } = compare(encodeValues(actual, type), reference);
    assert.equal([compared, mismatch.first.map(({ index }) => index)], [count, [0, 7, 10, count - 1]]);
  });
}

test.run();
