import type { Phase } from "../../state/counted-barrier.js";
import type { Group } from "../../state/group.js";
import { PerWave } from "../../state/per-wave.js";
import { presentRun, type Run } from "../../state/runs.js";
import type { Wave } from "../../state/wave.js";

// Which operations on barriers come before which others in every schedule: LLVM's "barrier-executes-before", within a group.

/** One operation of a wave. */
export interface Stamp extends Run {
  readonly tick: number;
  /** How often the wave had signalled its group's own barrier. */
  readonly groupSignals: number;
}

/** What surely lies in the past of a wave or of a phase. */
export class Past {
  /** The latest tick of each wave, by its index. */
  readonly ticks: number[] = [];
  /** How often the group's own barrier has been passed. Translated code passes that unseen, so it is only counted. */
  groupPasses = 0;

  has({ wave, tick, groupSignals }: Stamp): boolean {
    return this.groupPasses > groupSignals || (this.ticks[wave.index] ?? 0) >= tick;
  }

  add({ ticks, groupPasses }: Past): void {
    for (const [index, tick = 0] of ticks.entries()) this.ticks[index] = Math.max(this.ticks[index] ?? 0, tick);
    this.groupPasses = Math.max(this.groupPasses, groupPasses);
  }
}

export class BarrierOrder {
  private readonly ofWaves = new PerWave(() => new Past());
  private readonly ofPhases = new WeakMap<Phase, Map<Group, Past>>();

  pastOf(wave: Wave): Past {
    const past = this.ofWaves.of(wave);
    past.groupPasses = Math.max(past.groupPasses, wave.barriersPassed);
    return past;
  }

  /** What the waves of one group knew as they took part in a phase. */
  pastOfPhase(phase: Phase, group: Group): Past {
    const byGroup = this.ofPhases.get(phase) ?? new Map<Group, Past>();
    const past = byGroup.get(group) ?? new Past();
    this.ofPhases.set(phase, byGroup.set(group, past));
    return past;
  }

  stamp(wave: Wave, address: number): Stamp {
    const { ticks } = this.pastOf(wave);
    ticks[wave.index] = (ticks[wave.index] ?? 0) + 1;
    return { ...presentRun(wave, address), tick: ticks[wave.index], groupSignals: wave.barriersSignalled };
  }

  signal(wave: Wave, phase: Phase): void {
    this.pastOfPhase(phase, wave.group).add(this.pastOf(wave));
  }

  pass(wave: Wave, phase: Phase): void {
    this.pastOf(wave).add(this.pastOfPhase(phase, wave.group));
  }
}
