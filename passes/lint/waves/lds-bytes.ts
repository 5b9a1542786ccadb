// The bytes of LDS that an instruction touches in the first wave of a group, where its addresses are known.

import { EXEC } from "../../../isa/registers.js";
import { maskBit, OPS } from "../../../isa/semantics/expr.js";
import { SHARED_APERTURE } from "../../../isa/semantics/operation.js";
import { likelyMeaningOf } from "../../dataflow/actors.js";
import type { FlowGraph, Node } from "../../dataflow/graph.js";
import type { KnownValues } from "../../dataflow/known-values.js";
import { remembered } from "../../remembered.js";
import { canReach } from "./paths.js";
import { wavesOf } from "./waves.js";

interface Span {
  readonly start: number;
  readonly end: number;
}

/** `hull` covers all the `spans`. */
interface Bytes {
  readonly hull: Span;
  readonly spans: readonly Span[];
}

const IS_ACTIVE = maskBit(EXEC);
const meet = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;

function bytesOf(wave: KnownValues, node: Node): Bytes | undefined {
  if (!canReach(wave, node)) return undefined;
  const spans: Span[] = [];
  for (const { place, bytes } of likelyMeaningOf(node.facts).operation?.accesses ?? []) {
    if (place.space !== "lds" && place.space !== "flat") continue;
    const offset = place.space === "lds" ? place.offset : place.address.low;
    const touchesLds =
      place.space === "lds" ? IS_ACTIVE : OPS.and(IS_ACTIVE, OPS.eq(place.address.high, SHARED_APERTURE));
    for (let lane = 0; lane < wave.graph.mode.waveSize; lane++) {
      const isActive = wave.evaluate(node, touchesLds, lane);
      if (isActive === 0) continue;
      const start = isActive && wave.evaluate(node, offset, lane);
      if (start === undefined) return undefined;
      spans.push({ start, end: start + bytes });
    }
  }
  const hull = { start: Math.min(...spans.map(({ start }) => start)), end: Math.max(...spans.map(({ end }) => end)) };
  return { hull, spans };
}

const bytesIn = remembered((graph: FlowGraph) => remembered((node: Node) => bytesOf(wavesOf(graph)[0], node)));

/** Undefined if it is not known. */
export function touchesBytesOf(graph: FlowGraph, load: Node, access: Node): boolean | undefined {
  const filled = bytesIn(graph)(load);
  const touched = filled && bytesIn(graph)(access);
  if (!filled || !touched) return undefined;
  return meet(filled.hull, touched.hull) && filled.spans.some((a) => touched.spans.some((b) => meet(a, b)));
}
