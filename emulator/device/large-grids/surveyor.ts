import { limitReached } from "../../../isa/errors.js";
import type { Engine } from "../../engines/engine.js";
import type { EngineKind } from "../../engines/index.js";
import { Interpreter } from "../../engines/interpreter/interpreter.js";
import { Jit } from "../../engines/jit/jit.js";
import { PollWatch } from "../../engines/turns/poll-watch.js";
import { Scheduler } from "../../engines/turns/scheduler.js";
import { sumOf } from "../../profile/sums.js";
import { groupAtOrdinal, groupsAtOnce, ordinalOfGroup } from "../../state/clusters.js";
import type { Launch } from "../launch.js";
import type { LoadedCode } from "../loaded-code.js";
import type { Controls, Footprints } from "../options.js";

/** Ends a loop that would go on for ever without the groups that are left out. */
const MOST_INSTRUCTIONS = 400_000_000;
/** A wave that has seemed to wait so often, with no change in memory, waits for a group that is left out. */
const MOST_WAITS = 6;

/** What some teams do when they run alone. A *team* is a cluster, or else one group, numbered in the order of dispatch. */
export interface Survey {
  /** The instructions of each team. */
  readonly work: ReadonlyMap<number, number>;
  readonly footprints: Footprints;
}

/** Runs a part of a grid on the JIT with no checks, and leaves no trace of it. */
export class Surveyor {
  private readonly code: LoadedCode;
  /** The teams that have not started, the next one last. */
  private queue: number[] = [];
  private work = new Map<number, number>();

  constructor(code: LoadedCode) {
    this.code = code.twin({ engine: "jit", threads: 1, checks: new Set() }, this.engine);
  }

  /** Gives nothing if the teams do not come to an end. */
  async survey(launch: Launch, teams: readonly number[], controls: Controls): Promise<Survey | undefined> {
    this.queue = teams.toReversed();
    this.work = new Map();
    const { finished, footprints = new Map() } = await launch.variant(this.code, { keepsFootprints: true }).run({
      maxInstructions: Math.min(controls.maxInstructions, MOST_INSTRUCTIONS),
      signal: controls.signal,
      takesBack: () => true,
    });
    for (const region of footprints.keys()) launch.device.memory.shadows.drop(region, ["touched"]);
    return finished ? { work: this.work, footprints } : undefined;
  }

  private readonly engine: EngineKind = (machine, launcher, { seed, jitMode }) => {
    machine.observe({
      endGroup: ({ number, waves }) => {
        const { dispatch } = machine.launch;
        const team = Math.floor(ordinalOfGroup(dispatch, number) / groupsAtOnce(dispatch));
        this.work.set(team, (this.work.get(team) ?? 0) + sumOf(waves, ({ instructions }) => instructions));
      },
    });
    const nextGroup = (): number | undefined => {
      const { dispatch } = machine.launch;
      const team = this.queue.pop();
      return team === undefined ? undefined : groupAtOrdinal(dispatch, team * groupsAtOnce(dispatch));
    };
    const [jit, polls] = [new Jit(machine, new Interpreter(machine), jitMode), new PollWatch(machine)];
    // A batch would take groups that are not in the queue.
    const oneByOne: Engine = {
      startLaunch: () => jit.startLaunch(),
      run: (wave, instructions) => jit.run(wave, instructions),
      runTogether: (waves, instructions) => jit.runTogether(waves, instructions),
    };
    return () => {
      const scheduler = new Scheduler(machine, launcher, oneByOne, polls, nextGroup, seed);
      const park = polls.onWait;
      polls.onWait = (wave, wait, times) => {
        if (wait.isBeyondGroup && times > MOST_WAITS) throw limitReached("a wave waits for a group that is left out");
        park?.(wave, wait, times);
      };
      return scheduler;
    };
  };
}
