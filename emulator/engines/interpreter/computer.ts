import type { WaveSize } from "../../../isa/targets.js";
import type { Computation, Marks } from "../../code/computation.js";
import { LaneLoop } from "../../code/lane-loop.js";
import type { Site } from "../../code/site.js";
import { MarkList } from "../../state/mark-list.js";
import { isUnset } from "../../state/unset-uses.js";
import type { Wave } from "../../state/wave.js";
import { shadowWrites } from "../../unset/shadows.js";
import type { Machine } from "../machine.js";

const marksOf = ({ footprint }: Computation, waveSize: WaveSize): Marks => ({
  sources: new MarkList(footprint.unsetSources, waveSize),
  results: new MarkList(footprint.written, waveSize),
});

/** Runs computations, and pays for shadows only when a source has an unset bit. */
export class Computer {
  constructor(private readonly machine: Machine) {}

  run(wave: Wave, site: Site, computation: Computation): void {
    if (computation.writes.length === 0) return;
    if (this.machine.tracksUnset) {
      computation.marks ??= marksOf(computation, wave.size);
      const { sources, results } = computation.marks;
      if (sources.hasUnset(wave) && this.meetsUnset(wave, computation)) {
        this.runShadowed(wave, site, computation, 0, wave.size);
        return;
      }
      // First, since the writes may change EXEC.
      results.markDefined(wave);
    }
    this.runPlain(wave, computation, 0, wave.size);
  }

  /** For an atomic, whose lanes take turns. */
  runLane(wave: Wave, site: Site, computation: Computation, lane: number): void {
    if (this.machine.tracksUnset && this.meetsUnset(wave, computation, lane)) {
      this.runShadowed(wave, site, computation, lane, lane + 1);
      return;
    }
    for (const { file, register } of computation.footprint.written) wave.setUnsetBits(file, register, lane, 0);
    this.runPlain(wave, computation, lane, lane + 1);
  }

  private meetsUnset(wave: Wave, computation: Computation, lane?: number): boolean {
    let meets = false;
    for (const source of computation.footprint.unsetSources) {
      if (!isUnset(wave, lane === undefined ? source : { ...source, lanes: lane })) continue;
      if (!computation.seenUnset.includes(source)) computation.seenUnset.push(source);
      meets = true;
    }
    return meets;
  }

  /** With no regard to unset bits. */
  runPlain(wave: Wave, computation: Computation, firstLane: number, endLane: number): void {
    computation.plainLoop ??= new LaneLoop(computation.writes, wave.size);
    computation.plainLoop.run(wave, firstLane, endLane);
  }

  private runShadowed(wave: Wave, site: Site, computation: Computation, firstLane: number, endLane: number): void {
    const { writes } = computation;
    computation.shadowedLoop ??= new LaneLoop([...shadowWrites(writes, wave.size), ...writes], wave.size);
    this.machine.origins?.compute(wave, site, computation);
    computation.shadowedLoop.run(wave, firstLane, endLane);
  }
}
