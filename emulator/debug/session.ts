import type { CodeObject } from "../../isa/code-object/types.js";
import { loadInstructionSet } from "../../isa/encoding/index.js";
import { badInput } from "../../isa/errors.js";
import { type Finding, findingKey } from "../../isa/finding.js";
import { finalBuffers } from "../device/final-state.js";
import type { Job } from "../device/job.js";
import type { RunOptions } from "../device/options.js";
import { type Outcome, runJob } from "../device/run-job.js";
import type { Machine } from "../engines/machine.js";
import { type Extent, wholeOf } from "../memory/address-space.js";
import type { Wave } from "../state/wave.js";
import { type Breakpoint, Breakpoints } from "./breakpoints.js";
import { History } from "./history.js";
import { type Ending, idOf, type PlaybackSetup, type Sighting, type WaveId } from "./playback.js";
import { backwards, forwards, type Position, positionOf, type Stride } from "./stride.js";

export type Reason =
  | { readonly kind: "arrived" | "start" | "interrupted" }
  | { readonly kind: "wave-ended"; readonly wave: WaveId }
  | { readonly kind: "breakpoint"; readonly breakpoint: Breakpoint }
  | Ending;

export interface Stop {
  readonly reason: Reason;
  /** The findings that were met on the way, or that the next instruction will show. */
  readonly findings: readonly Finding[];
}

/** Where and why to stop. */
interface Target {
  readonly reason: Reason;
  /** Set if that moment has passed. */
  readonly time?: number;
  /** The wave to choose, if it is not the one about to run. */
  readonly wave?: Wave;
}

type PastTarget = Target & { readonly time: number };

/** Is asked before each instruction of any wave. */
type Goal = (wave: Wave) => Target | undefined;

const ARRIVED: Reason = { kind: "arrived" };
const START: PastTarget = { reason: { kind: "start" }, time: 0 };

/** A run under the user's control. Every stop is before an instruction of the chosen wave. */
export class Session {
  readonly breakpoints = new Breakpoints();
  readonly code: CodeObject;
  /** The chosen wave. There is none once the run has finished. */
  wave: Wave | undefined;
  private readonly history: History;
  /** The keys of the findings that a stop has given. */
  private announced = new Set<string>();
  /** How many instructions each wave had run when it last stopped, so that it can leave a breakpoint. */
  private readonly stoppedAfter = new WeakMap<Wave, number>();

  private constructor(private readonly setup: PlaybackSetup) {
    this.code = setup.job.code;
    this.history = new History(setup);
  }

  /** Runs the job once, to learn which memory the race checks must follow, and stops at its first instruction. */
  static async open(job: Job, options: RunOptions): Promise<Session> {
    const { hints } = await runJob(job, { ...options, threads: 1, lendsMemory: false });
    const session = new Session({ job, options, hints, instructionSet: await loadInstructionSet(job.code.target) });
    await session.history.move(undefined, () => true);
    session.wave = session.history.playback.latestWave;
    const { ending } = session.history.playback;
    if (ending?.kind === "failed") throw ending.error;
    return session;
  }

  get machine(): Machine {
    return this.history.playback.machine;
  }

  get waves(): Wave[] {
    return this.history.playback.residentWaves;
  }

  /** All that the present launch can address, by name. */
  get buffers(): Map<string, Extent> {
    const { loaded, machine } = this.history.playback;
    const { kernargs, packet } = machine.launch;
    const others = [loaded.code.image, kernargs, packet].map((region) => [region.name, wholeOf(region)] as const);
    return new Map([...others, ...loaded.buffers]);
  }

  /** The run so far. */
  get outcome(): Outcome {
    const { loaded, findings, time, wavesStarted, ending } = this.history.playback;
    return {
      findings,
      dispatches: loaded.job.dispatches,
      buffers: finalBuffers(loaded, true),
      stats: { instructions: time, waves: wavesStarted, seconds: 0, threads: 1 },
      executed: loaded.code.executed,
      regions: loaded.device.memory.regions.all,
      hints: this.setup.hints,
      recordings: [],
      finished: ending?.kind === "finished",
      error: ending?.kind === "failed" ? ending.error : undefined,
    };
  }

