import type { SourceFrame } from "../../isa/finding.js";
import type { Locator } from "../code/locator.js";
import { totalStalls } from "./causes.js";
import type { Account, Ledger } from "./ledger.js";
import { type LoopShape, loopsByAddress } from "./loop-shapes.js";
import { ownLineOf } from "./own-line.js";
import { busyCyclesOf } from "./pipes.js";
import type { AddressRange, Loop } from "./profile.js";
import { ratio, rounded, sumOf } from "./sums.js";

function rangesOf({ nodes }: LoopShape): AddressRange[] {
  const ranges: { start: number; end: number }[] = [];
  for (const { address, end } of nodes) {
    const last = ranges.at(-1);
    if (last?.end === address) last.end = end;
    else ranges.push({ start: address, end });
  }
  return ranges;
}

/** A branch that the compiler made up has no line, and then the nearest one before it stands in. */
function lineOf({ nodes, latch }: LoopShape, locator: Locator): SourceFrame {
  const place = nodes.indexOf(latch) + 1;
  for (const { address } of [...nodes.slice(place), ...nodes.slice(0, place)].reverse()) {
    const { file, line } = ownLineOf(locator.locate(address));
    if (file && line) return { file, line };
  }
  return {};
}

/** The accounts of each loop's own code, and of all that ran under its calls. */
function accountsOfLoops(shapes: readonly LoopShape[], ledgers: readonly Ledger[]): Map<LoopShape, Account[]> {
  const around = loopsByAddress(shapes);
  const members = new Map(shapes.map((shape): [LoopShape, Account[]] => [shape, []]));
  for (const { calls, accounts } of ledgers) {
    const callers = calls.flatMap((call) => around.get(call) ?? []);
    for (const [address, account] of accounts) {
      for (const shape of new Set([...callers, ...(around.get(address) ?? [])])) members.get(shape)?.push(account);
    }
  }
  return members;
}

const depthOf = ({ parent }: LoopShape): number => (parent ? depthOf(parent) + 1 : 0);

export function loopsOf(shapes: readonly LoopShape[], ledgers: readonly Ledger[], locator: Locator): Loop[] {
  return [...accountsOfLoops(shapes, ledgers)].map(([shape, accounts], index) => {
    const { parent, head, nodes, entries, trips } = shape;
    const issueCycles = sumOf(accounts, (account) => account.issueCycles);
    const stalls = totalStalls(accounts);
    const cycles = issueCycles + sumOf(Object.values(stalls), (stalled) => stalled);
    return {
      number: index + 1,
      parent: parent && shapes.indexOf(parent) + 1,
      depth: depthOf(shape),
      function: locator.functionAt(head.address),
      head: head.address,
      last: nodes[nodes.length - 1].address,
      ranges: rangesOf(shape),
      ...lineOf(shape, locator),
      entries,
      trips,
      cycles,
      cyclesPerTrip: rounded(ratio(cycles, trips), 1),
      issueCycles,
      stalls,
      busyCycles: busyCyclesOf(accounts),
    };
  });
}
