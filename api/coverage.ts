import { loadInstructionSet } from "../isa/encoding/index.js";
import type { Entry } from "./entry.js";
import { instructionsIn } from "./listing.js";

/** Distinct instructions, in the functions that a run entered. */
export interface Coverage {
  readonly executed: number;
  readonly total: number;
}

export async function coverageOf(entry: Entry, executed: ReadonlySet<number>): Promise<Coverage> {
  const { code, kernel, call } = entry;
  const instructionSet = await loadInstructionSet(code.target);
  const entered = new Set(
    [call?.callee.address ?? kernel.entry, ...executed].map((address) => code.functionAt(address)),
  );
  if (call) entered.delete(code.functionAt(kernel.entry));
  const addresses = [...entered].flatMap((symbol) =>
    symbol ? [...instructionsIn(symbol, entry, instructionSet).keys()] : [],
  );
  return { executed: addresses.filter((address) => executed.has(address)).length, total: addresses.length };
}
