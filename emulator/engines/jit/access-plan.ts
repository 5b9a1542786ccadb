import { constant, type Expr, OPS, vector } from "../../../isa/semantics/expr.js";
import { LOADED_VECTOR, type Place, type Write } from "../../../isa/semantics/operation.js";
import { PRIMITIVES } from "../../../isa/semantics/primitives.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { STAGING } from "../../state/layout.js";

// Most accesses need no staging: their address is a VGPR plus a constant, and their data are neighbouring VGPRs.

export interface AccessPlan {
  /** The staging that is still needed. */
  readonly writes: readonly Write[];
  /** Absent if the whole address is the displacement. */
  readonly addressRow: number | undefined;
  /** Uniform. */
  readonly displacement: Expr;
  /** The first row that is stored, or loaded into. */
  readonly dataRow: number;
}

/** The first register, if the values are neighbouring VGPRs as they are. */
function plainRows(values: readonly Expr[]): number | undefined {
  const [first] = values;
  if (first?.kind !== "vector") return undefined;
  return values.every((value, index) => value.kind === "vector" && value.register === first.register + index)
    ? first.register
    : undefined;
}

/** An offset as a part that differs between lanes, if any, plus a uniform part. */
function splitOffset(offset: Expr): [perLane: Expr | undefined, uniform: Expr] {
  if (offset.uniform) return [undefined, offset];
  if (offset.kind !== "apply" || offset.primitive !== PRIMITIVES.add || !offset.args.some((arg) => arg.uniform))
    return [offset, constant(0)];
  const [[first, firstUniform], [second, secondUniform]] = offset.args.map(splitOffset);
  return [first ?? second, OPS.add(firstUniform, secondUniform)];
}

function addressOf(place: Place): { rows: Expr[]; displacement: Expr } {
  if (place.space !== "lds" && place.space !== "scratch")
    return { rows: [place.address.low, place.address.high], displacement: constant(0) };
  const [perLane, displacement] = splitOffset(place.offset);
  return { rows: perLane ? [perLane] : [], displacement };
}

export interface LdsAddress {
  readonly row: number;
  readonly displacement: number;
}

/** The address of an LDS load of whole dwords, if it is a VGPR plus a constant number of dwords. */
export function plainLdsAddress({ kind, bytes, source: { place, when } }: AccessStep): LdsAddress | undefined {
  if (kind !== "load" || place.space !== "lds" || bytes < 4 || when) return undefined;
  const [row, displacement] = splitOffset(place.offset);
  if (row?.kind !== "vector" || row.register >= LOADED_VECTOR || displacement.kind !== "constant") return undefined;
  const { value } = displacement;
  return value >= 0 && value % 4 === 0 ? { row: row.register, displacement: value } : undefined;
}

/**
 * The rows that each load of a site can fill directly, if its result does nothing but copy what was loaded. Not if the
 * site reads one of them, since the interpreter may have to repeat the site.
 */
export function directDestinations({ steps, reads }: Site): Map<AccessStep, number> | undefined {
  const { writes } = steps.result;
  const destinations = new Map<AccessStep, number>();
  let copied = 0;
  for (const step of steps.accesses) {
    const { kind, file, into = 0, bytes, source } = step;
    const copies = writes.slice(copied, copied + Math.ceil(bytes / 4));
    copied += Math.ceil(bytes / 4);
    const isPlainCopy = (write: Write, index: number): boolean =>
      write.kind === "vector" &&
      write.register === copies[0].register + index &&
      write.bits === undefined &&
      !write.when &&
      !write.ignoresExec;
    if (kind !== "load" || file !== "vector" || source.when || !copies.every(isPlainCopy)) return undefined;
    if (plainRows(copies.map(({ value }) => value)) !== into) return undefined;
    destinations.set(step, copies[0].register);
  }
  const isRead = ({ register }: Write): boolean =>
    reads.some((use) => use.file === "vector" && use.register === register);
  return copied === writes.length && !writes.some(isRead) ? destinations : undefined;
}

export function planAccess(step: AccessStep, destination: number | undefined): AccessPlan {
  const { address, data } = STAGING.vector;
  const { place, data: stored = [], when } = step.source;
  const { rows, displacement } = addressOf(place);
  const stage = (first: number, values: readonly Expr[]): Write[] =>
    values.map((value, index) => ({ kind: "vector", register: first + index, value }));

  const writes = step.staging.writes.filter(({ kind }) => kind !== "vector");
  const plainAddress = plainRows(rows);
  if (plainAddress === undefined) writes.push(...stage(address, rows));
  const addressRow = rows.length > 0 ? (plainAddress ?? address) : undefined;
  if (step.kind === "store") {
    const plainData = plainRows(stored);
    if (plainData === undefined) writes.push(...stage(data, stored));
    return { writes, addressRow, displacement, dataRow: plainData ?? data };
  }
  const into = destination ?? step.into ?? data;
  if (when)
    writes.push(
      ...stage(
        into,
        loadedRows(step).map(() => constant(0)),
      ),
    );
  return { writes, addressRow, displacement, dataRow: into };
}

/** A read of each unnamed register that a vector access fills. */
export const loadedRows = ({ into, bytes }: AccessStep): Expr[] =>
  into === undefined ? [] : Array.from({ length: Math.ceil(bytes / 4) }, (_, dword) => vector(into + dword));
