// The commonest form of row: so many wait states must lie between two instructions that share a register.

import { overlaps, sharedRange } from "../register-use.js";
import type { RegisterRange } from "../registers.js";
import { nops } from "./cures.js";
import type { Footprint } from "./footprint.js";
import type { HazardKind } from "./kinds.js";
import { aged, covers, NONE, nameOf, type Violation, type Window, type WindowRow } from "./row.js";

/** One side of a row: instructions of some kind, and the registers through which they take part. */
export interface Party {
  /** Such as "a DPP instruction reads". */
  readonly does: string;
  readonly registers: (footprint: Footprint) => readonly RegisterRange[];
  /** The registers in which a later instruction takes its place. */
  readonly replacedBy?: Party["registers"];
}

/** Of such instructions that overlap an operand, only the latest counts: they finish in order. */
export const latestOnly = (party: Party): Party => ({ ...party, replacedBy: party.registers });

export function party(does: string, is: (footprint: Footprint) => boolean, registers: Party["registers"]): Party {
  return { does, registers: (footprint) => (is(footprint) ? registers(footprint) : NONE) };
}

interface Conditions {
  readonly when?: (first: Footprint, second: Footprint) => boolean;
  /** What the two share, if it is not an ordinary register. */
  readonly subject?: string;
}

export interface SpacingRow extends Conditions {
  readonly form: "spacing";
  readonly kind: HazardKind;
  readonly first: Party;
  readonly second: Party;
  readonly waitStates: number | ((first: Footprint) => number);
}

export function spaced(
  kind: HazardKind,
  first: Party,
  second: Party,
  waitStates: SpacingRow["waitStates"],
  { when, subject }: Conditions = {},
): SpacingRow {
  return { form: "spacing", kind, first, second, waitStates, when, subject };
}

export const neededAfter = ({ waitStates }: SpacingRow, producer: Footprint): number =>
  typeof waitStates === "number" ? waitStates : waitStates(producer);

/** A tuple of SGPRs is replaced word by word, and an operand of the matrix core as a whole. */
function partsOf(range: RegisterRange): RegisterRange[] {
  if (range.file === "vector") return [range];
  return Array.from({ length: range.count }, (_, at) => ({ ...range, register: range.register + at, count: 1 }));
}

/** The trail holds the later instructions that have taken the producer's place in part. */
function registersInConflict({ first, second }: SpacingRow, { registers, trail }: Window, next: Footprint) {
  const used = second.registers(next);
  if (trail.length === 0) return sharedRange(used, registers);
  const later = trail.flatMap(({ footprint }) => first.replacedBy?.(footprint) ?? NONE);
  return sharedRange(
    used.flatMap(partsOf).filter((range) => !later.some((other) => overlaps(other, range))),
    registers,
  );
}

function worstViolation(rows: readonly SpacingRow[], window: Window, next: Footprint): Violation | undefined {
  const { producer, age } = window;
  let worst: Violation | undefined;
  let most = age;
  const otherKinds: HazardKind[] = [];
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    const needed = neededAfter(row, producer);
    const shared = needed > age && registersInConflict(row, window, next);
    if (!shared || (row.when && !row.when(producer, next))) continue;
    otherKinds.push(row.kind);
    if (needed <= most) continue;
    const distance = `${age} wait ${age === 1 ? "state" : "states"}`;
    const message = `${row.second.does} ${row.subject ?? nameOf(shared)} ${distance} after ${row.first.does} it, and needs ${needed}`;
    worst = { kind: row.kind, otherKinds, message, cure: nops(needed - age) };
    most = needed;
  }
  return worst;
}

/** One window serves all the rows that have the same first party. They must be all strict, or none. */
export function sharingOneWindow(rows: readonly SpacingRow[]): WindowRow {
  const [{ kind, first }] = rows;
  const longestAfter = (producer: Footprint): number => Math.max(...rows.map((row) => neededAfter(row, producer)));
  const counts = rows.map(({ waitStates }) => waitStates);
  const longest = counts.every((count) => typeof count === "number") ? Math.max(...counts) : undefined;
  const reach = (producer: Footprint): number => longest ?? longestAfter(producer);
  return {
    form: "window",
    kind,
    opens: first.registers,
    danger: { reach, comesFrom: (next) => rows.some(({ second }) => second.registers(next).length > 0) },
    check: (window, next) => worstViolation(rows, window, next),
    advance(window, next) {
      const age = window.age + next.footprint.waitStates;
      if (age >= reach(window.producer)) return undefined;
      const later = first.replacedBy?.(next.footprint) ?? NONE;
      if (!sharedRange(later, window.registers)) return aged(window, age);
      const isCovered = window.registers.every((range) => later.some((other) => covers(other, range)));
      return isCovered ? undefined : aged(window, age, [...window.trail, next]);
    },
  };
}
