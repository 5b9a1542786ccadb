import { errorOf } from "../elements/compare.js";
import type { Entrant, Trial } from "./build.js";
import type { PrintedLines } from "./printed-lines.js";
import { release, type Suspects, type Tally, valuesIn } from "./suspects.js";

/** A float sum that varies is still wrong if the builds lie this many times further apart than it has ever moved. */
const FLOAT_MARGIN = 64;

/** How far each suspect has moved within a build. */
class Movements {
  private readonly furthest = new Map<number, number>();

  constructor(readonly suspects: Suspects) {}

  note(entrant: Entrant, trial: Trial): void {
    const [usual, other] = [entrant, trial].map((one) => valuesIn(one, this.suspects));
    for (const index of this.suspects.indices) {
      const [a, b] = [usual(index), other(index)];
      if (Object.is(a, b)) continue;
      const distance = this.suspects.type.kind === "float" ? errorOf(a, b) : Number.POSITIVE_INFINITY;
      this.furthest.set(index, Math.max(this.furthest.get(index) ?? 0, distance));
    }
  }

  /** Gives how many it has let go. A distance of NaN is beyond all. */
  release(entrants: readonly Entrant[]): number {
    const [first, ...others] = entrants.map((entrant) => valuesIn(entrant, this.suspects));
    return release(this.suspects, (index) => {
      const moved = this.furthest.get(index);
      if (moved === undefined) return false;
      const isWithin = (other: typeof first): boolean => errorOf(first(index), other(index)) <= FLOAT_MARGIN * moved;
      return !Number.isFinite(moved) || others.every(isWithin);
    });
  }
}

export interface Doubts {
  readonly entrants: readonly Entrant[];
  readonly suspects: readonly Suspects[];
  readonly printed: PrintedLines;
  readonly tally: Tally;
}

/** Lets go of whatever changes in a build's further runs. It runs no more than it must. */
export async function releaseVarying(
  { entrants, suspects, printed, tally }: Doubts,
  reason: "unset" | "order",
  runsOf: (entrant: Entrant) => AsyncGenerator<Trial>,
): Promise<void> {
  const isSettled = (): boolean => suspects.every(({ indices }) => indices.length === 0) && !printed.difference;
  const all = suspects.map((some) => new Movements(some));
  for (const entrant of entrants) {
    if (isSettled()) return;
    for await (const trial of runsOf(entrant)) {
      for (const movements of all) {
        movements.note(entrant, trial);
        tally.leaveOut(movements.suspects.output.name, reason, movements.release(entrants));
      }
      printed.releaseVarying(entrant, trial, reason);
      if (isSettled()) return;
    }
  }
}
