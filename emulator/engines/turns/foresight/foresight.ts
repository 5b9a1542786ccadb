import { limitReached } from "../../../../isa/errors.js";
import type { Group } from "../../../state/group.js";
import type { Wave } from "../../../state/wave.js";
import type { Machine } from "../../machine.js";
import type { CodeAhead } from "./code-ahead.js";
import { Exploration, likelierPoll, type Poll } from "./exploration.js";
import { SharedWords } from "./shared-words.js";
import { Stepper } from "./stepper.js";

// Foresight runs waves ahead on copies of their state, in which counters, the clock and memory that some wave may change
// are unknown. It takes every way that those leave open. If none leads to the end of a wave, the real one cannot either.

/** The shared words on which each running wave waits, by their index in the heap, with their values. */
export type Standstill = ReadonlyMap<Wave, ReadonlyMap<number, number>>;

type Explorations = Map<Wave, Exploration>;

const liveWavesOf = ({ waves }: Group): Wave[] => waves.filter(({ status }) => status !== "ended");

export class Foresight {
  constructor(
    private readonly machine: Machine,
    private readonly code: CodeAhead,
  ) {}

  /** Shows, in so many steps for each wave, that no wave can end unless one outside these groups stores. Sets `spinsAt`. */
  findStandstill(groups: readonly Group[], mostSteps: number): Standstill | undefined {
    const shared = new SharedWords(this.machine.heap);
    const stepper = new Stepper(this.machine, shared);
    const explore = (wave: Wave, passesBarriers: boolean): Exploration | undefined =>
      this.explore(wave, stepper, shared, passesBarriers, mostSteps);
    const found = new Map<Group, Explorations>();
    // A word may have been read before some wave was found to change it.
    const isSettled = (group: Group): boolean => {
      const explorations = found.get(group);
      return explorations !== undefined && ![...explorations.values()].some((one) => one.restsOnAny(shared.changing));
    };
    for (let open = groups; open.length > 0; open = groups.filter((group) => !isSettled(group))) {
      for (const group of open) {
        const explorations = exploreGroup(group, explore);
        if (!explorations) return undefined;
        found.set(group, explorations);
      }
    }
    return this.judge([...found.values()]);
  }

  private explore(
    wave: Wave,
    stepper: Stepper,
    { changing }: SharedWords,
    passesBarriers: boolean,
    mostSteps: number,
  ): Exploration | undefined {
    const known = changing.size;
    const closeHeads = new Set<number>();
    for (let stepsLeft = mostSteps; stepsLeft > 0; ) {
      const exploration = new Exploration(this.code, stepper, closeHeads, passesBarriers);
      if (exploration.run(wave, stepsLeft)) return exploration;
      // What was forgotten may have been the place in a short list of flags, so that loop is followed more closely.
      const head = [...exploration.forgetfulHeads].find((address) => !closeHeads.has(address));
      if (head === undefined) break;
      closeHeads.add(head);
      for (const word of [...changing].slice(known)) changing.delete(word);
      stepsLeft -= exploration.steps;
    }
    return undefined;
  }

  private judge(groups: readonly Explorations[]): Standstill | undefined {
    const standstill = new Map<Wave, ReadonlyMap<number, number>>();
    for (const explorations of groups) {
      for (const [wave, own] of explorations) {
        if (wave.status === "at-barrier") continue;
        // In a loop with a barrier, one wave usually polls for its whole group, and passes the value on through LDS.
        const team = own.signalsBarrier ? [...explorations.values()] : [own];
        const poll = team.reduce<Poll | undefined>((best, one) => likelierPoll(best, one.poll), undefined);
        if (!poll && team.some(({ forgetfulHeads }) => forgetfulHeads.size > 0)) return undefined;
        if (!poll) throw this.endlessLoop(wave);
        wave.spinsAt = poll.address;
        standstill.set(wave, new Map(team.flatMap(({ words }) => [...words])));
      }
    }
    return standstill;
  }

  private endlessLoop({ pc }: Wave): Error {
    const { locator } = this.machine;
    const place = `${locator.describe(pc)} (${locator.textAt(pc)})`;
    return limitReached(`${place}: the wave is in a loop that never ends, so it would pass any limit on instructions`);
  }
}

/** Barriers hold waves up, unless every wave can signal the next one. Gives nothing if some wave may end. */
function exploreGroup(
  group: Group,
  explore: (wave: Wave, passesBarriers: boolean) => Exploration | undefined,
): Explorations | undefined {
  const live = liveWavesOf(group);
  const explorations: Explorations = new Map();
  const neverEnds = (wave: Wave, passesBarriers: boolean): boolean => {
    const exploration = explore(wave, passesBarriers);
    if (exploration) explorations.set(wave, exploration);
    return exploration !== undefined;
  };
  const isReleased = (wave: Wave): boolean => group.waves.length === 1 || group.barriersReleased > wave.barriersPassed;
  const maySignal = (wave: Wave): boolean =>
    wave.barriersSignalled > group.barriersReleased || explorations.get(wave)?.signalsBarrier === true;

  if (!live.every((wave) => wave.status === "at-barrier" || neverEnds(wave, isReleased(wave)))) return undefined;
  if (live.every(maySignal) && !live.every((wave) => neverEnds(wave, true))) return undefined;
  return explorations;
}
