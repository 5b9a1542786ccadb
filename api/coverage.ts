import type { CodeSymbol } from "../isa/code-object/types.js";
import { loadInstructionSet } from "../isa/encoding/index.js";
import type { Entry } from "./entry.js";

/** Distinct instructions, in the functions that a run entered. */
export interface Coverage {
  readonly executed: number;
  readonly total: number;
}

const DWORD = 4;

export async function coverageOf({ code, kernel, call }: Entry, executed: ReadonlySet<number>): Promise<Coverage> {
  const instructions = await loadInstructionSet(code.target);
  const addressesIn = ({ address: start, size }: CodeSymbol): number[] => {
    const section = code.sections.findLast(({ address }) => address <= start);
    const addresses: number[] = [];
    for (let address = start; section && address < start + size; ) {
      const instruction = instructions.decode(section.bytes, address - section.address, kernel.waveSize);
      if (instruction && instruction.mnemonic !== "s_code_end") addresses.push(address);
      address += instruction?.size ?? DWORD;
    }
    return addresses;
  };

  const entered = new Set(
    [call?.callee.address ?? kernel.entry, ...executed].map((address) => code.functionAt(address)),
  );
  if (call) entered.delete(code.functionAt(kernel.entry));
  const addresses = [...entered].flatMap((symbol) => (symbol ? addressesIn(symbol) : []));
  return { executed: addresses.filter((address) => executed.has(address)).length, total: addresses.length };
}