  chosenWave(): Wave {
    if (!this.wave) throw badInput("the run has finished, so there is no wave; go back, or use start");
    return this.wave;
  }

  restart(): Promise<Stop> {
    return this.goBack(START);
  }

  continue(signal?: AbortSignal): Promise<Stop> {
    return this.goForward(undefined, (wave) => this.breakpointAt(wave), signal);
  }

  /** Moves the chosen wave. The others run only if it blocks or takes long. */
  step(stride: Stride, signal?: AbortSignal): Promise<Stop> {
    const chosen = this.chosenWave();
    const endsAt = forwards(stride, this.code, positionOf(chosen));
    let seen = chosen.instructions;
    this.stoppedAfter.set(chosen, seen);
    const arrival = (): Target | undefined => {
      if (chosen.status === "ended") return { reason: { kind: "wave-ended", wave: idOf(chosen) } };
      if (chosen.status === "at-barrier" || chosen.instructions === seen) return undefined;
      seen = chosen.instructions;
      return endsAt(positionOf(chosen)) ? { reason: ARRIVED, wave: chosen } : undefined;
    };
    return this.goForward(chosen, (wave) => this.breakpointAt(wave) ?? arrival(), signal);
  }

  async continueBack(): Promise<Stop> {
    return this.goBack((await this.lastHit(() => {})) ?? START);
  }

  /** Goes back along the chosen wave, or after the end along the last one that ran. */
  async stepBack(stride: Stride): Promise<Stop> {
    const chosen = this.wave ?? this.history.playback.latestWave;
    if (!chosen?.instructions) throw badInput("this wave is at its first instruction");
    const [start, launch] = [positionOf(chosen), this.machine.launch.number];
    const trail: (Position & { time: number })[] = [];
    const hit = await this.lastHit((wave, time) => {
      const isChosen = wave.index === chosen.index && wave.group.number === chosen.group.number;
      if (isChosen && this.machine.launch.number === launch) trail.push({ ...positionOf(wave), time });
    });
    const { time } = backwards(stride, this.code, start, trail);
    return this.goBack(hit && hit.time >= time ? hit : { reason: ARRIVED, time });
  }

  /** If the wave's work-group is not resident, the run goes on or back to the group's start, past code breakpoints. */
  async choose(id: WaveId, signal?: AbortSignal): Promise<Stop> {
    const isThere = (): boolean => this.waves.some(({ group }) => group.number === id.group);
    const stop = isThere() ? { reason: ARRIVED, findings: [] } : await this.goToGroup(id.group, signal);
    if (stop.reason !== ARRIVED) return stop;
    const wave = this.history.playback.findWave(id);
    if (!wave) throw badInput(`work-group ${id.group} has no wave ${id.index}`);
    this.wave = wave;
    return stop;
  }

  private async goToGroup(group: number, signal?: AbortSignal): Promise<Stop> {
    if (!this.history.playback.hasStarted(group)) {
      return this.goForward(
        undefined,
        (wave) => (wave.group.number === group ? { reason: ARRIVED } : undefined),
        signal,
      );
    }
    const launch = this.machine.launch.number;
    let start: number | undefined;
    await this.history.review((wave, { machine, time }) => {
      if (wave.group.number === group && machine.launch.number === launch) start ??= time;
    });
    return this.goBack({ reason: ARRIVED, time: start ?? 0 });
  }

  private breakpointAt(wave: Wave): Target | undefined {
    const breakpoint = this.breakpoints.stoppingWave(wave);
    if (!breakpoint || this.stoppedAfter.get(wave) === wave.instructions) return undefined;
    return { reason: { kind: "breakpoint", breakpoint } };
  }

