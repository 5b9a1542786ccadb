import type { CodeObject } from "../../isa/code-object/types.js";
import type { InstructionSet } from "../../isa/encoding/instruction-set.js";
import { badInput } from "../../isa/errors.js";
import type { Results } from "../code/launch-parameters.js";
import {
  addressOfExtent,
  addressOfRegion,
  type Extent,
  type Placement,
  type Region,
  wholeOf,
} from "../memory/address-space.js";
import type { AddressOf, Dispatch } from "../state/dispatch.js";
import type { Device } from "./device.js";
import type { Launch } from "./launch.js";
import type { LoadedCode } from "./loaded-code.js";

// A job is all that a launch file says: code, buffers, and launches on them. It describes, and holds no state.

export interface BufferSpec {
  readonly name: string;
  readonly size: number;
  /** Makes the buffer this device global of the code object, rather than new memory. */
  readonly symbol?: string;
  /** Set for a global that the caller only looks at. It stays the program's own variable, which may take unset values. */
  readonly isOwnVariable?: boolean;
  /** Whether its bytes count as never written, for the `uninitialized` rule. */
  readonly unset?: boolean;
  /** The same for single bits. It has the buffer's size. */
  readonly unsetBits?: Uint8Array;
  /** Absent: at the next free address. */
  readonly placement?: Placement;
  /** It then has an address, but no bytes. */
  readonly isFreed?: boolean;
  /** How many of its first bytes the caller will compare, for the same rule. */
  readonly comparedBytes?: number;
  /** Writes the first contents over zeros, or over the global's own. It gives the same bytes every time. */
  initialize?(bytes: Uint8Array, addressOf: AddressOf): void;
}

export interface Job {
  readonly code: CodeObject;
  /** Set if the job goes on from where a program was: the place of its code. Its globals are then no results. */
  readonly loadedAt?: Placement;
  readonly buffers: readonly BufferSpec[];
  /** Run one after another, on the same buffers. */
  readonly dispatches: readonly Dispatch[];
}

/** Where a device global lies, or its first `size` bytes. */
export function globalIn(object: CodeObject, image: Region, symbol: string, size?: number): Extent {
  const global = object.symbols.find(({ name }) => name === symbol);
  if (!global || global.address + (size ?? global.size) > object.imageSize)
    throw badInput(`${object.name} has no device global ${symbol}${size === undefined ? "" : ` of ${size} bytes`}`);
  return { region: image, offset: global.address, size: size ?? global.size };
}

/** A job's code and buffers on a device. */
export class LoadedJob {
  readonly code: LoadedCode;
  readonly buffers = new Map<string, Extent>();
  private readonly results: Results;

  constructor(
    readonly device: Device,
    readonly job: Job,
    instructionSet: InstructionSet,
  ) {
    for (const placement of [job.loadedAt, ...job.buffers.map((buffer) => buffer.placement)])
      if (placement) device.memory.regions.claimIndex(placement.index);
    this.code = device.load(job.code, instructionSet, job.loadedAt?.index);
    for (const buffer of job.buffers) this.buffers.set(buffer.name, this.allocate(buffer));
    for (const { name, symbol, unset, unsetBits, isFreed, initialize } of job.buffers) {
      if (isFreed) continue;
      const extent = this.extentOf(name);
      const write = (bytes: Uint8Array): void => initialize?.(bytes, (other) => addressOfExtent(this.extentOf(other)));
      if (symbol) write(device.memory.bytesOf(extent));
      else device.initialize(extent.region, { isUnset: unset, write });
      if (unsetBits) device.markUnset(extent, unsetBits);
    }
    this.results = {
      globals: job.buffers.flatMap(({ name, symbol, isOwnVariable }) =>
        symbol && !isOwnVariable && !job.loadedAt ? this.extentOf(name) : [],
      ),
      compared: job.buffers.flatMap(({ name, comparedBytes: size }) => (size ? { ...this.extentOf(name), size } : [])),
    };
  }

  readonly extentOf = (name: string): Extent => {
    const extent = this.buffers.get(name);
    if (!extent) throw badInput(`the launch has no buffer named ${name}`);
    return extent;
  };

  prepare(dispatch: Dispatch): Launch {
    return this.device.prepare(this.code, dispatch, this.extentOf, this.results);
  }

  private allocate({ name, symbol, size, placement, isFreed }: BufferSpec): Extent {
    const { memory } = this.device;
    if (symbol) return globalIn(this.job.code, this.code.image, symbol, size);
    const { index, kind } = placement ?? { index: memory.regions.reserveIndex(), kind: "buffer" };
    if (!isFreed) return wholeOf(memory.allocateAt(index, name, kind, size));
    const region = memory.allocateAt(index, name, "freed", 0);
    return { region, offset: addressOfRegion(index, kind, size) - region.address, size: 0 };
  }
}
