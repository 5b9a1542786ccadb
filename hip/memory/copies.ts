import type { Extent } from "../../emulator/memory/address-space.js";
import { type Footprint, type Ranges, stretchesOf } from "../../emulator/memory/ranges.js";
import { hex } from "../../isa/code-object/byte-reader.js";
import { badInput } from "../../isa/errors.js";
import { verdict } from "../../isa/rules/kinds.js";
import { type Context, type Origin, originOf } from "../context.js";
import { BadHostAddress } from "../host.js";
import type { Runtime } from "../runtime.js";
import type { Operation, Work } from "../streams/stream.js";
import { type Block, deviceAddressOf, isInside, type Place } from "./blocks.js";
import { type Box, rangesOf, rowsOf, type Shape, spanOf } from "./boxes.js";

/** A row between two places of the host goes in parts, since nothing has bounded its length. */
const HOST_PART_BYTES = 1 << 24;

/** A box whose block has been looked up. With none, it is in pageable memory. */
class End {
  readonly place: Place | undefined;

  constructor(
    runtime: Runtime,
    readonly box: Box,
    private readonly shape: Shape,
  ) {
    const place = runtime.blocks.placeOf(box.address);
    // HIP lets a copy run on from registered memory into the rest.
    const isPartlyPageable = place?.block.kind === "registered" && !isInside(place, spanOf(box, shape));
    this.place = isPartlyPageable && box.address !== deviceAddressOf(place) ? undefined : place;
  }

  get isOnDevice(): boolean {
    return this.place !== undefined && this.place.block.hostAddress === undefined;
  }

  get hostAddress(): number {
    return this.place ? (this.place.block.hostAddress as number) + this.place.offset : this.box.address;
  }

  extentOfRow(row: number): Extent {
    const { block, offset } = this.place as Place;
    return { region: block.region, offset: offset + row, size: this.shape[0] };
  }

  get ranges(): Ranges {
    return rangesOf(this.box, this.shape, this.place?.offset ?? 0);
  }

  /** Reports it if it is freed or too small, and tells whether it is sound. */
  async isSound(runtime: Runtime, verb: string, origin: Origin, context: Context | undefined): Promise<boolean> {
    const { place } = this;
    const bytes = spanOf(this.box, this.shape);
    if (!place || isInside(place, bytes)) return true;
    const { name, size } = place.block.region;
    const what = `${origin.name} ${verb} ${bytes} bytes`;
    const fault = place.block.freedBy
      ? verdict("freed-argument", `${what} of ${name}, which has been freed`)
      : verdict("copy-outside-block", `${what} at offset ${place.offset} of ${name}, which has ${size} bytes`);
    await runtime.reporter.ofHost(fault, origin, context);
    return false;
  }
}

/** What copies and sets share. Their blocks are looked up each time, since a graph may outlive them. */
export abstract class Transfer implements Work {
  /** Set once it has run, if it could not be done. */
  hasFailed = false;

  constructor(
    protected readonly runtime: Runtime,
    readonly origin: Origin,
    readonly shape: Shape,
    readonly to: Box,
    readonly from?: Box,
  ) {}

  /** The destination comes first. */
  get ends(): End[] {
    return [this.to, ...(this.from ? [this.from] : [])].map((box) => new End(this.runtime, box, this.shape));
  }

  async areSound([to, from]: readonly End[], context: Context | undefined): Promise<boolean> {
    const { runtime, origin } = this;
    const isSourceSound = !from || (await from.isSound(runtime, "reads", origin, context));
    return (await to.isSound(runtime, "writes", origin, context)) && isSourceSound;
  }

  async run(operation: Operation): Promise<void> {
    if (this.shape.includes(0)) return;
    const { ledger, reporter } = this.runtime;
    const { ends } = this;
    this.hasFailed = !(await this.areSound(ends, operation.context));
    if (this.hasFailed) return;
    await ledger.judgeAndRecord(operation, footprintsOf(ends));
    try {
      this.move(ends);
    } catch (error) {
      if (!(error instanceof BadHostAddress)) throw error;
      const message = `${this.origin.name} reaches ${hex(error.address)}, which is in no block and not in the host's memory`;
      await reporter.ofHost(verdict("copy-outside-block", message), this.origin, operation.context);
      this.hasFailed = true;
    }
  }

