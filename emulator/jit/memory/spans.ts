import type { Local } from "../../wasm/code.js";
import { V128 } from "../../wasm/opcodes.js";
import type { WaveCode } from "../wave-code.js";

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

export interface Span {
  readonly host: Local;
  readonly offset: number;
  readonly bytes: number;
}

/** Covers bytes with the fewest spans. */
export function spansOf(host: Local, offset: number, bytes: number): Span[] {
  if (bytes === 0) return [];
  const first = Math.min(16, 2 ** Math.floor(Math.log2(bytes)));
  return [{ host, offset, bytes: first }, ...spansOf(host, offset + first, bytes - first)];
}

/** `plane` is the distance from the span to the shadow that is meant. */
export function loadSpan(code: WaveCode, { host, offset, bytes }: Span, plane: number): WaveCode {
  return code.get(host).memory(LOADS[bytes], plane + offset);
}

export function storeSpan(code: WaveCode, { host, offset, bytes }: Span, plane: number, pushValue: () => void): void {
  code.get(host);
  pushValue();
  if (bytes === 16) code.memory(V128.store, plane + offset);
  else code.memory(LANE_STORES[bytes], plane + offset).lane(0);
}
