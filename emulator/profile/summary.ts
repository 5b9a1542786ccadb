// Makes a profile of what the cycle engine has booked.
import type { Locator } from "../code/locator.js";
import { totalStalls } from "./causes.js";
import { instructionCostsOf, lineCostsOf, trafficOf } from "./costs.js";
import { flowOf } from "./flow.js";
import type { Ledger } from "./ledger.js";
import { limitOf } from "./limit.js";
import { type LoopShape, loopShapesIn } from "./loop-shapes.js";
import { loopsOf } from "./loops.js";
import { bankConflictsOf, scatteredAccessesOf, spillsOf } from "./memory-waste.js";
import { type Capacity, pipesOf, throughputOf } from "./pipes.js";
import type { InstructionCost, Profile, WaitCost } from "./profile.js";
import { byCycles, groupedBy, ratio, rounded, sumOf } from "./sums.js";
import type { WaitAccount } from "./wait-account.js";

export interface Books extends Pick<Profile, "kernel" | "cycles" | "waves" | "busyUnits" | "sample"> {
  /** The work of the whole grid over that of a sample. */
  readonly scale?: number;
  readonly ledger: Ledger;
  /** By address. */
  readonly waits: ReadonlyMap<number, WaitAccount>;
  readonly capacity: Capacity;
  readonly occupancy: Omit<Profile["occupancy"], "achieved">;
  /** The sum, over the SIMDs that had a wave, of the cycles from the start of the first to the end of the last. */
  readonly simdCycles: number;
}

function waitCostsOf(instructions: readonly InstructionCost[]): WaitCost[] {
  const waits = instructions.map(({ at, waitedFor = [] }) => ({
    address: at.address,
    cycles: sumOf(waitedFor, ({ cycles }) => cycles),
    operations: waitedFor,
  }));
  return waits.filter(({ cycles }) => cycles > 0).sort(byCycles);
}

/** `shapes` are in the order of the profile's loops. */
export function summarize(books: Books, locator: Locator): { profile: Profile; shapes: readonly LoopShape[] } {
  const { kernel, cycles, waves, busyUnits, capacity } = books;
  const ledgers = books.ledger.all();
  const accounts = ledgers.flatMap((ledger) => [...ledger.accounts.values()]);
  const byAddress = groupedBy(accounts, ({ site }) => site.address);
  const instructions = instructionCostsOf(byAddress, books.waits, locator);
  const shapes = loopShapesIn(flowOf(byAddress, locator));
  const waveCycles = sumOf(instructions, ({ cost }) => cost);
  const scatteredAccesses = scatteredAccessesOf(instructions);
  const facts = {
    waveCycles,
    computeUnits: capacity.units,
    simdsPerUnit: capacity.simdsPerUnit,
    busyUnits,
    occupancy: { ...books.occupancy, achieved: rounded(ratio(waveCycles, books.simdCycles), 2) },
    pipes: pipesOf(accounts, capacity),
    stalls: totalStalls(instructions),
  };
  const profile: Profile = {
    kernel,
    cycles,
    waves,
    sample: books.sample,
    ...facts,
    limit: limitOf({ ...facts, scatteredAccesses, accounts, traffic: trafficOf(accounts), capacity }),
    throughput: throughputOf(accounts, capacity, cycles, books.scale),
    loops: loopsOf(shapes, ledgers, locator),
    instructions,
    lines: lineCostsOf(instructions),
    waits: waitCostsOf(instructions),
    bankConflicts: bankConflictsOf(instructions),
    scatteredAccesses,
    spills: spillsOf(instructions, byAddress),
  };
  return { profile, shapes };
}
