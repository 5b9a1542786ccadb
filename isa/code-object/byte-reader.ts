import { badInput, type WavesanError } from "../errors.js";

const UTF8 = new TextDecoder();
const LEB_PAYLOAD = 0x7f;
const LEB_MORE = 0x80;
const LEB_SIGN = 0x40;
const LEB_MOST_BYTES = 16;
/** Names may share bytes, so a small table could otherwise spell out gigabytes. */
const MOST_SHARED_NAME_BYTES = 2 ** 26;

export const hex = (value: number): string => `0x${value.toString(16)}`;
export const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
export const alignUp = (value: number, alignment: number): number =>
  alignment > 1 ? Math.ceil(value / alignment) * alignment : value;

export function hasMagic(bytes: Uint8Array, magic: string, offset = 0): boolean {
  for (let index = 0; index < magic.length; index++) {
    if (bytes[offset + index] !== magic.charCodeAt(index)) return false;
  }
  return true;
}

/**
 * Reads little-endian data, and turns a read past the end into an error that says what was cut short.
 * 64-bit values come back as numbers: one too large to be exact is also too large to pass as an offset or a size.
 */
export class ByteReader {
  private readonly view: DataView;
  private nameBytes = 0;

  /** `what` names the file and the part of it, as in "a.out: the symbol table". */
  constructor(
    readonly bytes: Uint8Array,
    readonly what: string,
    public offset = 0,
  ) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }

  get atEnd(): boolean {
    return this.offset >= this.bytes.length;
  }

  corrupt(cause: string): WavesanError {
    return badInput(`${this.what} is corrupt: ${cause}`);
  }

  /** Moves past `size` bytes, and returns where they start. */
  skip(size: number): number {
    const start = this.offset;
    if (!(start >= 0 && size >= 0 && start + size <= this.bytes.length)) {
      throw badInput(
        `${this.what} is truncated or corrupt: it needs ${size} bytes at offset ${start}, ` +
          `but the data ends at ${this.bytes.length}`,
      );
    }
    this.offset += size;
    return start;
  }

  take(size: number): Uint8Array {
    return this.bytes.subarray(this.skip(size), this.offset);
  }

  u8(): number {
    return this.bytes[this.skip(1)];
  }

  i8(): number {
    return this.view.getInt8(this.skip(1));
  }

  u16(): number {
    return this.view.getUint16(this.skip(2), true);
  }

  u32(): number {
    return this.view.getUint32(this.skip(4), true);
  }

  u64(): number {
    return this.u32() + this.u32() * 2 ** 32;
  }

  i64(): number {
    return this.u32() + (this.u32() | 0) * 2 ** 32;
  }

  unsigned(size: number): number {
    const { bytes } = this;
    const start = this.skip(size);
    let value = 0;
    for (let at = start + size - 1; at >= start; at--) value = value * 256 + bytes[at];
    return value;
  }

  signed(size: number): number {
    const bytes = this.take(size);
    const isNegative = bytes[size - 1] >= 128;
    return bytes.reduceRight((value, byte) => value * 256 + byte, isNegative ? -1 : 0);
  }

  uleb(): number {
    let value = 0;
    for (let index = 0, scale = 1; index < LEB_MOST_BYTES; index++, scale *= LEB_MORE) {
      const byte = this.u8();
      value += (byte & LEB_PAYLOAD) * scale;
      if (byte < LEB_MORE) return value;
    }
    throw this.corrupt(`the number before offset ${this.offset} does not end`);
  }

  sleb(): number {
    const start = this.offset;
    const value = this.uleb();
    if (!(this.bytes[this.offset - 1] & LEB_SIGN)) return value;
    // From the top down, so that padding with sign bits costs no precision.
    let sum = -1;
    for (let at = this.offset - 1; at >= start; at--) sum = sum * LEB_MORE + (this.bytes[at] & LEB_PAYLOAD);
    return sum;
  }

  text(size: number): string {
    return UTF8.decode(this.take(size));
  }

  /** A string that ends with a zero byte. */
  cString(): string {
    const end = this.bytes.indexOf(0, this.offset);
    if (end < 0) throw this.corrupt(`the string at offset ${this.offset} does not end`);
    const text = this.text(end - this.offset);
    this.offset++;
    return text;
  }

  /** A name in a string table. Offset 0 means no name, even in an empty table. */
  stringAt(offset: number): string {
    if (offset === 0) return "";
    this.offset = offset;
    const name = this.cString();
    this.nameBytes += name.length;
    if (this.nameBytes > this.bytes.length + MOST_SHARED_NAME_BYTES) throw this.corrupt("too many names overlap");
    return name;
  }
}
