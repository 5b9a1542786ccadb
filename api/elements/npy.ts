// NumPy's array file, as `numpy.lib.format` specifies it: a magic string, a version, and a Python dict before the data.
import { badInput } from "../../isa/errors.js";
import { quoted } from "../wording.js";
import { type Dtype, ELEMENT_TYPES, type ElementType, type Tensor } from "./types.js";

const MAGIC = Buffer.from("\x93NUMPY", "latin1");
const LENGTH_OFFSET = MAGIC.length + 2;
/** The size of the header's length field, by version. */
const LENGTH_BYTES: Readonly<Record<string, number | undefined>> = { "1.0": 2, "2.0": 4, "3.0": 4 };
const HEADER_ALIGNMENT = 64;
const MAX_HEADER_BYTES = 65535;
const MAX_DIMENSIONS = 64;

/** NumPy's codes. Booleans are read as bytes, and complex numbers as pairs of floats. */
const DTYPE_OF_CODE: ReadonlyMap<string, Dtype> = new Map([
  ["i1", "i8"],
  ["u1", "u8"],
  ["i2", "i16"],
  ["u2", "u16"],
  ["i4", "i32"],
  ["u4", "u32"],
  ["i8", "i64"],
  ["u8", "u64"],
  ["f2", "f16"],
  ["f4", "f32"],
  ["f8", "f64"],
  ["b1", "u8"],
  ["c8", "f32"],
  ["c16", "f64"],
]);
/** The other names that `numpy.dtype` takes for those codes, where their size is the same on every machine. */
const ALIASES: Readonly<Record<string, readonly string[]>> = {
  i1: ["b", "int8", "byte"],
  u1: ["B", "uint8", "ubyte"],
  i2: ["h", "int16", "short"],
  u2: ["H", "uint16", "ushort"],
  i4: ["i", "int32", "intc"],
  u4: ["I", "uint32", "uintc"],
  i8: ["q", "int64", "longlong"],
  u8: ["Q", "uint64", "ulonglong"],
  f2: ["e", "float16", "half"],
  f4: ["f", "float32", "single"],
  f8: ["d", "float64", "double", "float"],
  b1: ["?", "bool"],
  c8: ["F", "complex64", "csingle"],
  c16: ["D", "complex128", "cdouble", "complex"],
};
/** How ml_dtypes saves bfloat16 and 8-bit floats, which does not say which they are. */
const OPAQUE_CODE = /^(V\d+|f1)$/;
const BFLOAT16_CODE = "V2";

interface Header {
  readonly descr: string;
  readonly isFortranOrder: boolean;
  readonly shape: readonly number[];
  readonly dataOffset: number;
}

function readHeader(file: Buffer): Header {
  if (!MAGIC.equals(file.subarray(0, MAGIC.length))) throw badInput("it does not start as a .npy file does");
  if (file.length < LENGTH_OFFSET + 4) throw badInput("it ends inside its header");
  const version = file.subarray(MAGIC.length, LENGTH_OFFSET).join(".");
  const lengthBytes = LENGTH_BYTES[version];
  if (!lengthBytes) throw badInput(`it has .npy version ${version}; versions 1.0, 2.0 and 3.0 can be read`);
  const start = LENGTH_OFFSET + lengthBytes;
  const dataOffset = start + file.readUIntLE(LENGTH_OFFSET, lengthBytes);
  if (dataOffset > file.length) throw badInput("it ends inside its header");

  const text = file.toString("latin1", start, Math.min(dataOffset, start + MAX_HEADER_BYTES));
  const field = (key: string, value: RegExp): string | undefined =>
    new RegExp(`['"]${key}['"]\\s*:\\s*${value.source}`).exec(text)?.[1];
  if (field("descr", /([[(])/)) throw badInput("it has a structured dtype; save it as array.view(numpy.uint8)");
  const descr = field("descr", /u?['"]([^'"]*)['"]/);
  const order = field("fortran_order", /(True|False)/);
  const shape = field("shape", /\(([\d\s,L]*)\)/);
  if (descr === undefined || order === undefined || shape === undefined) {
    throw badInput("its header lacks a valid descr, fortran_order or shape");
  }
  const extents = (shape.match(/\d+/g) ?? []).map(Number);
  if (extents.length > MAX_DIMENSIONS) throw badInput(`it has more than ${MAX_DIMENSIONS} dimensions`);
  return { descr, isFortranOrder: order === "True", shape: extents, dataOffset };
}

function swapByteOrder(data: Uint8Array, size: number): Uint8Array {
  if (size === 1) return data;
  const copy = Buffer.from(data);
  if (size === 2) return copy.swap16();
  return size === 4 ? copy.swap32() : copy.swap64();
}

function toRowMajor(data: Uint8Array, shape: readonly number[], itemSize: number): Uint8Array {
  const result = new Uint8Array(data.length);
  let written = 0;
  const copyAxis = (axis: number, from: number, stride: number): void => {
    if (axis === shape.length) {
      for (let byte = 0; byte < itemSize; byte++) result[written++] = data[from + byte];
      return;
    }
    for (let index = 0; index < shape[axis]; index++) copyAxis(axis + 1, from + index * stride, stride * shape[axis]);
  };
  if (data.length > 0) copyAxis(0, 0, itemSize);
  return result;
}

/** Gives little-endian elements in row-major order. They are a view of `bytes` if the file has them so. */
export function readNpy(bytes: Uint8Array): Tensor {
  const { descr, isFortranOrder, shape, dataOffset } = readHeader(
    Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
  );
  const name = descr.replace(/^[<>|=]/, "");
  const code = Object.keys(ALIASES).find((key) => ALIASES[key].includes(name)) ?? name;
  const dtype = DTYPE_OF_CODE.get(code);
  if (!dtype && !OPAQUE_CODE.test(code)) throw badInput(`its dtype ${quoted(descr)} is not a number that a GPU has`);
  const type = dtype && ELEMENT_TYPES[dtype];
  const itemSize = Number(code.slice(1));
  const size = shape.reduce((product, extent) => product * extent, itemSize);

  let data = bytes.subarray(dataOffset, dataOffset + size);
  if (data.length !== size) throw badInput(`its shape needs ${size} bytes of data, and it has ${data.length}`);
  const numberSize = type?.size ?? (code === BFLOAT16_CODE ? itemSize : 1);
  if (descr.startsWith(">")) data = swapByteOrder(data, numberSize);
  if (isFortranOrder) data = toRowMajor(data, shape, itemSize);
  return { bytes: data, type, shape: code.startsWith("c") ? [...shape, 2] : shape };
}

/** The bytes that come before the data in a version 1 file. A type that NumPy lacks is opaque, as in ml_dtypes. */
export function npyHeader(type: ElementType, shape: readonly number[]): Uint8Array {
  const code = [...DTYPE_OF_CODE].find(([, dtype]) => dtype === type.name)?.[0] ?? `V${type.size}`;
  const order = type.size === 1 || code.startsWith("V") ? "|" : "<";
  const tuple = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const dict = `{'descr': '${order}${code}', 'fortran_order': False, 'shape': (${tuple}), }`;
  const start = LENGTH_OFFSET + 2;
  const header = Buffer.alloc(Math.ceil((start + dict.length + 1) / HEADER_ALIGNMENT) * HEADER_ALIGNMENT, " ");
  header.set([...MAGIC, 1, 0]);
  header.writeUInt16LE(header.length - start, LENGTH_OFFSET);
  header.write(dict, start);
  header.write("\n", header.length - 1);
  return header;
}
