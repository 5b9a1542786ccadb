import { plainName } from "../../isa/code-object/demangle.js";
import type { CodeObject, CodeSymbol } from "../../isa/code-object/types.js";
import type { Location } from "../../isa/finding.js";
import type { Machine } from "../engines/machine.js";
import type { Wave } from "../state/wave.js";

const DWORD = 4;

/** The instruction that a wave is held at, or else the one that it runs next. */
export const addressOfWave = (wave: Wave): number => (wave.status === "at-barrier" ? wave.blockedAt : wave.pc);

/** That instruction and the calls that led to it, innermost first. */
export function framesOf({ locator }: Machine, wave: Wave): Location[] {
  const calls = wave.calls.map(({ address }) => address).reverse();
  return [addressOfWave(wave), ...calls].map((address) => locator.locate(address));
}

export function instructionsOf({ locator }: Machine, { address: start, size }: CodeSymbol): number[] {
  const addresses: number[] = [];
  for (let address = start; address < start + size; address += locator.instructionAt(address)?.size ?? DWORD) {
    addresses.push(address);
  }
  return addresses;
}

/** The functions and labels of that name, which for C++ may be the plain one. */
export function addressesOfName({ locator }: Machine, code: CodeObject, name: string): number[] {
  const symbols = [...code.functions, ...code.symbols].filter(({ address }) => locator.isCode(address));
  const exact = symbols.filter((symbol) => symbol.name === name);
  const matches = exact.length > 0 ? exact : symbols.filter((symbol) => plainName(symbol.name) === name);
  return [...new Set(matches.map(({ address }) => address))];
}

/** For each source file and line, the instructions at which a function or an inlined copy first enters the line. */
export type LineTable = ReadonlyMap<string, ReadonlyMap<number, readonly number[]>>;

export function lineTableOf(machine: Machine, code: CodeObject): LineTable {
  const table = new Map<string, Map<number, number[]>>();
  for (const symbol of code.functions) {
    const entered = new Set<string>();
    for (const address of instructionsOf(machine, symbol)) {
      let copy = "";
      for (const { file, line } of code.sourceAt(address).toReversed()) {
        copy += `${file}:${line} `;
        if (!file || !line || entered.has(copy)) continue;
        entered.add(copy);
        const lines = table.get(file) ?? new Map<number, number[]>();
        table.set(file, lines.set(line, [...(lines.get(line) ?? []), address]));
      }
    }
  }
  return table;
}
