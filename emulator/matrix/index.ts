import { constant } from "../../isa/semantics/expr.js";
import {
  bitsOfFloat,
  doubleOf,
  floatOf,
  fmaDouble,
  fmaFloat,
  highWordOf,
  lowWordOf,
} from "../../isa/semantics/float-bits.js";
import { constantValue } from "../../isa/semantics/logic.js";
import type { Matrix, MatrixProduct, Slot } from "../../isa/semantics/matrix/product.js";
import type { Heap } from "../state/heap.js";
import type { Wave } from "../state/wave.js";

function readElement({ type, source, absolute, negates }: Matrix, { lane, index }: Slot, wave: Wave): number {
  const position = typeof source === "number" ? index * type.bits : 0;
  const [low, high] = [0, 1].map((next) =>
    typeof source === "number" ? wave.read("vector", source + (position >> 5) + next, lane) : source[next],
  );
  const word = (low >>> position) | ((high << 1) << ~position);
  const decoded = constantValue(type.decode(constant(word))) ?? 0;
  const value = { f64: doubleOf(low, high), f32: floatOf(decoded), i32: decoded }[type.arithmetic];
  return (absolute ? Math.abs(value) : value) * (negates?.(index) ? -1 : 1);
}

function writeElement({ type, source }: Matrix, { lane, index }: Slot, value: number, wave: Wave): void {
  const position = index * type.bits;
  const register = Number(source) + (position >> 5);
  if (type.encode) {
    const kept = wave.read("vector", register, lane) & ~(0xffff << position);
    const half = constantValue(type.encode(constant(bitsOfFloat(value)))) ?? 0;
    wave.write("vector", register, lane, kept | (half << position));
  } else if (type.arithmetic === "f64") {
    wave.write("vector", register, lane, lowWordOf(value));
    wave.write("vector", register + 1, lane, highWordOf(value));
  } else wave.write("vector", register, lane, type.arithmetic === "f32" ? bitsOfFloat(value) : value);
}

const ACCUMULATE = {
  f64: fmaDouble,
  f32: (a: number, b: number, sum: number) => Math.fround(fmaFloat(a, b, sum)),
  i32: (a: number, b: number, sum: number) => a * b + sum,
};

function multiplyBlock(product: MatrixProduct, block: number, wave: Wave): number[][] {
  const { size, depth, places, scales } = product;
  const unpack = (matrix: Matrix, length: number) =>
    Array.from({ length: size }, (_, across) =>
      Array.from({ length }, (_, along) => readElement(matrix, matrix.layout(block, across, along), wave)),
    );
  const [a, b] = [unpack(product.a, depth), unpack(product.b, places ? 2 * depth : depth)];
  const place = places && unpack(places, depth);
  const [aScale, bScale] = scales ? [unpack(scales.a, depth), unpack(scales.b, depth)] : [];
  const accumulate = ACCUMULATE[product.d.type.arithmetic];
  return unpack(product.c, size).map((addends, column) =>
    addends.map((addend, row) => {
      const sum = a[row].reduce((partial, factor, k) => {
        const scale = aScale && bScale ? aScale[row][k] * bScale[column][k] : 1;
        return accumulate(factor * scale, b[column][place ? 4 * (k >> 1) + place[row][k] : k], partial);
      }, addend);
      return product.clamps ? Math.min(Math.max(sum, -(2 ** 31)), 2 ** 31 - 1) : sum;
    }),
  );
}

/** A function that runs the product on a wave. */
export function prepareMatrix(product: MatrixProduct, _heap: Heap): (wave: Wave) => void {
  const { blocks, size, d } = product;
  return (wave) => {
    const results = Array.from({ length: blocks }, (_, block) => multiplyBlock(product, block, wave));
    for (let block = 0; block < blocks; block++) {
      for (let column = 0; column < size; column++) {
        for (let row = 0; row < size; row++)
          writeElement(d, d.layout(block, column, row), results[block][column][row], wave);
      }
    }
  };
}
