import { hex } from "../isa/code-object/byte-reader.js";
import type { CodeObject, CodeSymbol } from "../isa/code-object/types.js";
import { loadInstructionSet } from "../isa/encoding/index.js";
import type { InstructionSet } from "../isa/encoding/instruction-set.js";
import type { Finding, SourceFrame } from "../isa/finding.js";
import type { Instruction } from "../isa/instruction.js";
import { traitsOf } from "../isa/semantics/traits/index.js";
import { withMsbsInCode } from "../isa/vgpr-msbs-in-code.js";
import type { Entry } from "./entry.js";

export interface ListedInstruction {
  readonly address: number;
  /** A branch shows the address of its target, in place of its offset. */
  readonly instruction: string;
  /** The symbols at its address, but for the function's own. */
  readonly labels?: readonly string[];
  readonly file?: string;
  readonly line?: number;
  /** The calls through which that line was inlined, innermost first. */
  readonly inlinedAt?: readonly SourceFrame[];
  readonly ran: boolean;
}

export interface ListedFunction {
  readonly name: string;
  readonly instructions: readonly ListedInstruction[];
}

const DWORD = 4;

/** The instructions of a function by address, without its padding. */
export function instructionsIn(
  { address: start, size }: CodeSymbol,
  { code, kernel }: Entry,
  instructionSet: InstructionSet,
): Map<number, Instruction> {
  const section = code.sections.findLast(({ address }) => address <= start);
  const instructions = new Map<number, Instruction>();
  for (let address = start; section && address < start + size; ) {
    const instruction = instructionSet.decode(section.bytes, address - section.address, kernel.waveSize);
    if (instruction && !traitsOf(instruction).marksCodeEnd) instructions.set(address, instruction);
    address += instruction?.size ?? DWORD;
  }
  return instructions;
}

/** Meaningless unless the instruction is a branch, and printed only then. */
function branchTargetOf({ size, modifiers: { simm16 = 0 } }: Instruction, address: number): number {
  return address + size + DWORD * ((simm16 << 16) >> 16);
}

function labelsOf({ symbols }: CodeObject): Map<number, string[]> {
  const labels = new Map<number, string[]>();
  for (const { kind, address, name } of symbols) {
    if (kind === "label") labels.set(address, [...(labels.get(address) ?? []), name]);
  }
  return labels;
}

/** The functions that a run entered or that a finding names, by address. */
export async function listingOf(
  entry: Entry,
  executed: ReadonlySet<number>,
  findings: readonly Finding[],
): Promise<ListedFunction[]> {
  const { code, kernel } = entry;
  const instructionSet = await loadInstructionSet(code.target);
  const named = findings.flatMap(({ at, related }) => [at, ...related]).map(({ address }) => address);
  const wanted = new Set([kernel.entry, ...executed, ...named].map((address) => code.functionAt(address)));
  const labels = labelsOf(code);

  function list(symbol: CodeSymbol): ListedFunction {
    const decoded = withMsbsInCode(instructionsIn(symbol, entry, instructionSet), code.target);
    const instructions = [...decoded].map(([address, instruction]) => {
      const [{ file, line } = {}, ...callers] = code.sourceAt(address);
      return {
        address,
        instruction: instructionSet.print(instruction, { branchTarget: hex(branchTargetOf(instruction, address)) }),
        labels: labels.get(address)?.filter((name) => name !== symbol.name),
        file,
        line,
        inlinedAt: callers.length > 0 ? callers : undefined,
        ran: executed.has(address),
      };
    });
    return { name: symbol.name, instructions };
  }
  return code.functions.filter((symbol) => wanted.has(symbol)).map(list);
}
