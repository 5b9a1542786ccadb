// Says what limits a kernel. A resource that is nearly always in use does. Failing that, the waves leave the unit idle,
// and what they spend most of their time on does.
import type { StallCause } from "./causes.js";
import type { Account } from "./ledger.js";
import { type Capacity, memoryBytesOf } from "./pipes.js";
import { type Limit, PIPES, type PipeName, type Profile } from "./profile.js";
import { ratio, sumOf } from "./sums.js";
import type { TrafficSums } from "./traffic.js";

/** From this share on, a resource counts as full: hiding every stall could gain little more. */
const SATURATED = 0.7;
/** The share of a pipe's work from which its waste is worth a word. */
const WASTEFUL = 0.25;

type Resource = PipeName | "bandwidth";
type HoldUp = StallCause | "issue";

const RESOURCES: Readonly<Record<Resource, string>> = {
  matrix: "the matrix pipe",
  vector: "the vector ALU",
  transcendental: "the transcendental pipe",
  lds: "LDS",
  memory: "the vector memory pipe",
  bandwidth: "the bandwidth of device memory",
};

const HOLD_UPS: Readonly<Record<HoldUp, string>> = {
  issue: "issuing instructions",
  "vector-memory": "waiting for global memory",
  lds: "waiting for LDS",
  "scalar-memory": "waiting for scalar loads",
  export: "waiting for exports",
  "counter-full": "waiting for room in a counter",
  barrier: "waiting at barriers",
  dependency: "waiting for ALU results",
  "alu-busy": "queueing for the vector ALU",
  "transcendental-busy": "queueing for the transcendental pipe",
  "matrix-busy": "queueing for the matrix pipe",
  "memory-busy": "queueing for LDS or vector memory",
  arbitration: "queueing for an issue slot",
  branch: "fetching after branches",
  sleep: "sleeping",
};

type Facts = Pick<Profile, "pipes" | "stalls" | "waveCycles" | "occupancy" | "busyUnits" | "computeUnits">;

export interface Evidence extends Facts, Pick<Profile, "scatteredAccesses"> {
  readonly accounts: readonly Account[];
  readonly traffic: TrafficSums;
  readonly capacity: Capacity;
}

const percent = (share: number): string => `${Math.round(100 * share)}%`;

const largest = <Name>(shares: readonly (readonly [Name, number])[]): readonly [Name, number] =>
  shares.reduce((most, entry) => (entry[1] > most[1] ? entry : most));

function busiestOf({ pipes, accounts, traffic, capacity, busyUnits }: Evidence): readonly [Resource, number] {
  const available = (capacity.unitCycles * capacity.memoryBandwidth) / busyUnits;
  const bandwidth = Math.min(1, ratio(memoryBytesOf(traffic, capacity.lineBytes), available));
  const shares = PIPES.map((pipe): [Resource, number] => [pipe, pipes[pipe].share]);
  const busiest = largest<Resource>([...shares, ["bandwidth", bandwidth]]);
  if (busiest[0] !== "vector") return busiest;
  // On some targets the ALU itself multiplies matrices, or computes transcendentals.
  const aluCyclesOf = (pipe: PipeName): number =>
    sumOf(accounts, ({ runs, demand }) => (demand.pipe === pipe ? runs * demand.aluCycles : 0));
  const [user] = largest(PIPES.map((pipe) => [pipe, aluCyclesOf(pipe)] as const));
  return pipes[user].share >= SATURATED ? [user, pipes[user].share] : busiest;
}

function wasteOf(by: Limit["by"], { traffic, capacity, scatteredAccesses }: Evidence): string | undefined {
  const conflicts = ratio(traffic.bankConflictCycles, traffic.ldsCycles * capacity.width);
  const extraLines = sumOf(scatteredAccesses, (access) => access.extraLines);
  const scattered = ratio(extraLines, traffic.lines);
  const usesLds = ["lds", "memory-busy", "barrier"].includes(by);
  const usesLines = ["memory", "memory-busy", "bandwidth", "vector-memory"].includes(by);
  if (usesLds && conflicts >= WASTEFUL) return `bank conflicts take ${percent(conflicts)} of LDS's time`;
  if (usesLines && scattered >= WASTEFUL) return `scattered accesses cause ${percent(scattered)} of the cache requests`;
  return undefined;
}

/**
 * What waves spend most time on. Issuing products and queueing for them is not what leaves the matrix pipe idle, so it is
 * left out, unless the rest is too little to explain that, as when SIMDs have no wave.
 */
function holdUpOf({ stalls, waveCycles, accounts }: Evidence, matrixShare: number): readonly [HoldUp, number] {
  const stalled = Object.entries(stalls) as [StallCause, number][];
  const issued = waveCycles - sumOf(stalled, ([, cycles]) => cycles);
  const products = sumOf(accounts, ({ demand, issueCycles }) => (demand.pipe === "matrix" ? issueCycles : 0));
  const rest = 1 - ratio(products + (stalls["matrix-busy"] ?? 0), waveCycles);
  if (matrixShare === 0 || rest < (1 - matrixShare) / 2) return largest<HoldUp>([["issue", issued], ...stalled]);
  return largest<HoldUp>([["issue", issued - products], ...stalled.filter(([cause]) => cause !== "matrix-busy")]);
}

function mainClauseOf(evidence: Evidence): Limit {
  const [resource, busy] = busiestOf(evidence);
  if (busy >= SATURATED) {
    return {
      by: resource,
      sentence: `Limited by ${RESOURCES[resource]}, which is in use ${percent(busy)} of the time`,
    };
  }
  const { waveCycles, occupancy } = evidence;
  const [by, cycles] = holdUpOf(evidence, resource === "matrix" ? busy : 0);
  const spent = `${HOLD_UPS[by]} (${percent(ratio(cycles, waveCycles))} of the waves' time)`;
  const left = `the busiest resource, ${RESOURCES[resource]}, is only ${percent(busy)} in use`;
  return { by, sentence: `Limited by ${spent}: with ${occupancy.achieved.toFixed(1)} waves per SIMD, ${left}` };
}

export function limitOf(evidence: Evidence): Limit {
  const { by, sentence } = mainClauseOf(evidence);
  const { busyUnits, computeUnits } = evidence;
  const idle = busyUnits < SATURATED * computeUnits && `the grid fills only ${busyUnits} of ${computeUnits} units`;
  const remarks = [wasteOf(by, evidence), idle].filter(Boolean).join(", and ");
  return { by, sentence: `${[sentence, remarks].filter(Boolean).join("; ")}.` };
}
