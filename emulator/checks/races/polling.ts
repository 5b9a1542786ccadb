import type { Instruction, Operand } from "../../../isa/instruction.js";
import type { Machine } from "../../machine.js";
import type { Site } from "../../program/site.js";

// An atomic load of LDS, and on some targets one of work-group scope, has no mark. What gives it away is the loop
// around it, which reads one address again and again and stores nothing. The loop is found in the code, since a wave
// that comes late leaves it on the first trip.

const LONGEST_SEARCH = 24;
const BRANCH = /^s_(c?branch)/;
const ENDS_SEARCH = /_(store|write)(_|2)|^s_(barrier|endpgm|setpc|swappc|call)/;
const MOVE = /^[sv]_mov_b(32|64)$/;

interface Placed {
  readonly address: number;
  readonly instruction: Instruction;
}

function* codeFrom({ locator }: Machine, start: number): Generator<Placed> {
  for (let address = start, count = 0; count < LONGEST_SEARCH; count++) {
    const instruction = locator.instructionAt(address);
    if (!instruction || ENDS_SEARCH.test(instruction.mnemonic)) return;
    yield { address, instruction };
    address += instruction.size;
  }
}

function branchTarget({ address, instruction }: Placed): number | undefined {
  if (!BRANCH.test(instruction.mnemonic)) return undefined;
  const words = ((instruction.modifiers.simm16 ?? 0) << 16) >> 16;
  return address + instruction.size + 4 * words;
}

function overlap(a: Operand | undefined, b: Operand | undefined): boolean {
  if (!a || !b || !("register" in a) || !("register" in b) || a.kind !== b.kind) return false;
  return a.register < b.register + b.count && b.register < a.register + a.count;
}

/** Whether a register has the same value on each trip: the loop leaves it alone, or copies such a value into it. */
function isInvariant(operand: Operand | undefined, loop: readonly Instruction[]): boolean {
  const writers = loop.filter(({ operands }) => overlap(operands.dst, operand));
  const others = loop.filter((instruction) => !writers.includes(instruction));
  return writers.every(({ mnemonic, operands }) => MOVE.test(mnemonic) && isInvariant(operands.src0, others));
}

function polls(load: Instruction, loop: readonly Instruction[]): boolean {
  const { dst, address, base, offset, descriptor, data0, data1 } = load.operands;
  const others = loop.filter((instruction) => instruction !== load).flatMap((one) => [one, one.second ?? one]);
  const chasesPointers = (operand: Operand | undefined): boolean =>
    overlap(dst, operand) && !others.some(({ operands }) => overlap(operands.dst, operand));
  return [address, base, offset, descriptor, data0, data1].every(
    (operand) => isInvariant(operand, others) && !chasesPointers(operand),
  );
}

/** Whether a load or an atomic is in a polling loop, or is the first test of one, which compilers peel off. */
export function pollsMemory(machine: Machine, { address, instruction }: Site): boolean {
  const isSameLoad = ({ mnemonic, modifiers }: Instruction): boolean =>
    mnemonic === instruction.mnemonic && modifiers.offset === instruction.modifiers.offset;
  for (const branch of codeFrom(machine, address)) {
    const head = branchTarget(branch);
    if (head === undefined || head > branch.address) continue;
    const body = [...codeFrom(machine, head)].filter((one) => one.address <= branch.address);
    if (body.at(-1)?.address !== branch.address) continue;
    const loop = body.map((one) => one.instruction);
    if (loop.some((one) => isSameLoad(one) && polls(one, loop))) return true;
  }
  return false;
}
