import type { LineCost, Loop, SourceLine } from "../../../emulator/profile/profile.js";
import type { Subject } from "../../profile/ranking.js";
import type { PageCost, PageLaunch } from "../data.js";
import { lineKey, type Program } from "./program.js";
import { shareOf } from "./wording.js";

const greatest = (values: readonly number[]): number => values.reduce((most, value) => Math.max(most, value), 1);

/** The figures of one launch, indexed. With no launch there are none. */
export class Costs {
  /** What bars and heat are scaled to. */
  readonly most: { readonly stall: number; readonly instruction: number; readonly line: number };
  private readonly byAddress: ReadonlyMap<number, PageCost>;
  private readonly byLine: ReadonlyMap<string, LineCost>;
  private readonly loopsByAddress = new Map<number, readonly Loop[]>();

  constructor(
    program: Program,
    readonly launch?: PageLaunch,
  ) {
    const { costs = [], lines = [], loops = [] } = launch ?? {};
    this.byAddress = new Map(costs.map((cost) => [cost.address, cost]));
    this.byLine = new Map(lines.map((cost) => [lineKey(cost), cost]));
    this.most = {
      stall: greatest(costs.map(({ stallCycles }) => stallCycles)),
      instruction: greatest(costs.map(({ cost }) => cost)),
      line: greatest(lines.map(({ cost }) => cost)),
    };
    // A loop comes before those inside it, which then take their own code from it.
    for (const loop of loops) {
      const nest = [...this.loopsAt(loop.head), loop];
      for (const address of loop.ranges.flatMap((range) => program.addressesIn(range))) {
        this.loopsByAddress.set(address, nest);
      }
    }
  }

  at(address: number): PageCost | undefined {
    return this.byAddress.get(address);
  }

  ofLine(line: SourceLine): LineCost | undefined {
    return this.byLine.get(lineKey(line));
  }

  loop(number: number): Loop | undefined {
    return this.launch?.loops[number - 1];
  }

  /** Outermost first. */
  loopsAt(address: number): readonly Loop[] {
    return this.loopsByAddress.get(address) ?? [];
  }

  /** Of the cycles of all waves. */
  share(cycles: number): string {
    return shareOf(cycles, this.launch?.waveCycles ?? 0);
  }

  /** A line, or in code that has none an instruction. */
  costliest(): Subject | undefined {
    const [line] = this.launch?.lines ?? [];
    if (line) return { file: line.file, line: line.line };
    const [address] = this.costliestFirst([...this.byAddress.keys()]);
    return address === undefined ? undefined : { address };
  }

  costliestFirst(addresses: readonly number[]): number[] {
    return addresses.toSorted((a, b) => (this.at(b)?.cost ?? 0) - (this.at(a)?.cost ?? 0));
  }
}
