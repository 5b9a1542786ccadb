import type { CodeObject } from "../../isa/code-object/types.js";
import type { Wave } from "../state/wave.js";

/** How far one wave should go. */
export interface Stride {
  /** `call` goes out of the current function. Code with no line information goes by instructions. */
  readonly unit: "instruction" | "line" | "call";
  readonly skipsCalls: boolean;
  readonly count: number;
}

/** Where a wave is before an instruction. */
export interface Position {
  readonly pc: number;
  /** How many calls have not returned. */
  readonly depth: number;
}

export const positionOf = (wave: Wave): Position => ({ pc: wave.pc, depth: wave.calls.length });

/** Whether a stride from one position looks at another, or passes over it. */
function isVisible({ unit, skipsCalls }: Stride, code: CodeObject, from: Position, to: Position): boolean {
  if (unit === "call") return to.depth < from.depth;
  if (skipsCalls && to.depth > from.depth) return false;
  // Compilers give line 0 to code that belongs to no one line.
  const [frame] = unit === "line" ? code.sourceAt(to.pc) : [];
  return !frame || Boolean(frame.line);
}

function isSameUnit({ unit }: Stride, code: CodeObject, a: Position, b: Position): boolean {
  if (unit !== "line" || a.depth !== b.depth || a.pc === b.pc) return false;
  const [[first], [second]] = [code.sourceAt(a.pc), code.sourceAt(b.pc)];
  return first !== undefined && first.file === second?.file && first.line === second?.line;
}

/** Gives a function that takes each later position of the wave in turn, and tells whether the stride ends there. */
export function forwards(stride: Stride, code: CodeObject, start: Position): (position: Position) => boolean {
  let from = start;
  let left = stride.count;
  return (position) => {
    if (!isVisible(stride, code, from, position) || isSameUnit(stride, code, from, position)) return false;
    from = position;
    return --left === 0;
  };
}

/** The position of the wave's past at which a stride backwards ends: the start of a line, or the first of all. */
export function backwards<Past extends Position>(
  stride: Stride,
  code: CodeObject,
  start: Position,
  trail: readonly Past[],
): Past {
  let reached: Past | undefined;
  let left = stride.count;
  for (const position of trail.toReversed()) {
    if (!isVisible(stride, code, reached ?? start, position)) continue;
    const startsUnit = !reached || !isSameUnit(stride, code, reached, position);
    if (startsUnit && left-- === 0) break;
    reached = position;
  }
  return reached ?? trail[0];
}
