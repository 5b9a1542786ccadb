import type { Group } from "../../state/group.js";
import type { Standstill } from "./foresight/foresight.js";
import type { PollWatch } from "./poll-watch.js";

/** How long the resident groups run before a look: at first, and after one has found a standstill. */
const FIRST_INTERVAL = 1 << 16;
const SHORTEST_INTERVAL = 1 << 11;
const INTERVAL_GROWTH = 3;

/** A step of foresight costs as much as some hundred translated instructions, so long loops can afford few. */
const Effort = {
  ordinary: { steps: 64, instructionsPerStep: 1 << 14 },
  waiting: { steps: 4096, instructionsPerStep: 1 << 8 },
} as const;
const MOST_STEPS = 1 << 17;

/** Decides when to look for a standstill, and how hard. Looks that find none grow rarer. */
export class Lookout {
  private interval = FIRST_INTERVAL;
  private since = 0;

  constructor(private readonly polls: PollWatch) {}

  /** When a group comes or goes. Times are the instructions that the attempt has run. */
  noteProgress(time: number): void {
    this.since = time;
  }

  isDue(time: number): boolean {
    return time - this.since >= this.interval;
  }

  look(groups: readonly Group[], time: number): Standstill | undefined {
    const running = groups.flatMap(({ waves }) => waves).filter(({ status }) => status !== "ended");
    const isWaiting = running.some((wave) => this.polls.seemsToWait(wave));
    const { steps, instructionsPerStep } = isWaiting ? Effort.waiting : Effort.ordinary;
    const mostSteps = Math.min(steps + this.interval / instructionsPerStep, MOST_STEPS);
    const standstill = this.polls.foresight.findStandstill(groups, mostSteps);
    this.interval = standstill ? SHORTEST_INTERVAL : INTERVAL_GROWTH * this.interval;
    this.since = time;
    return standstill;
  }
}
