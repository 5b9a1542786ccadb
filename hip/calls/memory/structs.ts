import type { Triple } from "../../../emulator/state/dispatch.js";
import { alignUp } from "../../../isa/code-object/byte-reader.js";
import { type HostMemory, longAt } from "../../host-memory.js";
import type { Layout } from "../../memory/boxes.js";

/** `hipExtent` and `hipPos`. */
export const EXTENT_BYTES = 24;
export const extentAt = (view: DataView, offset: number): Triple => [
  longAt(view, offset),
  longAt(view, offset + 8),
  longAt(view, offset + 16),
];

/** `hipPitchedPtr`. */
export const PitchedPointer = { address: 0, pitch: 8, width: 16, height: 24, bytes: 32 } as const;
export const pitchedPointerAt = (view: DataView, offset: number): Layout & { readonly width: number } => ({
  address: longAt(view, offset + PitchedPointer.address),
  pitch: longAt(view, offset + PitchedPointer.pitch),
  width: longAt(view, offset + PitchedPointer.width),
  height: longAt(view, offset + PitchedPointer.height),
});

/** Takes the fields of a struct in turn, each at its natural alignment. */
export class Fields {
  constructor(
    private readonly memory: HostMemory,
    private address: number,
  ) {}

  readonly unsigned = (): number => this.take(4).getUint32(0, true);
  /** A pointer or a size. */
  readonly long = (): number => longAt(this.take(8), 0);

  private take(bytes: number): DataView {
    const start = alignUp(this.address, bytes);
    this.address = start + bytes;
    return this.memory.view(start, bytes);
  }
}
