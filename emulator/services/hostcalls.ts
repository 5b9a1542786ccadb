import { badInput, unsupported } from "../../isa/errors.js";
import { listLanes } from "../state/lanes.js";
import { PerWave } from "../state/per-wave.js";
import type { Wave } from "../state/wave.js";
import { SLOT_BYTES, SlotArguments } from "./printf/arguments.js";
import { formatted } from "./printf/format.js";
import { type Printout, streamOf } from "./printout.js";
import type { Service } from "./service.js";

// ROCm's device library calls the host so: a wave takes a packet from a stack of free ones, fills in a payload for each
// lane, pushes it on a stack of ready ones, adds to the doorbell's value, and spins until the packet's control word clears.
//
// Here each wave sees a buffer of its own with one packet, which is answered as the doorbell rings. So no wave ever waits.

const PAYLOAD_BYTES = 8 * SLOT_BYTES;
/** The fields of the buffer, and where the things are that its pointers lead to. The index mask at 40 stays zero. */
const Pointer = { header: 0, payloads: 8, doorbell: 16 } as const;
const Place = { header: 64, doorbell: 128, payloads: 256 } as const;
const Stack = { free: 24, ready: 32 } as const;
const Header = { lanes: Place.header + 8, service: Place.header + 16, control: Place.header + 20 } as const;
const DOORBELL_VALUE = Place.doorbell + 8;
const BUFFER_BYTES = Place.payloads + 64 * PAYLOAD_BYTES;

const PRINTF = 2;
const OTHER_SERVICES: Readonly<Record<number, string>> = {
  1: "a call of a host function",
  3: "malloc or free on the device",
  4: "a report of AddressSanitizer",
};

/** A message takes several packets. The first slot of each payload describes its part, and holds the message's number. */
const Part = { begins: 1, ends: 2, slotsShift: 5, numberOffset: 1, numberBytes: 6 } as const;

export class Hostcalls implements Service {
  private readonly buffers = new PerWave(() => this.newBuffer());
  private readonly openMessages = new Map<number, Buffer[]>();
  private messagesBegun = 0;
  private readonly complaints = new WeakMap<Wave, string>();

  constructor(
    private readonly address: number,
    private readonly printout: Printout,
  ) {}

  /** The first line that the wave's latest call wrote to standard error. */
  complaintOf(wave: Wave): string | undefined {
    return this.complaints.get(wave);
  }

  bytesAt(wave: Wave, offset: number, size: number): Buffer | undefined {
    return offset + size > BUFFER_BYTES ? undefined : this.buffers.of(wave).subarray(offset, offset + size);
  }

  noteWrite(wave: Wave, offset: number): void {
    const buffer = this.buffers.of(wave);
    if (offset !== DOORBELL_VALUE || buffer.readBigUInt64LE(Stack.ready) === 0n) return;
    const service = buffer.readUInt32LE(Header.service);
    if (service !== PRINTF)
      throw unsupported(
        `it makes a hostcall for ${OTHER_SERVICES[service] ?? `service ${service}`}, which is not implemented`,
      );
    this.complaints.delete(wave);
    for (const lane of listLanes({
      low: buffer.readInt32LE(Header.lanes),
      high: buffer.readInt32LE(Header.lanes + 4),
    })) {
      const start = Place.payloads + lane * PAYLOAD_BYTES;
      this.takePart(wave, buffer.subarray(start, start + PAYLOAD_BYTES));
    }
    buffer.writeBigUInt64LE(0n, Stack.ready);
    buffer.writeUInt32LE(0, Header.control);
  }

  private newBuffer(): Buffer {
    const buffer = Buffer.alloc(BUFFER_BYTES);
    for (const name of ["header", "payloads", "doorbell"] as const)
      buffer.writeBigUInt64LE(BigInt(this.address + Place[name]), Pointer[name]);
    // Zero would be the empty stack. All of it is a tag, as the index mask is zero.
    buffer.writeBigUInt64LE(1n, Stack.free);
    return buffer;
  }

  /** Leaves the answer in the payload's first slot: the descriptor for the next part, or what printf returns. */
  private takePart(wave: Wave, payload: Buffer): void {
    const [flags] = payload;
    if (flags & Part.begins) {
      this.openMessages.set(++this.messagesBegun, []);
      payload.writeUIntLE(this.messagesBegun, Part.numberOffset, Part.numberBytes);
      payload[0] &= ~Part.begins;
    }
    const number = payload.readUIntLE(Part.numberOffset, Part.numberBytes);
    const parts = this.openMessages.get(number);
    if (!parts) throw badInput("its hostcall goes on with a printf that has not begun");
    parts.push(Buffer.from(payload.subarray(SLOT_BYTES, SLOT_BYTES * (1 + (flags >> Part.slotsShift)))));
    if (!(flags & Part.ends)) return;
    this.openMessages.delete(number);
    payload.writeBigUInt64LE(BigInt(this.print(wave, Buffer.concat(parts))));
  }

  /** A message is a slot that picks the stream, the format, and its arguments. */
  private print(wave: Wave, message: Buffer): number {
    const args = new SlotArguments(message.subarray(SLOT_BYTES));
    const text = formatted(args.text() ?? "", args);
    const stream = streamOf(message[0]);
    this.printout.add(stream, text);
    if (stream === "stderr" && !this.complaints.has(wave))
      this.complaints.set(wave, Buffer.from(text.split("\n", 1)[0], "latin1").toString());
    return text.length;
  }
}