  private breakpointOn({ rule, time }: Sighting): PastTarget | undefined {
    const breakpoint = this.breakpoints.stoppingRule(rule);
    return breakpoint && time !== undefined ? { reason: { kind: "breakpoint", breakpoint }, time } : undefined;
  }

  private async goForward(first: Wave | undefined, goal: Goal, signal?: AbortSignal): Promise<Stop> {
    const { playback } = this.history;
    if (playback.ending) throw badInput("the run cannot go on; go back, or use run or start");
    let target: Target | undefined;
    let sightingsSeen = playback.sightings.length;
    const newFinding = (): Target | undefined => {
      while (sightingsSeen < playback.sightings.length) {
        const sighting = playback.sightings[sightingsSeen++];
        const hit = this.announced.has(sighting.key) ? undefined : this.breakpointOn(sighting);
        if (hit) return hit;
      }
      return undefined;
    };
    const pauses = (wave: Wave): boolean => {
      target = newFinding() ?? goal(wave) ?? (signal?.aborted ? { reason: { kind: "interrupted" } } : undefined);
      return target !== undefined;
    };
    const isStopped = (): boolean => target !== undefined || playback.ending !== undefined;
    while (!isStopped()) {
      if (first) await this.history.move(idOf(first), pauses);
      // A wave that a barrier held runs alone again as soon as it is let go.
      const held = first?.status === "at-barrier" ? first : undefined;
      if (!isStopped()) await this.history.move(undefined, (wave) => pauses(wave) || held?.status === "ready");
    }
    target ??= newFinding() ?? { reason: playback.ending ?? ARRIVED };

    const findings = this.announce(playback.sightings.filter(({ key }) => !this.announced.has(key)));
    // A finding is known only once its instruction has run, and by then the check has assumed the missing wait.
    if (target.time !== undefined) await this.history.rewind(target.time);
    return this.stopAt(target, findings);
  }

  /** The latest moment of the past at which a breakpoint holds. `observe` sees every instruction of that past. */
  private async lastHit(observe: (wave: Wave, time: number) => void): Promise<PastTarget | undefined> {
    let last = this.history.playback.sightings.flatMap((sighting) => this.breakpointOn(sighting) ?? []).at(-1);
    await this.history.review((wave, { time }) => {
      observe(wave, time);
      const breakpoint = this.breakpoints.stoppingWave(wave);
      if (breakpoint && time > (last?.time ?? -1)) last = { reason: { kind: "breakpoint", breakpoint }, time };
    });
    return last;
  }

  private async goBack(target: PastTarget): Promise<Stop> {
    const { reason, time } = target;
    const { sightings } = this.history.playback;
    this.announced = new Set(sightings.filter((one) => (one.time ?? time) < time).map(({ key }) => key));
    const isAtFinding = reason.kind === "breakpoint" && reason.breakpoint.rules !== undefined;
    const findings = this.announce(isAtFinding ? sightings.filter((one) => one.time === time) : []);
    await this.history.rewind(time);
    return this.stopAt(target, findings);
  }

  private announce(sightings: readonly Sighting[]): Finding[] {
    const keys = new Set(sightings.map(({ key }) => key));
    for (const key of keys) this.announced.add(key);
    return this.history.playback.findings.filter(({ rule, at }) => keys.has(findingKey(rule, at.address)));
  }

  private stopAt({ reason, wave }: Target, findings: readonly Finding[]): Stop {
    const { latestWave } = this.history.playback;
    const blocked = reason.kind === "deadlock" ? this.waves.find(({ status }) => status !== "ended") : undefined;
    this.wave = reason.kind === "finished" ? undefined : (wave ?? blocked ?? latestWave);
    if (reason.kind === "breakpoint") this.breakpoints.countHit(reason.breakpoint);
    if (this.wave && reason.kind !== "start") this.stoppedAfter.set(this.wave, this.wave.instructions);
    return { reason, findings };
  }
}
