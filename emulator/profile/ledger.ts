import type { Site } from "../code/site.js";
import type { StallCause } from "./causes.js";
import type { PipeName } from "./profile.js";
import type { TrafficSums } from "./traffic.js";

/** What one run of an instruction takes of the vector ALU, and of its own pipe if that lies beside the ALU. */
export interface Demand {
  readonly pipe: PipeName | undefined;
  readonly aluCycles: number;
  readonly ownCycles: number;
}

/** What waves did at one address. */
export class Account {
  runs = 0;
  /** The sum of the active lanes over all runs of a vector instruction. */
  lanes = 0;
  issueCycles = 0;
  readonly stalls: Partial<Record<StallCause, number>> = {};
  /** How often a wave started here, or was called here. */
  arrivals = 0;
  /** How often waves went on elsewhere than to the next instruction, by address. A call counts as going on to its return. */
  jumps: Map<number, number> | undefined;
  traffic: TrafficSums | undefined;

  constructor(
    readonly site: Site,
    readonly demand: Demand,
  ) {}
}

/** The accounts of the code that ran under one chain of calls, so that a loop can be charged for what it calls. */
export class Ledger {
  readonly accounts = new Map<number, Account>();
  private readonly callees = new Map<number, Ledger>();

  /** `calls` are the addresses of the calls that lead here. */
  constructor(readonly calls: readonly number[] = []) {}

  /** A call that is already in the chain adds nothing, so recursion needs few ledgers and counts no cycle twice. */
  under(call: number): Ledger {
    if (this.calls.includes(call)) return this;
    const ledger = this.callees.get(call) ?? new Ledger([...this.calls, call]);
    this.callees.set(call, ledger);
    return ledger;
  }

  /** It and all that lie under it. */
  all(): Ledger[] {
    const ledgers: Ledger[] = [this];
    for (const { callees } of ledgers) ledgers.push(...callees.values());
    return ledgers;
  }
}
