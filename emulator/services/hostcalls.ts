import { badInput, unsupported } from "../../isa/errors.js";
import { listLanes } from "../state/lanes.js";
import { PerWave } from "../state/per-wave.js";
import type { Wave } from "../state/wave.js";
import type { DeviceHeap } from "./device-heap.js";
import { SLOT_BYTES } from "./printf/arguments.js";
import type { Messages } from "./printf/messages.js";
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

const ServiceNumber = { printf: 2, memory: 3 } as const;
const OTHER_SERVICES: Readonly<Record<number, string>> = {
  1: "a call of a host function",
  4: "a report of AddressSanitizer",
};

export class Hostcalls implements Service {
  private readonly buffers = new PerWave(() => this.newBuffer());

  constructor(
    private readonly address: number,
    private readonly messages: Messages,
    private readonly heap: DeviceHeap,
  ) {}

  bytesAt(wave: Wave, offset: number, size: number): Buffer | undefined {
    return offset + size > BUFFER_BYTES ? undefined : this.buffers.of(wave).subarray(offset, offset + size);
  }

  noteWrite(wave: Wave, offset: number): void {
    const buffer = this.buffers.of(wave);
    if (offset !== DOORBELL_VALUE || buffer.readBigUInt64LE(Stack.ready) === 0n) return;
    const lanes = { low: buffer.readInt32LE(Header.lanes), high: buffer.readInt32LE(Header.lanes + 4) };
    for (const lane of listLanes(lanes)) {
      const start = Place.payloads + lane * PAYLOAD_BYTES;
      this.answer(wave, buffer.readUInt32LE(Header.service), buffer.subarray(start, start + PAYLOAD_BYTES));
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

  private answer(wave: Wave, service: number, payload: Buffer): void {
    if (service === ServiceNumber.printf) this.messages.takePart(wave, payload);
    else if (service === ServiceNumber.memory) this.allocateOrFree(payload);
    else
      throw unsupported(
        `it makes a hostcall for ${OTHER_SERVICES[service] ?? `service ${service}`}, which is not implemented`,
      );
  }

  /** The payload has an address to free, or else zero and a size. */
  private allocateOrFree(payload: Buffer): void {
    const [address, size] = [0, SLOT_BYTES].map((offset) => Number(payload.readBigUInt64LE(offset)));
    if (address === 0) payload.writeBigUInt64LE(BigInt(this.heap.allocate(size)));
    else if (!this.heap.free(address))
      throw badInput(`it frees 0x${address.toString(16)}, where no block of malloc starts`);
  }
}
