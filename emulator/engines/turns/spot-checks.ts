import type { Group } from "../../state/group.js";
import type { PollWatch } from "./poll-watch.js";

/** How many instructions a wave runs between checks, at first. */
const SHORTEST_STRIDE = 1 << 10;
const STRIDE_GROWTH = 4;

/**
 * A poll may have been translated before any wave had to wait at it. So in a kernel that could poll, groups that run long
 * are shown to the `PollWatch` now and then. Checks that find nothing grow rarer.
 */
export class SpotChecks {
  private stride = SHORTEST_STRIDE;
  /** How far the furthest wave of a group was at its last check. */
  private readonly checkedAt = new WeakMap<Group, number>();
  private checked: Group | undefined;

  constructor(private readonly polls: PollWatch) {}

  /** How many instructions a wave may run unseen. */
  get longestTurn(): number {
    return this.polls.hasMarkedReads ? this.stride : Infinity;
  }

  beforeTurns(group: Group): void {
    if (!this.polls.hasMarkedReads) return;
    const furthest = Math.max(...group.waves.map(({ instructions }) => instructions));
    if (furthest - (this.checkedAt.get(group) ?? 0) < this.stride) return;
    this.checkedAt.set(group, furthest);
    this.checked = group;
    this.stride *= STRIDE_GROWTH;
    for (const wave of group.waves) if (wave.status !== "ended") this.polls.attend(wave);
  }

  noteWait(group: Group): void {
    if (group !== this.checked) return;
    this.checked = undefined;
    this.stride = SHORTEST_STRIDE;
  }
}
