import { sumOf } from "./sums.js";

/** Why a wave could not issue its next instruction. Timelines hold an index into this list. */
export const STALL_CAUSES = [
  "vector-memory",
  "lds",
  "scalar-memory",
  "export",
  "counter-full",
  "barrier",
  "dependency",
  "alu-busy",
  "transcendental-busy",
  "matrix-busy",
  "memory-busy",
  "arbitration",
  "branch",
  "sleep",
] as const;

export type StallCause = (typeof STALL_CAUSES)[number];

export const STALL_MEANINGS: Readonly<Record<StallCause, string>> = {
  "vector-memory": "waiting for global memory or scratch",
  lds: "waiting for LDS",
  "scalar-memory": "waiting for a scalar load or a message",
  export: "waiting for an export or a parameter load",
  "counter-full": "a wait counter is at its maximum",
  barrier: "waiting for the other waves of the group",
  dependency: "waiting for an ALU result",
  "alu-busy": "the vector ALU is in use",
  "transcendental-busy": "the transcendental pipe is in use",
  "matrix-busy": "the matrix core is in use",
  "memory-busy": "the queue to LDS or vector memory is full",
  arbitration: "another wave took the issue slot",
  branch: "fetching after a branch",
  sleep: "s_sleep, s_nop or a spin loop",
};

/** Cycles summed over waves. A cause with none is left out. */
export type Stalls = Readonly<Partial<Record<StallCause, number>>>;

/** The sums by cause, largest first. */
export function totalStalls(parts: readonly { readonly stalls: Stalls }[]): Stalls {
  const totals = STALL_CAUSES.map((cause) => [cause, sumOf(parts, ({ stalls }) => stalls[cause] ?? 0)] as const);
  return Object.fromEntries(totals.filter(([, cycles]) => cycles > 0).sort((a, b) => b[1] - a[1]));
}
