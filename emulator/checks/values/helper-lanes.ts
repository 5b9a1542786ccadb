import { isExec } from "../../../isa/registers.js";
import type { Site } from "../../code/site.js";
import type { Group } from "../../state/group.js";
import { intersect, isEmpty, type Lanes, listLanes, unite, without } from "../../state/lanes.js";
import { presentRun } from "../../state/runs.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import { NOTHING_AT_START, type StandIns } from "../stand-ins.js";
import type { View } from "../view.js";

const FIRST_OF_EACH_QUAD = 0x11111111;

function wholeQuads(word: number): number {
  const pairs = word | (word >>> 2);
  return Math.imul((pairs | (pairs >>> 1)) & FIRST_OF_EACH_QUAD, 0xf);
}

interface Quads {
  /** The lanes that start inactive beside an active one. */
  readonly helpers: Lanes;
  /** Those of them that are off because the shader is outside whole-quad mode, and not because of a branch. */
  leftOut: Lanes;
  /** The SGPR in which the shader keeps its live lanes. */
  liveMask?: number;
  /** The latest instruction, whose effects show at the next one. */
  latest?: { readonly site: Site; readonly exec: Lanes };
}

/**
 * A pixel shader's derivatives read the inactive lanes of a quad. A VGPR that is written without them counts as unset
 * there, though it holds what it did before. `Uninitialized` reports where that matters.
 */
export class HelperLanes implements Check {
  readonly standIns: StandIns = { group: NOTHING_AT_START };
  private readonly quads = new WeakMap<Wave, Quads>();

  constructor(private readonly view: View) {}

  startGroup({ waves }: Group): void {
    for (const wave of waves) {
      const { exec } = wave;
      const helpers = without({ low: wholeQuads(exec.low), high: wholeQuads(exec.high) }, exec);
      if (isEmpty(helpers)) continue;
      this.quads.set(wave, { helpers, leftOut: helpers });
      wave.watchers++;
    }
  }

  instruction(wave: Wave, site: Site): void {
    const quads = this.quads.get(wave);
    if (!quads) return;
    if (quads.latest) {
      this.markLeftOut(wave, quads.latest.site, quads.leftOut);
      this.followMode(wave, quads, quads.latest.site, quads.latest.exec);
    }
    quads.latest = { site, exec: wave.exec };
  }

  private markLeftOut(wave: Wave, { writes, address }: Site, leftOut: Lanes): void {
    for (const { file, register, bits, lanes } of writes) {
      if (file !== "vector" || lanes !== "active") continue;
      for (const lane of listLanes(leftOut)) {
        wave.setUnsetBits(file, register, lane, wave.unsetBits(file, register, lane) | bits);
        this.view.origins?.set(
          wave,
          { file, register, lane },
          { kind: "left-out", ...presentRun(wave, address), file, register },
        );
      }
    }
  }

  /** A shader saves EXEC before it enters whole-quad mode, and leaves the mode by a write of EXEC from that copy. */
  private followMode(wave: Wave, quads: Quads, { reads, writes }: Site, execBefore: Lanes): void {
    const [written] = writes;
    const copiesExec = reads.length > 0 && reads.every(isExec) && written?.file === "scalar" && !writes.some(isExec);
    if (copiesExec && isEmpty(without(quads.helpers, quads.leftOut))) quads.liveMask ??= written.register;
    const leavesMode =
      writes.some(isExec) && reads.some(({ file, register }) => file === "scalar" && register === quads.liveMask);
    const candidates = leavesMode ? unite(quads.leftOut, intersect(execBefore, quads.helpers)) : quads.leftOut;
    quads.leftOut = without(candidates, wave.exec);
  }
}
