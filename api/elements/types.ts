import { badInput } from "../../isa/errors.js";
import {
  BF8,
  BF8_FNUZ,
  F16,
  FP8,
  FP8_FNUZ,
  type SmallFloat,
  smallFloatValue,
} from "../../isa/semantics/vector/float/small.js";
import { quoted } from "../wording.js";
import { BF16, encodeSmallFloat } from "./small-floats.js";

export const DTYPES = [
  "i8",
  "u8",
  "i16",
  "u16",
  "i32",
  "u32",
  "i64",
  "u64",
  "f16",
  "bf16",
  "f32",
  "f64",
  "f8e4m3",
  "f8e5m2",
  "f8e4m3fnuz",
  "f8e5m2fnuz",
] as const;

export type Dtype = (typeof DTYPES)[number];
export type Numeric = number | bigint;

export type TypedArray =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** A typed array, for code that handles all of them alike. */
export interface Elements {
  readonly length: number;
  [index: number]: Numeric;
  fill(stored: Numeric): unknown;
}

interface ArrayType {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBufferLike, offset: number, length: number): TypedArray;
}

export interface ElementType {
  readonly name: Dtype;
  readonly kind: "signed" | "unsigned" | "float";
  readonly size: number;
  /** The array that stores it. Floats of under 32 bits are stored as their bits. */
  readonly array: ArrayType;
  /** What to put in that array for a value. Integers wrap and floats round. */
  store(value: Numeric): Numeric;
  load(stored: Numeric): Numeric;
}

function native(name: Dtype, kind: ElementType["kind"], array: ArrayType): ElementType {
  const size = array.BYTES_PER_ELEMENT;
  const holdsBigInts = size === 8 && kind !== "float";
  return { name, kind, size, array, store: holdsBigInts ? BigInt : Number, load: (stored) => stored };
}

function smallFloat(name: Dtype, format: SmallFloat): ElementType {
  return {
    ...native(name, "float", format.bits === 8 ? Uint8Array : Uint16Array),
    store: (value) => encodeSmallFloat(format, Number(value)),
    load: (stored) => smallFloatValue(format, Number(stored)),
  };
}

export const ELEMENT_TYPES: Readonly<Record<Dtype, ElementType>> = {
  i8: native("i8", "signed", Int8Array),
  u8: native("u8", "unsigned", Uint8Array),
  i16: native("i16", "signed", Int16Array),
  u16: native("u16", "unsigned", Uint16Array),
  i32: native("i32", "signed", Int32Array),
  u32: native("u32", "unsigned", Uint32Array),
  i64: native("i64", "signed", BigInt64Array),
  u64: native("u64", "unsigned", BigUint64Array),
  f32: native("f32", "float", Float32Array),
  f64: native("f64", "float", Float64Array),
  f16: smallFloat("f16", F16),
  bf16: smallFloat("bf16", BF16),
  f8e4m3: smallFloat("f8e4m3", FP8),
  f8e5m2: smallFloat("f8e5m2", BF8),
  f8e4m3fnuz: smallFloat("f8e4m3fnuz", FP8_FNUZ),
  f8e5m2fnuz: smallFloat("f8e5m2fnuz", BF8_FNUZ),
};

/** Bytes, with what is known of their meaning. */
export interface Tensor {
  readonly bytes: Uint8Array;
  readonly type?: ElementType;
  readonly shape?: readonly number[];
}

export const bytesOf = (view: ArrayBufferView): Uint8Array =>
  new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

export const tensorOf = (array: TypedArray): Tensor => ({
  bytes: bytesOf(array),
  type: Object.values(ELEMENT_TYPES).find((type) => array instanceof type.array),
});

/** A view of the bytes, or of a copy if they are not aligned. */
export function typedArrayOf(bytes: Uint8Array, type: ElementType): TypedArray {
  const aligned = bytes.byteOffset % type.size === 0 ? bytes : new Uint8Array(bytes);
  return new type.array(aligned.buffer, aligned.byteOffset, Math.floor(aligned.length / type.size));
}

export const elementsOf = (bytes: Uint8Array, type: ElementType): Elements => typedArrayOf(bytes, type) as Elements;

function parseNumber(text: string): Numeric {
  const [, sign, digits] = /^([-+]?)(.*)$/s.exec(text.trim().toLowerCase()) ?? [];
  const isNegative = sign === "-";
  if (/^(\d{1,400}|0x[\da-f]{1,16})$/.test(digits)) return isNegative ? -BigInt(digits) : BigInt(digits);
  if (/^inf(inity)?$/.test(digits)) return isNegative ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
  if (digits === "nan" || /^(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/.test(digits)) return Number(sign + digits);
  throw badInput(`${quoted(text)} is not a number`);
}

/** A value as a user writes it, checked against its type. An integer may be written signed or unsigned. */
export function checkedValue(written: Numeric | string, type: ElementType): Numeric {
  const value = typeof written === "string" ? parseNumber(written) : written;
  if (type.kind === "float") {
    if (typeof written === "string" && /0x/i.test(written)) {
      throw badInput(`${written} could be a value or its bits; write a decimal, or use u${type.size * 8} for bits`);
    }
    return Number(value);
  }
  if (typeof value === "number" && !Number.isInteger(value)) {
    throw badInput(`${written} is not a whole number, which ${type.name} needs`);
  }
  const range = 2 ** (type.size * 8);
  if (value < -range / 2 || value >= range) throw badInput(`${written} does not fit in ${type.name}`);
  return value;
}

export function encodeValues(values: ArrayLike<Numeric | string>, type: ElementType): Uint8Array {
  const bytes = new Uint8Array(values.length * type.size);
  const elements = elementsOf(bytes, type);
  for (let index = 0; index < values.length; index++) elements[index] = type.store(checkedValue(values[index], type));
  return bytes;
}
