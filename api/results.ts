import type { AddressOf, BufferSpec, Outcome } from "../emulator/job.js";
import { type Comparison, compare } from "./elements/compare.js";
import { type Dtype, ELEMENT_TYPES, type TypedArray, typedArrayOf } from "./elements/types.js";
import type { PlannedBuffer } from "./launch/buffers.js";
import { bytesOfBlob } from "./launch/values.js";

export interface Expectation extends Comparison {
  /** The buffer's index in `args`, if it is declared there. */
  readonly arg?: number;
  readonly buffer: string;
  readonly passed: boolean;
}

export interface BufferResult {
  /** "u8" if nothing gave the buffer a type. */
  readonly dtype: Dtype;
  readonly shape: readonly number[];
  /** Floats of under 32 bits are given as their bits. */
  readonly data: TypedArray;
  /** Whether it holds an export of a launch with `pixels`, row by row. */
  readonly isPicture: boolean;
}

/** Carries a launch's buffers into the emulator and out again. */
export class BufferTransfer {
  private addressOf: AddressOf = () => 0;

  constructor(private readonly planned: readonly PlannedBuffer[]) {}

  specs(): BufferSpec[] {
    return this.planned.map(({ name, symbol, contents }) => ({
      name,
      symbol,
      size: contents.size,
      unset: contents.unset,
      initialize: (bytes, addressOf) => {
        this.addressOf = addressOf;
        contents.write(bytes, addressOf);
      },
    }));
  }

  results(outcome: Outcome): Record<string, BufferResult> {
    const entries = this.finalBytes(outcome).map(([{ name, contents, toRows }, bytes]): [string, BufferResult] => {
      const type = contents.type && bytes.length % contents.type.size === 0 ? contents.type : ELEMENT_TYPES.u8;
      const data = typedArrayOf(bytes, type);
      return [
        name,
        { dtype: type.name, shape: (contents.type && contents.shape) ?? [data.length], data, isPicture: !!toRows },
      ];
    });
    return Object.fromEntries(entries);
  }

  /** If only some work-groups ran, only the elements that they changed can be judged. */
  expectations(outcome: Outcome, onlyChanged: boolean): Expectation[] {
    return this.finalBytes(outcome).flatMap(([{ name, arg, contents, reference }, bytes]) => {
      if (!reference) return [];
      const comparison = compare(bytes, reference, onlyChanged ? bytesOfBlob(contents, this.addressOf) : undefined);
      return [{ arg, buffer: name, passed: !comparison.mismatch, ...comparison }];
    });
  }

  private finalBytes(outcome: Outcome): [PlannedBuffer, Uint8Array][] {
    return this.planned.flatMap((buffer) => {
      const bytes = outcome.buffers.get(buffer.name);
      return bytes ? [[buffer, buffer.toRows?.(bytes) ?? bytes]] : [];
    });
  }
}
