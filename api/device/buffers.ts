import type { Device } from "../../emulator/device/device.js";
import { addressOfExtent, type Extent, wholeOf } from "../../emulator/memory/address-space.js";
import { badInput } from "../../isa/errors.js";
import { type ElementType, type TypedArray, tensorOf } from "../elements/types.js";
import type { LastingBuffer } from "../launch/buffers.js";
import { wholeNumber } from "../run-options.js";
import { quoted } from "../wording.js";

/** Memory of a device: an allocation, or a device global. */
export interface DeviceBuffer {
  /** What findings and launches call it. */
  readonly name: string;
  /** In bytes. */
  readonly size: number;
  /** Where a kernel finds it. */
  readonly address: bigint;
}

export interface CopyOptions {
  /** In bytes. By default both offsets are 0, and all of `from` is copied. */
  readonly toOffset?: number;
  readonly fromOffset?: number;
  readonly bytes?: number;
}

/** One end of a copy. */
export type CopyEnd = DeviceBuffer | ArrayBufferView;

interface Entry extends LastingBuffer {
  readonly handle: DeviceBuffer;
  readonly extent: Extent;
}

const sizeOf = (end: CopyEnd): number => (ArrayBuffer.isView(end) ? end.byteLength : end.size);
const bytesOfView = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

/** The buffers of a device, by name. */
export class DeviceBuffers {
  readonly entries = new Map<string, Entry>();
  private allocations = 0;

  constructor(private readonly device: Device) {}

  /** The device globals that the caller has asked for. */
  get globals(): Extent[] {
    return [...this.entries.values()].map(({ extent }) => extent).filter(({ region }) => region.kind === "image");
  }

  readonly extentOf = (name: string): Extent => (this.entries.get(name) as Entry).extent;

  allocate(contents: number | TypedArray, name = `buffer${this.allocations}`): DeviceBuffer {
    if (this.entries.has(name)) throw badInput(`there is already a buffer called ${quoted(name)}`);
    const tensor = ArrayBuffer.isView(contents) ? tensorOf(contents) : undefined;
    const size =
      tensor?.bytes.length ??
      wholeNumber(`the size of ${name}`, typeof contents === "number" ? contents : Number.NaN, 0);
    const region = this.device.allocate(name, size);
    this.allocations++;
    if (tensor) this.device.memory.write(wholeOf(region), tensor.bytes);
    else this.device.initialize(region, { isUnset: true });
    return this.add(name, wholeOf(region), tensor?.type);
  }

  addGlobal(name: string, extent: Extent): DeviceBuffer {
    const known = this.entries.get(name);
    if (known && known.extent.region !== extent.region)
      throw badInput(`there is already a buffer called ${quoted(name)}`);
    return known?.handle ?? this.add(name, extent, undefined);
  }

  free(buffer: DeviceBuffer): void {
    const { region } = this.entryOf(buffer).extent;
    if (region.kind !== "buffer") throw badInput(`${buffer.name} is a device global, which cannot be freed`);
    this.device.memory.free(region);
    this.entries.delete(buffer.name);
  }

  /** Gives how many of the bytes are unset. */
  copy(to: CopyEnd, from: CopyEnd, options: CopyOptions): number {
    const { memory } = this.device;
    const { toOffset = 0, fromOffset = 0, bytes = Math.max(sizeOf(from) - fromOffset, 0) } = options;
    const [target, source] = [this.partOf(to, toOffset, bytes), this.partOf(from, fromOffset, bytes)];
    const [data, unset] = source instanceof Uint8Array ? [source] : [memory.bytesOf(source), memory.unsetIn(source)];
    if (target instanceof Uint8Array) target.set(data);
    else memory.write(target, data, unset);
    return unset?.reduce((count, bits) => count + Number(bits !== 0), 0) ?? 0;
  }

  entryOf(buffer: DeviceBuffer): Entry {
    const entry = this.entries.get(buffer?.name);
    if (!entry || entry.handle !== buffer)
      throw badInput(`${buffer?.name ?? "that"} is not a buffer of this device, or has been freed`);
    return entry;
  }

  private add(name: string, extent: Extent, type: ElementType | undefined): DeviceBuffer {
    const handle = Object.freeze({ name, size: extent.size, address: BigInt(addressOfExtent(extent)) });
    this.entries.set(name, { handle, extent, size: extent.size, type });
    return handle;
  }

  private partOf(end: CopyEnd, offset: number, bytes: number): Extent | Uint8Array {
    const whole = ArrayBuffer.isView(end) ? bytesOfView(end) : this.entryOf(end).extent;
    if (wholeNumber("an offset", offset, 0) + wholeNumber("the number of bytes", bytes, 0) > sizeOf(end)) {
      const name = ArrayBuffer.isView(end) ? "the array" : end.name;
      throw badInput(`a copy of ${bytes} bytes at offset ${offset} is outside ${name}, which has ${sizeOf(end)} bytes`);
    }
    return whole instanceof Uint8Array
      ? whole.subarray(offset, offset + bytes)
      : { region: whole.region, offset: whole.offset + offset, size: bytes };
  }
}
