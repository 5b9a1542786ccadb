import type { Local } from "../wasm/code.js";
import { I32, V128 } from "../wasm/opcodes.js";
import type { WaveCode } from "./wave-code.js";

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

/** The distance from a span to the shadow that is meant. In global memory it is known only at run time. */
export type Plane = number | { readonly distance: Local };

/** Pushes a heap address in a plane, and gives what must still be added to it. */
export function pushInPlane(code: WaveCode, host: Local, plane: Plane): number {
  code.get(host);
  if (typeof plane === "number") return plane;
  code.get(plane.distance).op(I32.add);
  return 0;
}

export function loadSpan(code: WaveCode, span: Span, plane: Plane): WaveCode {
  if (!("words" in span)) return code.memory(LOADS[span.bytes], pushInPlane(code, span.host, plane) + span.offset);
  const [rest] = span.words.toReversed().map(({ host }) => pushInPlane(code, host, plane));
  for (const [lane, { offset }] of span.words.entries()) {
    if (lane === 0) code.memory(V128.load32Zero, rest + offset);
    else code.memory(V128.load32Lane, rest + offset).lane(lane);
  }
  return code;
}

export function storeSpan(code: WaveCode, span: Span, plane: Plane, value: Local): void {
  const store = ({ host, offset }: Place, opcode: number): WaveCode => {
    const rest = pushInPlane(code, host, plane);
    return code.get(value).memory(opcode, rest + offset);
  };
  if ("words" in span) for (const [lane, word] of span.words.entries()) store(word, V128.store32Lane).lane(lane);
  else if (span.bytes === 16) store(span, V128.store);
  else store(span, LANE_STORES[span.bytes]).lane(0);
}
