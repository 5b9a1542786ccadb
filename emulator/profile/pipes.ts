// How busy each pipe was, and how much work that did.
import { type Arithmetic, arithmeticOf } from "../../isa/semantics/traits/arithmetic.js";
import type { WaveSize } from "../../isa/targets.js";
import { trafficOf } from "./costs.js";
import type { Account } from "./ledger.js";
import { type BusyCycles, PIPES, type PipeName, type Profile, type Throughput } from "./profile.js";
import { groupedBy, ratio, rounded, sumOf } from "./sums.js";
import type { TrafficSums } from "./traffic.js";

/** The device, and how much of it the run used. */
export interface Capacity {
  readonly units: number;
  /** The compute units in a unit. */
  readonly width: number;
  readonly simdsPerUnit: number;
  readonly waveSize: WaveSize;
  readonly lineBytes: number;
  /** The most bytes in a cycle, for the whole device. */
  readonly ldsBandwidth: number;
  readonly cacheBandwidth: number;
  readonly memoryBandwidth: number;
  /** The sum, over the units that ran, of the cycles from the start of the first wave to the end of the last. */
  readonly unitCycles: number;
  /** The most operations of such a kind that a SIMD can do in a cycle. */
  peakOf(kind: Arithmetic["kind"]): number;
}

function heldBy({ runs, demand, traffic }: Account, pipe: PipeName): number {
  if (pipe === "lds") return traffic?.ldsCycles ?? 0;
  if (pipe === "memory") return traffic?.cacheCycles ?? 0;
  if (pipe === "vector") return runs * demand.aluCycles;
  return demand.pipe === pipe ? runs * demand.ownCycles : 0;
}

export function busyCyclesOf(accounts: readonly Account[]): BusyCycles {
  const sums = PIPES.map((pipe) => [pipe, Math.round(sumOf(accounts, (account) => heldBy(account, pipe)))] as const);
  return Object.fromEntries(sums.filter(([, cycles]) => cycles > 0));
}

/** A unit has one LDS and one vector cache, and each of its SIMDs has the other pipes. */
export function pipesOf(accounts: readonly Account[], { unitCycles, simdsPerUnit }: Capacity): Profile["pipes"] {
  const busy = busyCyclesOf(accounts);
  const use = (busyCycles: number, copies: number): Profile["pipes"][PipeName] => ({
    busyCycles,
    share: rounded(Math.min(1, ratio(busyCycles, copies * unitCycles)), 4),
  });
  return {
    matrix: use(busy.matrix ?? 0, simdsPerUnit),
    vector: use(busy.vector ?? 0, simdsPerUnit),
    transcendental: use(busy.transcendental ?? 0, simdsPerUnit),
    lds: use(busy.lds ?? 0, 1),
    memory: use(busy.memory ?? 0, 1),
  };
}

/** What missed both caches. */
export const memoryBytesOf = ({ lines, firstLevelHits, secondLevelHits }: TrafficSums, lineBytes: number): number =>
  (lines - firstLevelHits - secondLevelHits) * lineBytes;

type Work = Omit<Throughput, "perCycle">;

function operationsOf(accounts: readonly Account[], capacity: Capacity): Work[] {
  const done = accounts.flatMap(({ site, runs, lanes }) =>
    arithmeticOf(site.instruction, capacity.waveSize).map(({ kind, ofWave, ofLane }) => ({
      kind,
      amount: runs * ofWave + lanes * ofLane,
    })),
  );
  const simds = capacity.units * capacity.simdsPerUnit;
  const kinds = [...groupedBy(done, ({ kind }) => kind)].map(([kind, parts]) => ({
    name: `${kind} operations`,
    amount: sumOf(parts, ({ amount }) => amount),
    peakPerCycle: Math.round(simds * capacity.peakOf(kind)),
  }));
  return kinds.sort((a, b) => b.amount - a.amount);
}

/** `cycles` are those of the whole launch, and `scale` is its work over that of the waves that ran. */
export function throughputOf(
  accounts: readonly Account[],
  capacity: Capacity,
  cycles: number,
  scale = 1,
): Throughput[] {
  const traffic = trafficOf(accounts);
  const work: Work[] = [
    ...operationsOf(accounts, capacity),
    { name: "LDS bytes", amount: traffic.ldsBytes, peakPerCycle: capacity.ldsBandwidth },
    { name: "first-level cache bytes", amount: traffic.cacheBytes, peakPerCycle: capacity.cacheBandwidth },
    {
      name: "device memory bytes",
      amount: memoryBytesOf(traffic, capacity.lineBytes),
      peakPerCycle: capacity.memoryBandwidth,
    },
  ];
  return work
    .filter(({ amount }) => amount > 0)
    .map(({ name, amount, peakPerCycle }) => ({
      name,
      amount: Math.round(scale * amount),
      perCycle: rounded(ratio(scale * amount, cycles), 1),
      peakPerCycle,
    }));
}
