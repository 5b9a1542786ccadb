// LLVM's first-class types. There is one object for each, so `===` compares them.

export const FLAT = 0;
export const GLOBAL = 1;
export const LDS = 3;
export const CONSTANT = 4;
export const PRIVATE = 5;

export interface Type {
  readonly kind: "integer" | "float" | "pointer";
  /** Of one element. */
  readonly bits: number;
  /** The number of elements, which is 1 unless it is a vector. */
  readonly length: number;
  /** A pointer's address space. */
  readonly space?: number;
  readonly text: string;
}

/** The bits of each element. */
export type Value = readonly bigint[];

const FLOAT_NAMES: Readonly<Record<number, string>> = { 16: "half", 32: "float", 64: "double" };
const known = new Map<string, Type>();

function interned(type: Type): Type {
  const first = known.get(type.text) ?? type;
  known.set(type.text, first);
  return first;
}

const vectorText = (element: string, length: number): string => (length > 1 ? `<${length} x ${element}>` : element);

export const integer = (bits: number, length = 1): Type =>
  interned({ kind: "integer", bits, length, text: vectorText(`i${bits}`, length) });

export const float = (bits: number, length = 1): Type =>
  interned({ kind: "float", bits, length, text: vectorText(FLOAT_NAMES[bits], length) });

export function pointer(space: number): Type {
  const bits = space === LDS || space === PRIVATE ? 32 : 64;
  return interned({
    kind: "pointer",
    bits,
    length: 1,
    space,
    text: space === FLAT ? "ptr" : `ptr addrspace(${space})`,
  });
}

export const I1 = integer(1);
export const I8 = integer(8);
export const I16 = integer(16);
export const I32 = integer(32);
export const I64 = integer(64);

export const withLength = ({ kind, bits }: Type, length: number): Type =>
  kind === "float" ? float(bits, length) : integer(bits, length);
export const elementOf = (type: Type): Type => withLength(type, 1);
export const totalBits = ({ bits, length }: Type): number => bits * length;
export const bytesOf = (type: Type): number => totalBits(type) / 8;

export const isFlag = ({ bits }: Type): boolean => bits === 1;
export const isFloat = ({ kind }: Type): boolean => kind === "float";
export const isVector = ({ length }: Type): boolean => length > 1;

/** A store of any other type leaves bits that LLVM does not define. */
export const isStorable = ({ kind, bits }: Type): boolean => kind !== "pointer" && bits % 8 === 0;

/** How an intrinsic's name spells the type. */
export function mangled({ kind, bits, length, space }: Type): string {
  if (kind === "pointer") return `p${space}`;
  return `${length > 1 ? `v${length}` : ""}${kind === "float" ? "f" : "i"}${bits}`;
}

/** All of a value's bits, with its first element lowest. */
export const joined = (value: Value, { bits }: Type): bigint =>
  value.reduceRight((all, element) => (all << BigInt(bits)) | element, 0n);

export const split = (all: bigint, { bits, length }: Type): Value =>
  Array.from({ length }, (_, index) => BigInt.asUintN(bits, all >> BigInt(index * bits)));
