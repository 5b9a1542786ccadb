import type { Wait } from "../../isa/counters/index.js";
import { type Hazard, type HazardState, INITIAL_STATE, needsWaitStates, step } from "../../isa/wait-states/index.js";
import type { Machine } from "../machine.js";
import type { Site } from "../program/site.js";
import { Field } from "../state/layout.js";
import type { Wave } from "../state/wave.js";
import { afterIssue, afterWait, type Conflict, conflictsOf, keyOfScoreboard, type Scoreboard } from "./scoreboard.js";

// Pending loads and wait states depend only on the instructions that a wave has issued. So they form an automaton
// whose states and steps are made once and shared by all waves. A wave holds just the number of its state.

export interface PathState {
  readonly id: number;
  readonly scoreboard: Scoreboard;
  readonly hazards: HazardState;
  readonly steps: Map<Site, PathStep>;
}

export interface PathStep {
  readonly next: PathState;
  readonly conflicts: readonly Conflict[];
  readonly hazards: readonly Hazard[];
  /** Whether checks must look at the wave itself. */
  readonly isSuspect: boolean;
}

export class Paths {
  private readonly states: PathState[] = [];
  private readonly byKey = new Map<string, PathState>();
  private readonly checksWaitStates: boolean;
  private readonly keepsScoreboard: boolean;

  constructor(private readonly machine: Machine) {
    this.checksWaitStates = machine.rules.has("wait-states") && needsWaitStates(machine);
    this.keepsScoreboard = machine.checksAny("missing-wait", "overwrite-in-flight", "return-in-flight");
    this.intern([], INITIAL_STATE);
  }

  /** Whether any rule needs the automaton. If not, every wave stays in state 0. */
  get isActive(): boolean {
    return this.checksWaitStates || this.keepsScoreboard;
  }

  stateOf(wave: Wave): PathState {
    return this.states[wave.scalar(Field.pathState)];
  }

  step(state: PathState, site: Site): PathStep {
    const known = state.steps.get(site);
    if (known) return known;
    const computed = this.compute(state, site);
    state.steps.set(site, computed);
    return computed;
  }

  afterWait(state: PathState, wait: Wait): PathState {
    return this.intern(afterWait(state.scoreboard, wait), state.hazards);
  }

  private compute(state: PathState, site: Site): PathStep {
    const { target, waveSize } = this.machine;
    const waited = site.wait ? afterWait(state.scoreboard, site.wait) : state.scoreboard;
    const conflicts = conflictsOf(waited, site);
    const scoreboard = this.keepsScoreboard ? afterIssue(waited, site, target) : waited;
    const { state: hazardState, hazards } = this.checksWaitStates
      ? step(state.hazards, site.instruction, site.address, { target, waveSize })
      : { state: state.hazards, hazards: [] };
    const isUnchanged = scoreboard === state.scoreboard && hazardState === state.hazards;
    const next = isUnchanged ? state : this.intern(scoreboard, hazardState);
    return { next, conflicts, hazards, isSuspect: conflicts.length > 0 || hazards.length > 0 };
  }

  private intern(scoreboard: Scoreboard, hazards: HazardState): PathState {
    const key = `${keyOfScoreboard(scoreboard)}|${hazards.key}`;
    const known = this.byKey.get(key);
    if (known) return known;
    const state = { id: this.states.length, scoreboard, hazards, steps: new Map() };
    this.states.push(state);
    this.byKey.set(key, state);
    return state;
  }
}
