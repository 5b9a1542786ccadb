import type { Locator } from "../../code/locator.js";
import {
  type Cost,
  type InstructionCost,
  type LineCost,
  type MemoryCost,
  ownLineOf,
  STALL_CAUSES,
  type StallCause,
  type Stalls,
} from "./recording.js";

type Writable<Type> = { -readonly [Key in keyof Type]: Type[Key] };

/** The cycles that were spent at one address. */
export class Account {
  runs = 0;
  issueCycles = 0;
  chargedCycles = 0;
  readonly stalls: Partial<Record<StallCause, number>> = {};
  /** By the address of the operation. */
  readonly waitedFor = new Map<number, number>();
  memory: Writable<MemoryCost> | undefined;
}

const sum = (values: Iterable<number>): number => [...values].reduce((total, value) => total + value, 0);

export function totalStalls(costs: readonly Pick<Cost, "stalls">[]): Stalls {
  const totals = STALL_CAUSES.map((cause) => [cause, sum(costs.map(({ stalls }) => stalls[cause] ?? 0))] as const);
  return Object.fromEntries(totals.filter(([, cycles]) => cycles > 0).sort((a, b) => b[1] - a[1]));
}

/** Costs by source line, costliest first. */
export function linesOf(instructions: readonly InstructionCost[]): LineCost[] {
  const byLine = new Map<string, { file: string; line: number; members: InstructionCost[] }>();
  for (const instruction of instructions) {
    const { file, line } = ownLineOf(instruction.at);
    if (!file || !line) continue;
    const entry = byLine.get(`${line} ${file}`) ?? { file, line, members: [] };
    entry.members.push(instruction);
    byLine.set(`${line} ${file}`, entry);
  }
  const lines = [...byLine.values()].map(({ file, line, members }) => {
    const total = (key: Exclude<keyof Cost, "stalls">): number => sum(members.map((member) => member[key]));
    return {
      file,
      line,
      runs: total("runs"),
      issueCycles: total("issueCycles"),
      stallCycles: total("stallCycles"),
      stalls: totalStalls(members),
      chargedCycles: total("chargedCycles"),
      cost: total("cost"),
    };
  });
  return lines.sort((a, b) => b.cost - a.cost);
}

/** Books every cycle of every wave to an instruction. */
export class Ledger {
  private readonly accounts = new Map<number, Account>();

  at(address: number): Account {
    let account = this.accounts.get(address);
    if (!account) {
      account = new Account();
      this.accounts.set(address, account);
    }
    return account;
  }

  stall(address: number, cycles: number, cause: StallCause, blamed: number): void {
    const { stalls, waitedFor } = this.at(address);
    stalls[cause] = (stalls[cause] ?? 0) + cycles;
    if (blamed === address) return;
    waitedFor.set(blamed, (waitedFor.get(blamed) ?? 0) + cycles);
    this.at(blamed).chargedCycles += cycles;
  }

  costs(locator: Locator): InstructionCost[] {
    return [...this.accounts]
      .sort(([a], [b]) => a - b)
      .map(([address, { runs, issueCycles, stalls, chargedCycles, waitedFor, memory }]) => {
        const stallCycles = sum(Object.values(stalls));
        const operations = [...waitedFor].map(([blamed, cycles]) => ({ address: blamed, cycles }));
        return {
          at: locator.locate(address),
          runs,
          issueCycles,
          stallCycles,
          stalls,
          chargedCycles,
          cost: issueCycles + stallCycles + chargedCycles - sum(waitedFor.values()),
          waitedFor: operations.length > 0 ? operations.sort((a, b) => b.cycles - a.cycles) : undefined,
          memory,
        };
      });
  }
}
