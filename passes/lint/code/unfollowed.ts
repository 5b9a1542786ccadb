// Finds the code that may run, although no path that lint can follow leads to it.
import { hex } from "../../../isa/code-object/byte-reader.js";
import type { CodeObject, CodeSymbol } from "../../../isa/code-object/types.js";
import { traitsOf } from "../../../isa/semantics/traits/index.js";
import { jumpsIn, reversePostOrder } from "../../ir/cfg.js";
import { jumpsThroughPointer, type MachineInstruction } from "../../ir/instruction.js";
import type { MachineFunction } from "../../ir/module.js";
import type { Placed } from "./decoder.js";

export interface Skipped {
  readonly name: string;
  readonly reason: string;
  /** Set if the code itself is at fault, and not what wavesan can follow. */
  readonly isBroken?: boolean;
}

const leavesThroughPointer = (each: MachineInstruction): boolean =>
  each.flow?.kind === "tail-call" && jumpsThroughPointer(each);

const isLost = (each: MachineInstruction): boolean => each.flow?.kind === "return" || leavesThroughPointer(each);

/** A kernel has no caller to return to, so such a jump hides a part of it. */
function lostJumpIn({ name, kind, blocks }: MachineFunction): Skipped[] {
  const ends =
    kind === "kernel" ? reversePostOrder(blocks).flatMap((block) => blocks[block].instructions.slice(-1)) : [];
  const address = ends.find(isLost)?.address;
  if (address === undefined) return [];
  return [
    {
      name,
      reason: `what follows the jump at 0x${address.toString(16)} is not checked, as only a run knows its target`,
    },
  ];
}

type Decode = (start: number, end: number) => Placed[];

const isCode = ({ real }: Placed): boolean => real !== undefined && !traitsOf(real).isPadding;

/** Code of a callable function that only a table of addresses leads to. */
function jumpTableIn(
  { name, kind, blocks }: MachineFunction,
  symbols: readonly CodeSymbol[],
  decode: Decode,
): Skipped[] {
  if (kind === "kernel" || !jumpsIn(blocks).some(leavesThroughPointer)) return [];
  const reached = new Set(
    reversePostOrder(blocks).flatMap((block) => blocks[block].instructions.map(({ address }) => address)),
  );
  const { address = 0, size = 0 } = symbols.find((symbol) => symbol.name === name) ?? {};
  const word = decode(address, address + size).find((each) => isCode(each) && !reached.has(each.address));
  return word ? [{ name, reason: `only a run knows what leads to ${hex(word.address)}` }] : [];
}

/** The stretches from `start` to `end` that none of the sorted symbols covers. */
function gapsBetween(
  symbols: readonly Pick<CodeSymbol, "address" | "size">[],
  start: number,
  end: number,
): [number, number][] {
  const gaps: [number, number][] = [];
  let next = start;
  for (const { address, size } of symbols.filter((symbol) => symbol.address >= start && symbol.address < end)) {
    if (address > next) gaps.push([next, address]);
    next = Math.max(next, address + size);
  }
  return next < end ? [...gaps, [next, end]] : gaps;
}

/** A stripped file does not say where its local functions start. */
function codeBetween(code: CodeObject, symbols: readonly CodeSymbol[], decode: Decode): Skipped[] {
  const headers = code.kernels.flatMap(({ headerAddress: address, entry }) =>
    address === undefined ? [] : { address, size: entry - address },
  );
  const known = [...symbols, ...headers].sort((a, b) => a.address - b.address);
  const gaps = code.sections
    .filter(({ executable }) => executable)
    .flatMap(({ address, size }) => gapsBetween(known, address, address + size));
  return gaps.flatMap(([start, end]) => {
    const word = decode(start, end).find(isCode);
    return word
      ? [{ name: `the code at ${hex(word.address)}`, reason: "it has no symbol, and a pointer may lead to it" }]
      : [];
  });
}

export function unfollowedIn(
  code: CodeObject,
  functions: readonly MachineFunction[],
  symbols: readonly CodeSymbol[],
  decode: Decode,
): Skipped[] {
  const leaving = functions.map(({ blocks }) => jumpsIn(blocks));
  const usesPointers = leaving.some((jumps) => jumps.some(jumpsThroughPointer));
  return [
    ...functions.filter((_, index) => leaving[index].some(isLost)).flatMap(lostJumpIn),
    ...functions.flatMap((fn) => jumpTableIn(fn, symbols, decode)),
    ...(usesPointers ? codeBetween(code, symbols, decode) : []),
  ];
}
