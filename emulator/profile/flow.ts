// The flow graph of a run. Long branches and jump tables are the jumps that waves made. The ways that no wave took are
// read from the code, so that a loop is whole even if it made one trip. Calls are no edges: each callee stands apart.
import { branchTarget } from "../../isa/semantics/jumps.js";
import { traitsOf } from "../../isa/semantics/traits/index.js";
import type { Locator } from "../code/locator.js";
import type { AccountsByAddress } from "./costs.js";
import type { Account } from "./ledger.js";
import { addTo, sumOf } from "./sums.js";

export interface FlowNode {
  readonly address: number;
  readonly end: number;
  readonly runs: number;
  /** How often a wave started here, or was called here. */
  readonly arrivals: number;
  /** With how often waves went that way. */
  readonly successors: Map<FlowNode, number>;
  readonly predecessors: Map<FlowNode, number>;
}

interface Step {
  readonly end: number;
  readonly goesOn: boolean;
  readonly target?: number;
}

function stepAt(address: number, locator: Locator): Step | undefined {
  const instruction = locator.isCode(address) ? locator.instructionAt(address) : undefined;
  if (!instruction) return undefined;
  const { branches, branchesOnCondition, jumpsToRegister, endsWave, traps, marksCodeEnd } = traitsOf(instruction);
  const end = address + instruction.size;
  const stops = (branches && !branchesOnCondition) || jumpsToRegister || endsWave || traps || marksCodeEnd;
  return {
    end,
    // A call that never returns may be the last instruction of its function.
    goesOn: !stops && locator.functionAt(end) === locator.functionAt(address),
    target: branchTarget(instruction, address),
  };
}

/** How often waves went from an instruction to each address. */
function waysFrom({ end, goesOn, target }: Step, accounts: readonly Account[]): Map<number, number> {
  const ways = new Map<number, number>(target === undefined ? [] : [[target, 0]]);
  for (const { jumps = [] } of accounts) for (const [address, count] of jumps) addTo(ways, address, count);
  const wentOn = sumOf(accounts, ({ runs }) => runs) - sumOf([...ways.values()], (count) => count);
  if (goesOn) addTo(ways, end, wentOn);
  return ways;
}

/** By address. */
export function flowOf(byAddress: AccountsByAddress, locator: Locator): FlowNode[] {
  const nodes = new Map<number, FlowNode>();
  const ways = new Map<FlowNode, Map<number, number>>();
  const reached = new Set(byAddress.keys());
  for (const address of reached) {
    const step = stepAt(address, locator);
    if (!step) continue;
    const accounts = byAddress.get(address) ?? [];
    const node: FlowNode = {
      address,
      end: step.end,
      runs: sumOf(accounts, ({ runs }) => runs),
      arrivals: sumOf(accounts, ({ arrivals }) => arrivals),
      successors: new Map(),
      predecessors: new Map(),
    };
    const onward = waysFrom(step, accounts);
    nodes.set(address, node);
    ways.set(node, onward);
    for (const next of onward.keys()) reached.add(next);
  }
  for (const [node, onward] of ways) {
    for (const [address, count] of onward) {
      const next = nodes.get(address);
      if (next) node.successors.set(next, count);
      next?.predecessors.set(node, count);
    }
  }
  return [...nodes.values()].sort((a, b) => a.address - b.address);
}
