// Costs by instruction and by source line.
import type { Locator } from "../code/locator.js";
import { totalStalls } from "./causes.js";
import type { Account } from "./ledger.js";
import { inlinedChainOf, ownLineOf } from "./own-line.js";
import type { Charge, Cost, InstructionCost, LineCost, MemoryCost } from "./profile.js";
import { byCycles, groupedBy, sumOf } from "./sums.js";
import { TrafficSums } from "./traffic.js";
import type { WaitAccount } from "./wait-account.js";

/** One for each chain of calls under which the address ran. */
export type AccountsByAddress = ReadonlyMap<number, readonly Account[]>;

export function trafficOf(accounts: readonly Account[]): TrafficSums {
  const sums = new TrafficSums();
  for (const { traffic } of accounts) if (traffic) sums.add(traffic, traffic.latencyCycles);
  return sums;
}

function memoryCostOf(accounts: readonly Account[]): MemoryCost | undefined {
  if (!accounts.some(({ traffic }) => traffic)) return undefined;
  const traffic = trafficOf(accounts);
  const { latencyCycles, lines, firstLevelHits, secondLevelHits, fewestLines, bankConflictCycles } = traffic;
  const bytes = traffic.ldsBytes + traffic.cacheBytes;
  return { latencyCycles, bytes, lines, firstLevelHits, secondLevelHits, fewestLines, bankConflictCycles };
}

const cyclesOf = (charges: readonly Charge[] = []): number => sumOf(charges, ({ cycles }) => cycles);

/** Turns the charges of each wait into those of each operation. */
function inverted(waitedFor: ReadonlyMap<number, readonly Charge[]>): Map<number, Charge[]> {
  const pairs = [...waitedFor].flatMap(([wait, charges]) => charges.map((charge) => ({ wait, ...charge })));
  const byOperation = [...groupedBy(pairs.sort(byCycles), ({ address }) => address)];
  return new Map(
    byOperation.map(([address, waits]) => [address, waits.map(({ wait, cycles }) => ({ address: wait, cycles }))]),
  );
}

export function instructionCostsOf(
  byAddress: AccountsByAddress,
  waits: ReadonlyMap<number, WaitAccount>,
  locator: Locator,
): InstructionCost[] {
  const waitedFor = new Map([...waits].map(([address, wait]) => [address, wait.charges()]));
  const awaitedBy = inverted(waitedFor);
  const costs = [...byAddress].map(([address, accounts]) => {
    const issueCycles = sumOf(accounts, (account) => account.issueCycles);
    const stalls = totalStalls(accounts);
    const stallCycles = sumOf(Object.values(stalls), (cycles) => cycles);
    const chargedCycles = cyclesOf(awaitedBy.get(address));
    return {
      at: locator.locate(address),
      pipe: accounts[0].demand.pipe,
      runs: sumOf(accounts, ({ runs }) => runs),
      issueCycles,
      stallCycles,
      stalls,
      chargedCycles,
      cost: issueCycles + stallCycles + chargedCycles - cyclesOf(waitedFor.get(address)),
      waitedFor: waitedFor.get(address),
      awaitedBy: awaitedBy.get(address),
      memory: memoryCostOf(accounts),
    };
  });
  return costs.sort((a, b) => a.at.address - b.at.address);
}

function totalCost(parts: readonly Cost[]): Cost {
  const total = (key: Exclude<keyof Cost, "stalls">): number => sumOf(parts, (part) => part[key]);
  return {
    runs: total("runs"),
    issueCycles: total("issueCycles"),
    stallCycles: total("stallCycles"),
    stalls: totalStalls(parts),
    chargedCycles: total("chargedCycles"),
    cost: total("cost"),
  };
}

const byCost = (a: Pick<Cost, "cost">, b: Pick<Cost, "cost">): number => b.cost - a.cost;

function inlinedPartsOf(instructions: readonly InstructionCost[]): LineCost["inlined"] {
  const parts = instructions.map(({ at, cost }) => ({ chain: inlinedChainOf(at), cost }));
  const inlined = parts.filter(({ chain }) => chain.length > 0);
  if (inlined.length === 0) return undefined;
  const byChain = [...groupedBy(inlined, ({ chain }) => JSON.stringify(chain)).values()];
  return byChain.map((same) => ({ chain: same[0].chain, cost: sumOf(same, ({ cost }) => cost) })).sort(byCost);
}

export function lineCostsOf(instructions: readonly InstructionCost[]): LineCost[] {
  const byLine = groupedBy(instructions, ({ at }) => `${ownLineOf(at).line} ${ownLineOf(at).file}`);
  const lines = [...byLine.values()].flatMap((members) => {
    const { file, line } = ownLineOf(members[0].at);
    return file && line ? { file, line, ...totalCost(members), inlined: inlinedPartsOf(members) } : [];
  });
  return lines.sort(byCost);
}
