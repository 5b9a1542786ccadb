import { MUTED_ACCESSES } from "../../state/heap-map.js";
import { Field } from "../../state/layout.js";
import type { WaveCode } from "../../state/wave-code.js";
import { I32 } from "../../wasm/opcodes.js";
import { addToSample, BLOCK_SHIFT, GROUPS, IN_LDS } from "../contests.js";
import { Restart } from "../hints.js";
import type { MemoryView } from "../view.js";
import { blockCountOf, type Docket } from "./docket.js";

// A racy launch clashes everywhere, and a few clashes are enough to name the race. So the first attempt keeps a sample for
// each access, and the second judges those. Only an access whose sample shows no fault is then judged wherever it clashes.

/** In words. Judging a group's LDS costs much more than judging a word. */
const CLASHES_IN_SAMPLE = 1024;
const WEIGHT_OF_GROUP = 400;

/** Muted accesses are in a hash table with no chains. One that loses its slot costs a call, and takes it back. */
const HASH_FACTOR = 0x9e3779b1 | 0;
const HASH_SHIFT = 32 - Math.log2(MUTED_ACCESSES.bytes / 4);
const NO_ACCESS = -1;

/** Pushes whether the clashes of the present access must be told. */
export function pushIsHeard(code: WaveCode): WaveCode {
  code.scalar(Field.accessId).i32(HASH_FACTOR).op(I32.mul).i32(HASH_SHIFT).op(I32.shrU).i32(2).op(I32.shl);
  return code.memory(I32.load, MUTED_ACCESSES.start).scalar(Field.accessId).op(I32.ne);
}

/** Where tags have clashed. */
export interface Clash {
  /** The `Site.idOf` of the later access. */
  readonly id: number;
  /** The ordinal of its group. */
  readonly group: number;
  readonly area: number;
  readonly offset: number;
  readonly bytes: number;
}

/** Fills the `newlyContested` of an attempt. */
export class ClashLog {
  private readonly counts = new Map<number, number>();

  constructor(
    private readonly view: MemoryView,
    private readonly docket: Docket,
  ) {}

  startLaunch(): void {
    const { heap, launch } = this.view;
    this.counts.clear();
    if (launch.thread === 0) heap.fill(MUTED_ACCESSES.start, MUTED_ACCESSES.bytes, NO_ACCESS);
  }

  /** Tells whether a further attempt must judge it. */
  note(clash: Clash): boolean {
    const { sites, judgesRaces } = this.view;
    const { address } = sites.withAccessId(clash.id);
    if (!judgesRaces) return this.sample(clash, address);
    return this.docket.isReported(address) ? this.mute(clash.id) : this.markUnlessJudged(clash);
  }

  private sample({ id, group, area, offset, bytes }: Clash, address: number): boolean {
    const { newlyContested, threads } = this.view.launch;
    const count = this.counts.get(id) ?? 0;
    if (count >= CLASHES_IN_SAMPLE) {
      // Which clashes come first must not depend on the threads.
      if (threads > 1) throw new Restart({ oneThread: true });
      return this.mute(id);
    }
    const isNewGroup = area === IN_LDS && !newlyContested.samples.get(address)?.get(GROUPS)?.has(group);
    this.counts.set(id, count + Math.ceil(bytes / 4) + (isNewGroup ? WEIGHT_OF_GROUP : 0));
    for (let block = offset >>> BLOCK_SHIFT; block <= (offset + bytes - 1) >>> BLOCK_SHIFT; block++)
      addToSample(newlyContested, address, area, block);
    if (isNewGroup) addToSample(newlyContested, address, GROUPS, group);
    return true;
  }

  private markUnlessJudged({ group, area, offset, bytes }: Clash): boolean {
    const { docket } = this;
    const isGroupJudged = area !== IN_LDS || docket.holds(GROUPS, group);
    let isNew = false;
    for (let block = offset >>> BLOCK_SHIFT; block <= (offset + bytes - 1) >>> BLOCK_SHIFT; block++) {
      if (isGroupJudged && docket.holds(area, block)) continue;
      this.mark(area, block);
      isNew = true;
    }
    if (isNew && area === IN_LDS) this.mark(GROUPS, group);
    return isNew;
  }

  private mark(area: number, block: number): void {
    const { blocks } = this.view.launch.newlyContested;
    let marks = blocks.get(area);
    if (!marks) {
      marks = new Uint8Array(blockCountOf(this.view, area));
      blocks.set(area, marks);
    }
    marks[block] = 1;
  }

  private mute(id: number): false {
    this.view.heap.words[MUTED_ACCESSES.start / 4 + (Math.imul(id, HASH_FACTOR) >>> HASH_SHIFT)] = id;
    return false;
  }
}
