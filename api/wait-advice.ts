// Joins what a run measured at each wait with what every path through the code needs of it.
import type { Recording } from "../emulator/engines/cycle/recording.js";
import type { Profile, WaitCost } from "../emulator/profile/profile.js";
import { ratio } from "../emulator/profile/sums.js";
import type { Lateness } from "../emulator/profile/wait-account.js";
import type { CodeObject } from "../isa/code-object/types.js";
import { levelAfter, type Wait, waitText } from "../isa/counters/index.js";
import type { WaveSize } from "../isa/targets.js";
import { isPlainWait } from "../passes/dataflow/facts.js";
import type { FlowGraph, Node } from "../passes/dataflow/graph.js";
import { awaitedTogether, firstNeedOf } from "../passes/fix/first-need.js";
import { relaxWaits } from "../passes/fix/relax.js";
import { Linter } from "../passes/lint/index.js";

/** Each wait that can be weakened takes another pass over its function, so only the costliest are judged. */
const MOST_JUDGED = 64;
/** A wait is too early only if so many instructions could hide such a share of its stall. */
const LEAST_INSTRUCTIONS = 4;
const LEAST_HIDDEN = 0.05;

const addressOf = ({ machine }: Node): number => machine.address ?? -1;

function strengthOf(
  { cycles }: WaitCost,
  enough: Wait,
  { ofLevel }: Lateness,
  graph: FlowGraph,
): WaitCost["tooStrong"] {
  const left = [...ofLevel].map(([counter, levels]) => levels.get(levelAfter(enough, counter)) ?? 0);
  const spared = cycles - Math.max(0, ...left);
  return spared > 0 ? { enough: waitText(enough, graph.mode.target).join("; "), cycles: spared } : undefined;
}

/** Judges the waits of one function. */
class Adviser {
  private readonly nodes: ReadonlyMap<number, Node>;
  private readonly weaker: ReadonlyMap<Node, Wait>;

  constructor(
    private readonly graph: FlowGraph,
    private readonly judged: ReadonlySet<number>,
    /** The mean time of a run, by address. */
    private readonly times: ReadonlyMap<number, number>,
  ) {
    this.nodes = new Map(graph.nodes.map((node) => [addressOf(node), node]));
    this.weaker = relaxWaits(graph, (node) => judged.has(addressOf(node)));
  }

  advise(wait: WaitCost, lateness: Lateness): WaitCost | undefined {
    const node = this.nodes.get(wait.address);
    if (!node || !isPlainWait(node.facts) || !this.judged.has(wait.address)) return undefined;
    const enough = this.weaker.get(node);
    const tooStrong = enough && strengthOf(wait, enough, lateness, this.graph);
    const tooEarly = this.earlinessOf(wait, node, lateness);
    return {
      ...wait,
      tooStrong,
      tooEarly: tooEarly && tooEarly.cycles > (tooStrong?.cycles ?? 0) ? tooEarly : undefined,
    };
  }

  /** If each operation were awaited at its first need, the one with the most left to go would still stall. */
  private earlinessOf({ cycles }: WaitCost, wait: Node, { stalls, ofOperation }: Lateness): WaitCost["tooEarly"] {
    const cyclesOf = (node: Node): number => this.times.get(addressOf(node)) ?? 0;
    const awaited = [...ofOperation.keys()].flatMap((address) => this.nodes.get(address) ?? []);
    const operations = [...ofOperation].map(([address, late]) => {
      const load = this.nodes.get(address);
      const need =
        load && late > 0 ? firstNeedOf(this.graph, wait, awaitedTogether(load, awaited), cyclesOf) : undefined;
      return { address, late, need, left: late - stalls * (need?.cycles ?? 0) };
    });
    const { address, late, need } = operations.reduce((a, b) => (b.late > a.late ? b : a));
    const hidden = Math.round(late - Math.max(0, ...operations.map(({ left }) => left)));
    if (!need || need.instructions < LEAST_INSTRUCTIONS || hidden < LEAST_HIDDEN * cycles) return undefined;
    return { operation: address, neededAt: addressOf(need.node), cycles: hidden };
  }
}

/** A library may hold hundreds of other kernels, which would take long to read. */
function withoutOtherKernels(code: CodeObject, recordings: readonly Recording[]): CodeObject {
  const instructions = recordings.flatMap(({ profile }) => profile.instructions);
  const ran = new Set(instructions.map(({ at }) => code.functionAt(at.address)));
  const entries = new Set(code.kernels.map(({ entry }) => entry));
  return { ...code, functions: code.functions.filter((symbol) => ran.has(symbol) || !entries.has(symbol.address)) };
}

function advised({ profile, lateness }: Recording, graphs: readonly FlowGraph[]): Profile {
  const judged = new Set(profile.waits.slice(0, MOST_JUDGED).map(({ address }) => address));
  const times = new Map(
    profile.instructions.map(({ at, runs, issueCycles, stallCycles }) => [
      at.address,
      ratio(issueCycles + stallCycles, runs),
    ]),
  );
  const advisers = graphs
    .filter(({ nodes }) => nodes.some((node) => judged.has(addressOf(node))))
    .map((graph) => new Adviser(graph, judged, times));
  const withAdvice = (wait: WaitCost): WaitCost => {
    const measured = lateness.get(wait.address);
    return (measured && advisers.map((adviser) => adviser.advise(wait, measured)).find(Boolean)) ?? wait;
  };
  return { ...profile, waits: profile.waits.map(withAdvice) };
}

/** Says which waits of each profile are too strong or too early. Code that `lint` cannot read gets no advice. */
export async function withWaitAdvice(
  recordings: readonly Recording[],
  code: CodeObject,
  waveSize: WaveSize,
): Promise<Profile[]> {
  if (recordings.every(({ profile }) => profile.waits.length === 0)) return recordings.map(({ profile }) => profile);
  const { calls } = (await Linter.load(code.target)).read(withoutOtherKernels(code, recordings), waveSize);
  return recordings.map((recording) => advised(recording, calls.graphs));
}
