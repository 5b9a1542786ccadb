// Runs the unchanged code once, and follows beside each wave the scoreboard that it would have under each mutant. That
// tells which mutants can share a run, and what to look for in it. It decides no verdict.
import { lanesInConflict } from "#emulator/checks/waits/lanes-in-flight.js";
import { isOwed } from "#emulator/checks/waits/return-in-flight.js";
import { isEmpty } from "#emulator/state/lanes.js";
import { COUNTER_COUNT } from "#isa/counters/index.js";
import { countFor, mainClash } from "#isa/rules/in-flight.js";
import { mutantsOf } from "./mutants.js";

/** Names one run of one instruction, in any engine. */
export const momentOf = ({ launch }, { group, index, instructions }) =>
  `${launch.number}.${group.number}.${index}.${instructions}`;

/** Names one count of one wait. */
export const countKey = (address, counter) => address * COUNTER_COUNT + counter;

/**
 * Gives the outcome of the unchanged code, and its mutants in the order of their first execution. Each gains:
 * - `fault`, if one is expected: its `moment` and `address`, the `pending` operation, and the `waits` that its wave runs,
 *   among which it starts at the time `from` and shows at the time `to`;
 * - `coveredBy`: the counts of later waits that made up for it;
 * - `mayRace`: whether it left more accesses pending at a barrier.
 */
export async function forecast(subject) {
  const mutantsAt = new Map();
  const original = await subject.run([], { watch: (machine) => new Forecaster(machine, mutantsAt) });
  return { original, mutants: [...mutantsAt.values()].flat() };
}

const countOn = (counter, { scoreboard }) => scoreboard.filter(({ event }) => event.counter === counter).length;
const accessCount = ({ scoreboard }) => scoreboard.filter(({ event }) => event.memory !== "scalar").length;

class Forecaster {
  /** By wave: its path `state`, the `waits` that it has run, and a `ghost` for each mutant whose state would differ. */
  courses = new WeakMap();
  /** By mutant: its site. */
  sites = new Map();

  constructor(machine, mutantsAt) {
    this.machine = machine;
    this.mutantsAt = mutantsAt;
  }

  startGroup({ waves }) {
    for (const wave of waves) {
      wave.watchers++;
      this.courses.set(wave, { state: this.machine.paths.stateOf(wave), waits: [], ghosts: [] });
    }
  }

  instruction(wave, site) {
    const course = this.courses.get(wave);
    const state = this.machine.paths.stateOf(wave);
    if (site.wait) this.addGhosts(wave, site, course);
    if (course.ghosts.length > 0) {
      for (const ghost of course.ghosts) this.step(wave, site, ghost, course.state, state);
      course.ghosts = course.ghosts.filter((ghost) => ghost.state !== state && !ghost.mutant.fault);
    }
    course.state = state;
  }

  return(wave, site) {
    for (const ghost of this.courses.get(wave).ghosts) {
      const owed = ghost.state.scoreboard.findLast((pending) => isOwed(wave, pending));
      if (owed) this.expectFault(wave, site, ghost, owed);
    }
  }

  signalBarrier(wave) {
    const { ghosts, state } = this.courses.get(wave);
    for (const ghost of ghosts) if (accessCount(ghost.state) > accessCount(state)) ghost.mutant.mayRace = true;
  }

  addGhosts(wave, site, { state, waits, ghosts }) {
    waits.push({ address: site.address, time: wave.instructions });
    if (!this.mutantsAt.has(site.address)) {
      const mutants = mutantsOf(site, this.machine.target).map((mutant) => ({ ...mutant, coveredBy: new Set() }));
      this.mutantsAt.set(site.address, mutants);
    }
    for (const mutant of this.mutantsAt.get(site.address)) {
      if (mutant.fault || ghosts.some((ghost) => ghost.mutant === mutant)) continue;
      ghosts.push({ mutant, state, since: wave.instructions });
    }
  }

  /** `before` and `after` are the states of the unchanged code. */
  step(wave, site, ghost, before, after) {
    const { paths, target } = this.machine;
    const { mutant } = ghost;
    const isOwn = mutant.address === site.address;
    const { next, conflicts } = paths.step(ghost.state, isOwn ? this.siteOf(mutant, site) : site);
    const real = conflicts.filter((conflict) => !isEmpty(lanesInConflict(wave, site, conflict)));
    if (real.length > 0) {
      const countOf = (conflict) => countFor(conflict, conflict.pending.event, conflict.pending.younger, target);
      this.expectFault(wave, site, ghost, mainClash(real, countOf).pending);
    }
    if (site.wait && ghost.state !== before) {
      for (const counter of mutant.counters) {
        const surplus = countOn(counter, ghost.state) - countOn(counter, before);
        const isCovered = countOn(counter, next) - countOn(counter, after) < surplus;
        if (isCovered && !isOwn) mutant.coveredBy.add(countKey(site.address, counter));
      }
    }
    ghost.state = next;
  }

  siteOf(mutant, site) {
    if (!this.sites.has(mutant)) this.sites.set(mutant, Object.create(site, { wait: { value: mutant.wait } }));
    return this.sites.get(mutant);
  }

  expectFault(wave, site, { mutant, since }, pending) {
    mutant.fault ??= {
      moment: momentOf(this.machine, wave),
      address: site.address,
      pending: pending.site.address,
      waits: this.courses.get(wave).waits,
      from: since,
      to: wave.instructions,
    };
  }
}
