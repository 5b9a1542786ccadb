import { viewOf } from "../isa/code-object/byte-reader.js";
import { BadHostAddress, type HostProcess, type HostThread } from "./host.js";

export const PAGE_BYTES = 4096;
const LONGEST_STRING = 1 << 20;

export const longAt = (view: DataView, offset: number): number => Number(view.getBigUint64(offset, true));
/** The low bytes of a 64-bit value. */
export const bytesOfLong = (value: number | bigint, count = 8): Uint8Array =>
  new Uint8Array(BigUint64Array.of(BigInt(value)).buffer, 0, count);

/** C values in the program's memory. A null pointer is a `BadHostAddress` like any other. */
export class HostMemory {
  private readonly strings = new Map<string, number>();

  constructor(private readonly process: HostProcess) {}

  bytes(address: number, count: number): Uint8Array {
    const bytes = new Uint8Array(count);
    this.process.read(address, bytes);
    return bytes;
  }

  view(address: number, count: number): DataView {
    return viewOf(this.bytes(address, count));
  }

  int(address: number): number {
    return this.view(address, 4).getInt32(0, true);
  }

  /** A pointer, a handle or a size. */
  long(address: number): number {
    return longAt(this.view(address, 8), 0);
  }

  longs(address: number, count: number): number[] {
    const view = this.view(address, 8 * count);
    return Array.from({ length: count }, (_, index) => longAt(view, 8 * index));
  }

  /** A page at a time, since the next may not be there. */
  string(address: number): string {
    const parts: Uint8Array[] = [];
    for (let at = address; at < address + LONGEST_STRING; at += parts[parts.length - 1].length) {
      const part = this.bytes(at, PAGE_BYTES - (at % PAGE_BYTES));
      const end = part.indexOf(0);
      if (end >= 0) return Buffer.concat([...parts, part.subarray(0, end)]).toString();
      parts.push(part);
    }
    throw new BadHostAddress(address);
  }

  setBytes(address: number, bytes: Uint8Array): void {
    this.process.write(address, bytes);
  }

  setInt(address: number, value: number): void {
    this.setBytes(address, new Uint8Array(Int32Array.of(value).buffer));
  }

  setFloat(address: number, value: number): void {
    this.setBytes(address, new Uint8Array(Float32Array.of(value).buffer));
  }

  setLong(address: number, value: number | bigint): void {
    this.setBytes(address, bytesOfLong(value));
  }

  /** A C string that lasts as long as the process. */
  async constant(thread: HostThread, text: string): Promise<number> {
    const address = this.strings.get(text) ?? (await this.allocate(thread, Buffer.from(`${text}\0`)));
    this.strings.set(text, address);
    return address;
  }

  /** Gives `use` a copy of some bytes in the program's heap. */
  async lend<Result>(
    thread: HostThread,
    bytes: Uint8Array,
    use: (address: number) => Promise<Result>,
  ): Promise<Result> {
    const address = await this.allocate(thread, bytes);
    const result = await use(address);
    await thread.call("free", address);
    return result;
  }

  private async allocate(thread: HostThread, bytes: Uint8Array): Promise<number> {
    const address = Number(await thread.call("malloc", bytes.length));
    this.setBytes(address, bytes);
    return address;
  }
}