  protected abstract move(ends: readonly End[]): void;
}

function footprintsOf([to, from]: readonly End[]): Map<Block, Footprint> {
  const footprints = new Map<Block, Footprint>();
  if (from?.place) footprints.set(from.place.block, { reads: from.ranges });
  if (to.place) footprints.set(to.place.block, { ...footprints.get(to.place.block), writes: to.ranges });
  return footprints;
}

export class Copy extends Transfer {
  constructor(
    runtime: Runtime,
    origin: Origin,
    shape: Shape,
    to: Box,
    from: Box,
    /** The `hipMemcpyKind` that the program gave. Only graphs care for it. */
    readonly kind: number,
  ) {
    super(runtime, origin, shape, to, from);
  }

  protected move([to, from]: readonly End[]): void {
    const sourceRows = rowsOf(from.box, this.shape);
    for (const row of rowsOf(to.box, this.shape)) this.moveRow(to, row, from, sourceRows.next().value as number);
  }

  private moveRow(to: End, row: number, from: End, sourceRow: number): void {
    const { device, process, memory: host } = this.runtime;
    const { memory } = device;
    const [width] = this.shape;
    if (from.isOnDevice) {
      const source = from.extentOfRow(sourceRow);
      if (to.isOnDevice) memory.write(to.extentOfRow(row), memory.bytesOf(source), memory.unsetIn(source));
      else process.write(to.hostAddress + row, memory.bytesOf(source));
    } else if (to.isOnDevice) {
      memory.overwrite(to.extentOfRow(row), (bytes) => process.read(from.hostAddress + sourceRow, bytes));
    } else {
      for (let done = 0; done < width; done += HOST_PART_BYTES) {
        const part = host.bytes(from.hostAddress + sourceRow + done, Math.min(width - done, HOST_PART_BYTES));
        process.write(to.hostAddress + row + done, part);
      }
    }
  }
}

export class Fill extends Transfer {
  constructor(
    runtime: Runtime,
    origin: Origin,
    shape: Shape,
    to: Box,
    /** The bytes of one element. */
    readonly pattern: Uint8Array,
  ) {
    super(runtime, origin, shape, to);
  }

  protected move([to]: readonly End[]): void {
    const { device, process } = this.runtime;
    const fill = (bytes: Uint8Array): Uint8Array =>
      Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).fill(this.pattern);
    for (const row of rowsOf(to.box, this.shape)) {
      if (to.isOnDevice) device.memory.overwrite(to.extentOfRow(row), fill);
      else process.write(to.hostAddress + row, fill(new Uint8Array(this.shape[0])));
    }
  }
}

export const copyOf = (context: Context, to: Box, from: Box, shape: Shape, kind: number): Copy =>
  new Copy(context.runtime, originOf(context), shape, to, from, kind);

export const fillOf = (context: Context, to: Box, shape: Shape, pattern: Uint8Array): Fill =>
  new Fill(context.runtime, originOf(context), shape, to, pattern);

/** After a launch: gives the host what the device has written to its copy of a block. */
export function writeBack({ device, process }: Runtime, { region, hostAddress }: Block, footprint: Footprint): void {
  if (hostAddress === undefined) return;
  const { writes = [], atomics = [], signals = [] } = footprint;
  // A host that polls must find the data there when it sees the flag.
  try {
    for (const ranges of [writes, atomics, signals]) {
      for (const [start, end] of stretchesOf(ranges))
        process.write(hostAddress + start, device.memory.bytesOf({ region, offset: start, size: end - start }));
    }
  } catch (error) {
    if (!(error instanceof BadHostAddress)) throw error;
    throw badInput(`the device writes to ${region.name}, which the program has unmapped, or mapped only for reading`);
  }
  // The host may write any byte unseen.
  device.memory.shadows.reset(region, false);
}
