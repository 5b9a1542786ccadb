import type { Local } from "../../wasm/code.js";
import { V128 } from "../../wasm/opcodes.js";
import type { WaveCode } from "../../wasm/wave-code.js";

// A span is 1, 2, 4, 8 or 16 bytes, held in a vector. A short one is repeated to fill it, so that any lane can be tested.

const LOADS: Readonly<Record<number, number>> = {
  1: V128.load8Splat,
  2: V128.load16Splat,
  4: V128.load32Splat,
  8: V128.load64Splat,
  16: V128.load,
};
const LANE_STORES: Readonly<Record<number, number>> = {
  1: V128.store8Lane,
  2: V128.store16Lane,
  4: V128.store32Lane,
  8: V128.store64Lane,
};

/** A heap address. */
export interface Place {
  readonly host: Local;
  readonly offset: number;
}

export interface SolidSpan extends Place {
  readonly bytes: number;
}

/** Four words, each at a place of its own. */
export interface ScatteredSpan {
  readonly words: readonly Place[];
}

export type Span = SolidSpan | ScatteredSpan;

export const beyond = ({ host, offset }: Place, distance: number): Place => ({ host, offset: offset + distance });

/** Covers bytes with the fewest spans. */
export function spansOf(start: Place, bytes: number): SolidSpan[] {
  if (bytes === 0) return [];
  const first = Math.min(16, 2 ** Math.floor(Math.log2(bytes)));
  return [{ ...start, bytes: first }, ...spansOf(beyond(start, first), bytes - first)];
}

/** `plane` is the distance from the span to the shadow that is meant. */
export function loadSpan(code: WaveCode, span: Span, plane: number): WaveCode {
  if (!("words" in span)) return code.get(span.host).memory(LOADS[span.bytes], plane + span.offset);
  for (const { host } of span.words.toReversed()) code.get(host);
  for (const [lane, { offset }] of span.words.entries()) {
    if (lane === 0) code.memory(V128.load32Zero, plane + offset);
    else code.memory(V128.load32Lane, plane + offset).lane(lane);
  }
  return code;
}

export function storeSpan(code: WaveCode, span: Span, plane: number, value: Local): void {
  if ("words" in span) {
    for (const [lane, { host, offset }] of span.words.entries())
      code
        .get(host)
        .get(value)
        .memory(V128.store32Lane, plane + offset)
        .lane(lane);
    return;
  }
  code.get(span.host).get(value);
  if (span.bytes === 16) code.memory(V128.store, plane + span.offset);
  else code.memory(LANE_STORES[span.bytes], plane + span.offset).lane(0);
}
