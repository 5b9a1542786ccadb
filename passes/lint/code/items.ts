import type { CodeSymbol } from "../../../isa/code-object/types.js";
import { type Decoded, literalAddress, pcRelativeSum } from "../../../isa/disassembler/pc-relative.js";
import { traitsOf } from "../../../isa/semantics/traits/index.js";
import { flowOf, isRelativeJump, jumpDistance, type Label } from "../../assembly/blocks.js";
import type { Flow, MachineInstruction, SymbolReference } from "../../ir/instruction.js";
import { WORD_BYTES, type Word } from "./decoder.js";
import type { FunctionNames } from "./names.js";

const NOTHING: readonly never[] = [];
/** Stands where no path may go on: at bytes that are no instruction, and at a branch into the middle of one. */
const DEAD_END: Flow = { kind: "end" };
/** Waits, and on gfx12 a sign extension, may stand between the parts of a long branch or a call. */
const LONGEST_SEQUENCE = 8;

const isDecoded = (word: Word): word is Decoded => word.instruction !== undefined;
const labelAt = (address: number): string => `0x${address.toString(16)}`;

interface Links {
  /** By the address of a jump: where in the function it goes. */
  readonly jumps: Map<number, number>;
  /** By the address of a jump: the function that it goes to. */
  readonly callees: Map<number, string>;
  readonly symbols: Map<number, SymbolReference>;
}

/** The jump or call that soon takes the address which `s_getpc_b64` starts. */
function userOf(program: readonly Decoded[], index: number): Decoded | undefined {
  const { dst } = program[index].instruction.operands;
  const next = program.slice(index, index + LONGEST_SEQUENCE).find(({ instruction }) => flowOf(instruction));
  const source = next?.instruction.operands.src0;
  return source?.kind === "scalar" && dst?.kind === "scalar" && source.register === dst.register ? next : undefined;
}

/** A jump to any address from `start` to `last` stays in the function. */
function linksOf(program: readonly Decoded[], start: number, last: number, names: FunctionNames): Links {
  const links: Links = { jumps: new Map(), callees: new Map(), symbols: new Map() };
  function link({ address, instruction }: Decoded, target: number): void {
    const isCall = flowOf(instruction)?.kind === "call";
    const isInside = start <= target && target <= last;
    // A long jump to the function's own entry is a tail call.
    if (isInside && !isCall && (target > start || instruction.format === "sopp")) links.jumps.set(address, target);
    else
      links.callees.set(address, (isCall ? names.enteredBy(instruction, target) : names.at(target)) ?? labelAt(target));
  }

  program.forEach((decoded, index) => {
    const { address, instruction } = decoded;
    if (instruction.format === "sopp" || instruction.format === "sopk") {
      if (isRelativeJump(instruction)) link(decoded, address + jumpDistance(instruction));
    } else if (traitsOf(instruction).readsProgramCounter) {
      const sum = pcRelativeSum(program, index);
      if (!sum || names.isUnresolved(literalAddress(sum.low.decoded))) return;
      const name = names.at(sum.target);
      const symbol = name === undefined ? names.inSlot(sum.target) : { name, relocation: "rel32@lo", offset: 0 };
      const user = symbol ? undefined : userOf(program, index);
      if (symbol) links.symbols.set(sum.low.decoded.address, symbol);
      else if (user) link(user, sum.target);
    } else if (instruction.size > WORD_BYTES && (instruction.format === "sop1" || instruction.format === "sop2")) {
      const symbol = names.inLiteral(literalAddress(decoded));
      if (symbol) links.symbols.set(address, symbol);
    }
  });
  return links;
}

/** An instruction with nothing known of where it leads, or a dead end. */
export const unlinkedItem = ({ address, instruction: real }: Word): MachineInstruction => ({
  real,
  flow: real ? undefined : DEAD_END,
  implicit: NOTHING,
  memory: NOTHING,
  address,
});

/** The instructions of a function, with a label wherever a jump goes. A dead end has no `real` instruction. */
export function itemsOf(
  words: readonly Word[],
  fn: CodeSymbol,
  names: FunctionNames,
  isCompiled: boolean,
): (Label | MachineInstruction)[] {
  // A compiler may end a function with an empty block: a shader's way to its epilogue, or one that is unreachable.
  const end = fn.address + fn.size;
  const { jumps, callees, symbols } = linksOf(words.filter(isDecoded), fn.address, isCompiled ? end : end - 1, names);
  const unplaced = new Set(jumps.values());
  const items: (Label | MachineInstruction)[] = [];
  const addDeadEnd = (address: number) => items.push(unlinkedItem({ address, instruction: undefined }));

  for (const { address, instruction: real } of words) {
    if (unplaced.delete(address)) items.push({ label: labelAt(address) });
    if (!real) {
      addDeadEnd(address);
      continue;
    }
    let flow: Flow | undefined;
    let symbol: SymbolReference | undefined;
    if (real.format.startsWith("sop")) {
      const target = jumps.get(address);
      flow = flowOf(real, target === undefined ? callees.get(address) : labelAt(target));
      symbol = symbols.get(address);
    }
    items.push({ real, flow, symbol, implicit: NOTHING, memory: NOTHING, address });
  }
  const endsInEmptyBlock = unplaced.delete(end);
  for (const address of unplaced) {
    items.push({ label: labelAt(address) });
    addDeadEnd(address);
  }
  if (endsInEmptyBlock) items.push({ label: labelAt(end) });
  return items;
}
