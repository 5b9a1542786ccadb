import type { Wave } from "../state/wave.js";
import type { FormatTable } from "./printf/format-table.js";
import { recordOf } from "./printf/records.js";
import { MOST_PRINTED_BYTES, type Printout, printLimitReached } from "./printout.js";
import type { Service } from "./service.js";

/** Two words, and then the records. A lane takes room for one by adding to `used`. */
const Layout = { used: 0, capacity: 4, records: 8 } as const;
/** A call that finds no room is dropped in silence. So the buffer claims more than a launch may use. */
const CLAIMED_CAPACITY = 2 ** 31 - 1;
const FIRST_BYTES = 1 << 12;

/** The buffer of OpenCL's printf, and of HIP's with `-mprintf-kind=buffered`. It is read when the launch is over. */
export class PrintfBuffer implements Service {
  private bytes = Buffer.alloc(FIRST_BYTES);
  private written = Buffer.alloc(FIRST_BYTES);

  constructor() {
    this.bytes.writeUInt32LE(CLAIMED_CAPACITY, Layout.capacity);
  }

  bytesAt(_: Wave, offset: number, size: number): Buffer | undefined {
    const end = offset + size;
    return end > this.end ? undefined : this.bytes.subarray(offset, end);
  }

  noteWrite(_: Wave, offset: number, size: number): void {
    this.written.fill(1, offset, offset + size);
    if (this.end <= this.bytes.length) return;
    if (this.end > MOST_PRINTED_BYTES) throw printLimitReached();
    this.bytes = Buffer.concat([this.bytes], 2 * this.end);
    this.written = Buffer.concat([this.written], 2 * this.end);
  }

  /** A launch that was cut short may have taken room for a record and not written it. Nothing after that can be found. */
  printTo(printout: Printout, table: FormatTable): void {
    const end = Math.min(this.end, this.bytes.length);
    for (let start: number = Layout.records; start + 4 <= end && this.written[start]; ) {
      const recorded = { bytes: this.bytes.subarray(start, end), written: this.written.subarray(start, end) };
      const { size, stream, text } = recordOf(recorded, table);
      printout.add(stream, text);
      start += size;
    }
  }

  private get end(): number {
    return Layout.records + this.bytes.readUInt32LE(Layout.used);
  }
}
