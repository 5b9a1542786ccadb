/** A growing buffer with WebAssembly's number formats. */
export class Bytes {
  private buffer = new Uint8Array(1024);
  private length = 0;

  get written(): Uint8Array<ArrayBuffer> {
    return this.buffer.subarray(0, this.length);
  }

  byte(value: number): this {
    if (this.length === this.buffer.length) this.reserve(1);
    this.buffer[this.length++] = value;
    return this;
  }

  bytes(values: ArrayLike<number>): this {
    this.reserve(values.length);
    this.buffer.set(values, this.length);
    this.length += values.length;
    return this;
  }

  /** A byte and then an unsigned number, as most instructions are. One call matters while this code is still cold. */
  prefixed(byte: number, value: number): this {
    if (value >>> 0 >= 0x80 || this.length + 2 > this.buffer.length) return this.byte(byte).unsigned(value);
    this.buffer[this.length++] = byte;
    this.buffer[this.length++] = value;
    return this;
  }

  unsigned(value: number): this {
    let rest = value >>> 0;
    for (; rest >= 0x80; rest >>>= 7) this.byte(rest | 0x80);
    return this.byte(rest);
  }

  signed(value: number): this {
    let rest = value | 0;
    for (; rest < -0x40 || rest >= 0x40; rest >>= 7) this.byte(rest | 0x80);
    return this.byte(rest & 0x7f);
  }

  /** Bytes after their length, as sections, bodies and names are stored. */
  sized(values: ArrayLike<number>): this {
    return this.unsigned(values.length).bytes(values);
  }

  private reserve(more: number): void {
    if (this.length + more <= this.buffer.length) return;
    const larger = new Uint8Array(2 * (this.length + more));
    larger.set(this.buffer);
    this.buffer = larger;
  }
}
