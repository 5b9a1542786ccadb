import type { Group } from "../../state/group.js";
import type { Wave } from "../../state/wave.js";

/** How many instructions a wave runs between checks, at first. */
const SHORTEST_STRIDE = 1 << 10;
const STRIDE_GROWTH = 4;

/**
 * A poll may have been translated before any wave had to wait at it. So a wave that runs long is looked at now and then.
 * Checks that find nothing grow rarer.
 */
export class SpotChecks {
  /** Set once the kernel has made a read that could poll another group. */
  areNeeded = false;
  private stride = SHORTEST_STRIDE;
  /** How far the furthest wave of a group was at its last check. */
  private readonly checkedAt = new WeakMap<Group, number>();
  private checked: Wave | undefined;

  constructor(private readonly attend: (wave: Wave) => void) {}

  /** How many instructions a wave may run unseen. */
  get longestTurn(): number {
    return this.areNeeded ? this.stride : Infinity;
  }

  beforeTurns(group: Group): void {
    if (!this.areNeeded) return;
    let furthest: Wave | undefined;
    for (const wave of group.waves) {
      const runs = wave.status === "ready" || wave.status === "at-barrier";
      if (runs && wave.instructions > (furthest?.instructions ?? 0)) furthest = wave;
    }
    if (!furthest || furthest.instructions - (this.checkedAt.get(group) ?? 0) < this.stride) return;
    this.checkedAt.set(group, furthest.instructions);
    this.checked = furthest;
    this.stride *= STRIDE_GROWTH;
    this.attend(furthest);
  }

  noteWait(wave: Wave): void {
    if (wave !== this.checked) return;
    this.checked = undefined;
    this.stride = SHORTEST_STRIDE;
    for (const other of wave.group.waves) if (other.status === "ready") this.attend(other);
  }
}
