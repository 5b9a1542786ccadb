import type { Instruction, Operand } from "../../../isa/instruction.js";
import { branchTarget } from "../../../isa/semantics/jumps.js";
import { isSameOpcode, traitsOf } from "../../../isa/semantics/traits/index.js";
import type { Site } from "../../code/site.js";
import type { View } from "../view.js";
import { codeFrom, decidesBranch, type Placed } from "./nearby-code.js";

// A polling loop reads one address again and again, branches on what it finds, and stores nothing. The loop is found in
// the code, since a wave that comes late leaves it on the first trip.

const LONGEST_SEARCH = 24;

function codeWithoutStores(view: View, start: number): Placed[] {
  const code: Placed[] = [];
  for (const placed of codeFrom(view, start, LONGEST_SEARCH)) {
    if (traitsOf(placed.instruction).stores) break;
    code.push(placed);
  }
  return code;
}

const instructionsOf = (code: readonly Placed[]): Instruction[] => code.map(({ instruction }) => instruction);

function overlap(a: Operand | undefined, b: Operand | undefined): boolean {
  if (!a || !b || !("register" in a) || !("register" in b) || a.kind !== b.kind) return false;
  return a.register < b.register + b.count && b.register < a.register + a.count;
}

/**
 * Whether a register has the same value on each trip: the loop leaves it alone, or copies such a value into it. `found`
 * is where the load puts what it reads.
 */
function isInvariant(operand: Operand | undefined, loop: readonly Instruction[], found: Operand | undefined): boolean {
  const writers = loop.filter(({ operands }) => overlap(operands.dst, operand));
  if (writers.length === 0) return !overlap(found, operand);
  const others = loop.filter((instruction) => !writers.includes(instruction));
  return writers.every((writer) => traitsOf(writer).moves && isInvariant(writer.operands.src0, others, found));
}

function polls(load: Instruction, loop: readonly Instruction[]): boolean {
  const { dst, address, base, offset, descriptor, data0, data1 } = load.operands;
  const others = loop.filter((instruction) => instruction !== load).flatMap((one) => [one, one.second ?? one]);
  return [address, base, offset, descriptor, data0, data1].every((operand) => isInvariant(operand, others, dst));
}

/** Whether a load or an atomic is in a polling loop, or is the first test of one, which compilers peel off. */
export function pollsMemory(view: View, { address, instruction }: Site): boolean {
  const isSameLoad = (other: Instruction): boolean =>
    isSameOpcode(other, instruction) && other.modifiers.offset === instruction.modifiers.offset;
  const ahead = codeWithoutStores(view, address);
  for (const [index, branch] of ahead.entries()) {
    const head = branchTarget(branch.instruction, branch.address);
    if (head === undefined || head > branch.address) continue;
    const body = codeWithoutStores(view, head).filter((one) => one.address <= branch.address);
    if (body.at(-1)?.address !== branch.address) continue;
    const loop = instructionsOf(body);
    const following = [...instructionsOf(ahead.slice(1, index + 1)), ...loop];
    if (!decidesBranch(instruction, following, view)) continue;
    if (loop.some((one) => isSameLoad(one) && polls(one, loop))) return true;
  }
  return false;
}
