// Hands out programs and reductions to the threads. What it finds does not depend on how many there are.
import type { Lead, Reduced, Tried } from "../../fuzz/tasks.js";
import type { Thread } from "./thread.js";

export interface Distinct {
  /** The shortest, and of those the earliest. */
  readonly best: Reduced;
  /** The programs that failed in this way. */
  readonly numbers: readonly number[];
}

export interface Watcher {
  mayStartProgram(): boolean;
  /** A failure is new, or has a better example than `old`. */
  onBest(best: Reduced, old?: Reduced): void;
}

export const linesOf = ({ ir }: Reduced): number => ir.split("\n").length - 1;

export class Campaign {
  readonly totals = { programs: 0, builds: 0, declined: 0 };
  private started = 0;
  /** Those that finished before an earlier program did. */
  private readonly early = new Map<number, Tried>();
  private readonly leads: Lead[] = [];
  /** Both by signature. */
  private readonly best = new Map<string, Reduced>();
  private readonly numbers = new Map<string, number[]>();

  constructor(
    private readonly count: number,
    private readonly watcher: Watcher,
  ) {}

  get failures(): Distinct[] {
    const all = [...this.best].map(([signature, best]) => ({
      best,
      numbers: (this.numbers.get(signature) ?? []).toSorted((a, b) => a - b),
    }));
    return all.sort((a, b) => a.numbers[0] - b.numbers[0] || a.best.signature.localeCompare(b.best.signature));
  }

  async keepBusy(thread: Thread): Promise<void> {
    for (;;) {
      const lead = this.leads.shift();
      if (lead) this.addReduced(await thread.reduce(lead));
      else if (this.started < this.count && this.watcher.mayStartProgram()) await this.tryNext(thread);
      else return;
    }
  }

  private async tryNext(thread: Thread): Promise<void> {
    const { totals, early } = this;
    const number = this.started++;
    early.set(number, await thread.tryProgram(number));
    for (let tried = early.get(totals.programs); tried; tried = early.get(totals.programs)) {
      early.delete(totals.programs++);
      totals.builds += tried.builds;
      totals.declined += tried.declined;
      for (const lead of tried.leads) this.addLead(lead);
    }
  }

  /** Where the cause is plain without reducing, only its first program is reduced. */
  private addLead(lead: Lead): void {
    const isKnown = lead.cause !== undefined && this.numbers.has(lead.cause);
    if (lead.cause !== undefined) this.note(lead.cause, lead.number);
    if (!isKnown) this.leads.push(lead);
  }

  private addReduced(reduced: Reduced): void {
    const { signature, cause, number } = reduced;
    if (cause === undefined) this.note(signature, number);
    const old = this.best.get(signature);
    if (old && (linesOf(old) - linesOf(reduced) || old.number - number) < 0) return;
    this.best.set(signature, reduced);
    this.watcher.onBest(reduced, old);
  }

  private note(signature: string, number: number): void {
    const numbers = this.numbers.get(signature) ?? [];
    numbers.push(number);
    this.numbers.set(signature, numbers);
  }
}
