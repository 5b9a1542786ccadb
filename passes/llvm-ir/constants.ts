import { badInput, unsupported } from "../../isa/errors.js";
import { Cursor } from "./cursor.js";
import { absoluteAddress, type IrModule } from "./module.js";
import { unescapeBytes, unquoteName } from "./text.js";
import { ADDRESS_SPACE, type IrType, type Member, TypeReader } from "./types.js";

/** A number, plus the address of a symbol if there is one. */
export interface Scalar {
  readonly value: bigint;
  readonly symbol?: string;
}

/** A part of an initializer. The bytes that no piece covers are zero. */
export type Piece = { readonly offset: number } & (
  | { readonly bytes: Uint8Array }
  | (Scalar & { readonly size: number })
);

export interface Initializer {
  readonly type: IrType;
  /** In order. */
  readonly pieces: readonly Piece[];
}

const ZEROS = new Set(["zeroinitializer", "undef", "poison", "null", "false"]);
const CASTS = new Set(["addrspacecast", "bitcast", "inttoptr", "ptrtoint", "ptrtoaddr", "trunc"]);
const CLOSING: Readonly<Record<string, string | undefined>> = { "[": "]", "<": ">", "{": "}", "<{": "}>" };
const MAX_SPLAT = 4096;

function memberOf(type: IrType, index: number): Member {
  if (type.kind === "array" || type.kind === "vector") return { type: type.element, offset: index * type.element.size };
  const member = type.kind === "struct" ? type.members[index] : undefined;
  if (!member) throw badInput(`a constant has more parts than its type`);
  return member;
}

/** LLVM writes a `float` as the `double` of the same value, and a 16-bit float as its bits. */
function floatBits(token: string, size: number): bigint {
  const [, sixteen, hex] = /^0x([HR])?([\da-f]{1,16})$/i.exec(token) ?? [];
  if (sixteen) return BigInt(`0x${hex}`);
  if (size === 2 || (!hex && Number.isNaN(Number(token)))) throw badInput(`${token} is not a number of its type`);
  const double = new DataView(new ArrayBuffer(8));
  if (hex) double.setBigUint64(0, BigInt(`0x${hex}`));
  else double.setFloat64(0, Number(token));
  if (size === 8) return double.getBigUint64(0);
  const value = double.getFloat64(0);
  // Converting a NaN would lose its payload.
  const nan = ((double.getBigUint64(0) >> 63n) << 31n) | (0xffn << 23n) | ((double.getBigUint64(0) >> 29n) & 0x7fffffn);
  return Number.isNaN(value) ? nan : BigInt(new Uint32Array(Float32Array.of(value).buffer)[0]);
}

const isSegmentPointer = (type: IrType): boolean =>
  type.kind === "pointer" && (type.addressSpace === ADDRESS_SPACE.local || type.addressSpace === ADDRESS_SPACE.private);

export class ConstantReader {
  readonly types: TypeReader;

  constructor(private readonly ir: IrModule) {
    this.types = new TypeReader(ir);
  }

  /** Reads a type and a constant of that type. */
  initializer(text: string): Initializer {
    const cursor = new Cursor(text);
    const type = this.types.read(cursor);
    const pieces: Piece[] = [];
    this.readInto(pieces, cursor, { type, offset: 0 });
    return { type, pieces };
  }

  /** What an alias stands for, after its value type. */
  aliasee(text: string): Scalar {
    const cursor = new Cursor(text);
    // An expression needs no type before it.
    return cursor.peek() === "ptr" ? this.typedScalar(cursor).scalar : this.readExpression(cursor.next(), cursor);
  }

  private readInto(pieces: Piece[], cursor: Cursor, { type, offset }: Member): void {
    const token = cursor.peek();
    const closing = CLOSING[token];
    const readMember = (index: number): void => {
      const member = memberOf(type, index);
      if (member.offset + member.type.size > type.size) throw badInput("a constant does not fit its type");
      this.types.read(cursor);
      this.readInto(pieces, cursor, { type: member.type, offset: offset + member.offset });
    };
    if (ZEROS.has(token)) {
      cursor.next();
    } else if (token.startsWith('c"')) {
      pieces.push({ offset, bytes: unescapeBytes(cursor.next().slice(2, -1)).subarray(0, type.size) });
    } else if (closing) {
      cursor.next();
      cursor.list(closing, readMember);
    } else if (type.kind === "vector" && type.count <= MAX_SPLAT && cursor.accept("splat")) {
      const [{ scalar }] = this.parenthesized(cursor, () => this.typedScalar(cursor));
      const { size } = type.element;
      for (let at = 0; at < type.count; at++) pieces.push({ ...scalar, size, offset: offset + at * size });
    } else {
      pieces.push({ ...this.readScalar(cursor, type), size: type.size, offset });
    }
  }

  private parenthesized<T>(cursor: Cursor, item: (index: number) => T): T[] {
    cursor.expect("(");
    const items = cursor.list(")", item);
    if (items.length === 0) throw cursor.expected("an operand");
    return items;
  }

  private typedScalar(cursor: Cursor): { type: IrType; scalar: Scalar } {
    const type = this.types.read(cursor);
    return { type, scalar: this.readScalar(cursor, type) };
  }

  private readScalar(cursor: Cursor, type: IrType): Scalar {
    if (type.kind !== "integer" && type.kind !== "float" && type.kind !== "pointer") throw cursor.expected("a list");
    const token = cursor.next();
    if (ZEROS.has(token)) return { value: 0n };
    if (token === "true") return { value: 1n };
    if (type.kind === "float" && !CASTS.has(token)) return { value: floatBits(token, type.size) };
    return /^-?\d+$/.test(token) ? { value: BigInt(token) } : this.readExpression(token, cursor);
  }

  private readExpression(token: string, cursor: Cursor): Scalar {
    if (token.startsWith("@")) {
      const symbol = unquoteName(token.slice(1));
      const address = absoluteAddress(this.ir, symbol);
      return address === undefined ? { value: 0n, symbol } : { value: BigInt(address) };
    }
    if (token === "getelementptr") return cursor.nested(() => this.readElementPointer(cursor));
    if (CASTS.has(token)) return this.parenthesized(cursor, () => this.readCast(token, cursor))[0];
    throw unsupported(`the constant expression ${token.slice(0, 40)} is not supported`);
  }

  private readCast(cast: string, cursor: Cursor): Scalar {
    const { type, scalar } = this.typedScalar(cursor);
    cursor.expect("to");
    const result = this.types.read(cursor);
    if (cast !== "addrspacecast" || isSegmentPointer(type) === isSegmentPointer(result)) return scalar;
    // The null pointer of LDS and scratch is all ones.
    if (isSegmentPointer(result) && !scalar.symbol && scalar.value === 0n) return { value: -1n };
    throw unsupported("a constant cannot hold the flat address of LDS or scratch");
  }

  private readElementPointer(cursor: Cursor): Scalar {
    while (["inbounds", "nuw", "nusw"].includes(cursor.peek())) cursor.next();
    if (cursor.accept("inrange")) this.parenthesized(cursor, () => cursor.next());
    cursor.expect("(");
    let type = this.types.read(cursor);
    cursor.expect(",");
    const [base, first, ...indices] = cursor.list(")", () => this.typedScalar(cursor).scalar);
    if (!base) throw cursor.expected("a pointer");
    let value = base.value + (first?.value ?? 0n) * BigInt(type.size);
    for (const index of indices) {
      const member = memberOf(type, Number(BigInt.asIntN(64, index.value)));
      type = member.type;
      value += BigInt(member.offset);
    }
    return { ...base, value };
  }
}
