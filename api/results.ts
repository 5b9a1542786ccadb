import type { FinalBuffer, FinalUnset } from "../emulator/device/final-state.js";
import type { BufferSpec } from "../emulator/device/job.js";
import type { Outcome } from "../emulator/device/run-job.js";
import type { Location } from "../isa/finding.js";
import { type Comparison, compare, type Reference } from "./elements/compare.js";
import { type Dtype, ELEMENT_TYPES, type TypedArray, typedArrayOf } from "./elements/types.js";
import type { PlannedBuffer } from "./launch/buffers.js";
import { type Knowledge, knowledgeAfter } from "./partial-run.js";
import type { PlannedOutput } from "./run-options.js";

interface OfBuffer {
  /** The buffer's index in `args`, if it is declared there. */
  readonly arg?: number;
  readonly buffer: string;
}

export interface Expectation extends OfBuffer, Comparison {
  readonly passed: boolean;
}

/** Expected elements whose values depend on work-groups that did not run. */
export interface NotCompared extends OfBuffer {
  readonly elements: number;
  readonly expected: number;
}

/** A buffer that ends with bytes to which nothing gave a value. */
export interface UnsetBytes extends OfBuffer {
  readonly bytes: number;
  readonly firstOffset: number;
  /** Stores that copied such bytes there. Any others were unset from the start. */
  readonly stores: readonly Location[];
}

export interface BufferResult {
  /** "u8" if nothing gave the buffer a type. */
  readonly dtype: Dtype;
  readonly shape: readonly number[];
  /** Floats of under 32 bits are given as their bits. */
  readonly data: TypedArray;
  /** Whether it holds colours, row by row: an export of a launch with `pixels`, or an image. */
  readonly isPicture: boolean;
}

export interface Judgement {
  /** Those of which something was compared. */
  readonly expectations: readonly Expectation[];
  readonly notCompared?: readonly NotCompared[];
  readonly unset?: readonly UnsetBytes[];
}

export const hasFailed = ({ passed }: Expectation): boolean => !passed;

const unlessEmpty = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);

/** A flag for each byte of a buffer, in the order of its results. */
function flagsOf({ contents, toRows }: PlannedBuffer, test: (at: number) => boolean): Uint8Array {
  const flags = new Uint8Array(contents.size);
  for (let at = 0; at < flags.length; at++) if (test(at)) flags[at] = 1;
  return toRows?.(flags) ?? flags;
}

function comparisonOf(
  buffer: PlannedBuffer,
  { bytes, unset, isDecided }: FinalBuffer,
  reference: Reference,
  knowledge: Knowledge,
): Comparison {
  if (knowledge === "nothing") return { compared: 0 };
  return compare(bytes, reference, {
    known: knowledge === "stored" ? flagsOf(buffer, isDecided) : undefined,
    // A store of unset bytes is a finding of its own.
    unwritten: unset && (buffer.contents.unset || buffer.unsetBits) ? flagsOf(buffer, unset.isUnwritten) : undefined,
  });
}

function unsetBytesOf({ arg, name }: PlannedBuffer, { bytes, firstOffset, stores }: FinalUnset): UnsetBytes {
  return { arg, buffer: name, bytes, firstOffset, stores };
}

/** The results that a buffer gives: one, or one for each mip level of an image. */
export function outputsOf({ name, toRows, image }: PlannedBuffer): PlannedOutput[] {
  const isPicture = image?.isPicture ?? toRows !== undefined;
  return Array.from({ length: image?.levels ?? 1 }, (_, level) => ({
    name: level === 0 ? name : `${name}.level${level}`,
    isPicture,
  }));
}

function resultsOf(buffer: PlannedBuffer, bytes: Uint8Array): [string, BufferResult][] {
  const { contents, image } = buffer;
  const type = contents.type && bytes.length % contents.type.size === 0 ? contents.type : ELEMENT_TYPES.u8;
  const all = typedArrayOf(bytes, type);
  const shapes = image?.shapes ?? [(contents.type && contents.shape) ?? [all.length]];
  let start = 0;
  return outputsOf(buffer).map(({ name, isPicture }, level) => {
    const shape = shapes[level];
    const data = image ? all.slice(start, start + shape.reduce((count, extent) => count * extent)) : all;
    start += data.length;
    return [name, { dtype: type.name, shape, data, isPicture }];
  });
}

/** Carries a launch's buffers into the emulator and out again. */
export class BufferTransfer {
  private readonly holdersOfPointers = new Set<string>();

  constructor(readonly planned: readonly PlannedBuffer[]) {}

  specs(): BufferSpec[] {
    return this.planned.map(({ name, symbol, contents, reference, unsetBits, placement, isFreed }) => ({
      name,
      symbol,
      size: contents.size,
      unset: contents.unset,
      unsetBits,
      placement,
      isFreed,
      comparedBytes: reference?.bytes.length,
      initialize: (bytes, addressOf) =>
        contents.write(bytes, (pointee) => {
          this.holdersOfPointers.add(name);
          return addressOf(pointee);
        }),
    }));
  }

  results(outcome: Outcome): Record<string, BufferResult> {
    return Object.fromEntries(this.finals(outcome).flatMap(([buffer, { bytes }]) => resultsOf(buffer, bytes)));
  }

  /** For a run that has finished. */
  judge(outcome: Outcome): Judgement {
    const knowledge = knowledgeAfter(outcome.dispatches, this.planned, this.holdersOfPointers);
    const expectations: Expectation[] = [];
    const notCompared: NotCompared[] = [];
    const unset: UnsetBytes[] = [];
    for (const [buffer, final] of this.finals(outcome)) {
      const { name, arg, reference } = buffer;
      if (final.unset) unset.push(unsetBytesOf(buffer, final.unset));
      if (!reference) continue;
      const comparison = comparisonOf(buffer, final, reference, knowledge.get(name) ?? "whole");
      const expected = reference.bytes.length / reference.type.size;
      const elements = expected - comparison.compared;
      if (elements > 0) notCompared.push({ arg, buffer: name, elements, expected });
      if (elements === 0 || elements < expected)
        expectations.push({ arg, buffer: name, passed: !comparison.mismatch, ...comparison });
    }
    return { expectations, notCompared: unlessEmpty(notCompared), unset: unlessEmpty(unset) };
  }

  /** With the bytes of a picture in rows. */
  private finals(outcome: Outcome): [PlannedBuffer, FinalBuffer][] {
    return this.planned.flatMap((buffer) => {
      const final = outcome.buffers.get(buffer.name);
      return final ? [[buffer, { ...final, bytes: buffer.toRows?.(final.bytes) ?? final.bytes }]] : [];
    });
  }
}
