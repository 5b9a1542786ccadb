// Runs groups, waves and lanes in an order that the hardware might choose too, and with another clock.
import type { Check } from "../checks/check.js";
import type { Site } from "../code/site.js";
import type { Engine } from "../engines/engine.js";
import type { EngineKind } from "../engines/index.js";
import { Interpreter } from "../engines/interpreter/interpreter.js";
import { Jit } from "../engines/jit/jit.js";
import type { Machine } from "../engines/machine.js";
import type { GroupQueue } from "../engines/runner.js";
import { PollWatch } from "../engines/turns/poll-watch.js";
import { Scheduler } from "../engines/turns/scheduler.js";
import type { Group } from "../state/group.js";
import type { Wave } from "../state/wave.js";
import { writesBeyondLane } from "./probe.js";

export interface Order {
  /** Sorts the groups of a launch, the waves of a group, or the lanes of an access, in place. */
  arrange<Item>(items: Item[]): void;
  /** How many instructions a wave runs before the next. Absent: it runs until it must wait. */
  readonly turn?: () => number;
  /** How much further the clock has gone each time that it is read. */
  readonly delay: () => number;
}

class InterpreterWithDelays extends Interpreter {
  private delay = 0;

  constructor(
    machine: Machine,
    private readonly order: Order,
  ) {
    super(machine);
  }

  override step(wave: Wave, site: Site): void {
    if (site.readsClock) this.delay += this.order.delay();
    const ahead = site.readsClock ? this.delay : 0;
    // A wave's clock is its count of instructions.
    wave.instructions += ahead;
    super.step(wave, site);
    wave.instructions -= ahead;
  }
}

/** An observer is the last to see an access, and the data then moves in the order of its lanes. */
function laneArranger(order: Order): Check {
  return {
    watches: (site) => writesBeyondLane(site) || site.readsClock,
    access: (_wave, _site, { kind }, { lanes }) => (kind === "load" ? undefined : order.arrange(lanes)),
  };
}

/** The scheduler offers a turn to each wave. This lets all but the one that the order prefers pass. */
function inTurns(engine: Engine, order: Order): Engine {
  const queues = new WeakMap<Group, Wave[]>();
  function isFirst(wave: Wave): boolean {
    let queue = queues.get(wave.group);
    if (!queue) {
      queue = [...wave.group.waves];
      order.arrange(queue);
      queues.set(wave.group, queue);
    }
    return queue.find(({ status }) => status === "ready") === wave;
  }
  return {
    startLaunch: () => engine.startLaunch?.(),
    run(wave, instructions) {
      if (order.turn) engine.run(wave, Math.min(order.turn(), instructions));
      else if (isFirst(wave)) engine.run(wave, instructions);
    },
  };
}

function arrangedGroups(nextGroup: GroupQueue, order: Order): GroupQueue {
  const numbers: number[] = [];
  for (let number = nextGroup(); number !== undefined; number = nextGroup()) numbers.push(number);
  order.arrange(numbers);
  let taken = 0;
  return () => numbers[taken++];
}

/** For one thread. Translated code is faster, but overruns a short turn. */
export function engineInOrder(order: Order, translates: boolean): EngineKind {
  return (machine, launcher) => {
    machine.observe(laneArranger(order));
    const interpreter = new InterpreterWithDelays(machine, order);
    const engine = inTurns(translates ? new Jit(machine, interpreter, undefined) : interpreter, order);
    const polls = new PollWatch(machine);
    return (nextGroup) => new Scheduler(machine, launcher, engine, polls, arrangedGroups(nextGroup, order), 0);
  };
}
