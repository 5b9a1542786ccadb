import { limitReached } from "../../isa/errors.js";
import { CONTESTED_BLOCK, Restart } from "../hints.js";
import type { LaneAccess, LaneAccesses } from "../interpreter/lane-accesses.js";
import { groupCount } from "../launch/memory-plan.js";
import { regionEntryOf } from "../launch/region-shadows.js";
import type { Machine } from "../machine.js";
import { issuedOperation, memoryTracks, pendingCount, Space } from "../path/in-flight.js";
import type { Site } from "../program/site.js";
import type { AccessStep } from "../program/steps.js";
import { type Region, RegionEntry } from "../state/address-space.js";
import type { Group } from "../state/group.js";
import { Field, RING_LENGTH } from "../state/layout.js";
import type { Wave } from "../state/wave.js";
import type { Check } from "./check.js";

// The quick test for races, which never misses one. Each word has a tag for its last writer and one for its readers.
// Where two tags are not plainly ordered, the block is contested, and the next attempt judges it exactly.
//
// A tag is: (group's first epoch + epoch) << 7 | wave << 1 | whether the access was atomic. An epoch ends at a barrier
// that every wave reached with nothing pending in that memory. Zero means no access yet. `jit/tag-tests.ts` mirrors this.

export const EPOCH = 1 << 7;
export const ATOMIC = 1;
/** In place of the wave: several waves of the epoch. */
export const SEVERAL_WAVES = EPOCH - 2;
/** Ordered with nothing: accesses by several groups, and the writer of a block that is known to be contested. */
export const ANYONE = -2;
const EPOCHS = 2 ** 25 - 2;

/** Whether reads of a region need tags. Most buffers are only read, which the first work-group suggests. */
export const Sharing = { unwritten: 0, written: 1, presumedReadOnly: 2, readWithoutTags: 3 } as const;

export const barrierOrdersPendingGlobals = ({ target, dispatch }: Machine): boolean =>
  target.barrierOrdersGlobals && !dispatch.kernel.descriptor.tgSplit;

/** The block of an access's byte, as `ContestedBlocks` numbers it. */
function blockOf({ plan }: Machine, { space, offset, host }: LaneAccess, byte: number): number {
  return Math.floor(((space === Space.lds ? offset : host - plan.regions[0].host) + byte) / CONTESTED_BLOCK);
}

/** Whether an earlier attempt found a byte of an access contested. */
export function isContested(machine: Machine, access: LaneAccess, byte: number): boolean {
  const { allContested, contested } = machine.hints;
  const blocks = contested[machine.dispatchIndex]?.[access.space === Space.lds ? "lds" : "global"];
  return allContested || (blocks?.has(blockOf(machine, access, byte)) ?? false);
}

export const epochsPerGroup = ({ dispatch }: Machine): number => Math.floor(EPOCHS / groupCount(dispatch));

/** A tag that is this far from its first value goes on to no further epoch, which is safe: it orders less. */
export type EpochLimits = Readonly<Record<"lds" | "global", number>>;

export function epochLimits(machine: Machine): EpochLimits {
  return { lds: EPOCHS * EPOCH, global: (epochsPerGroup(machine) - 1) * EPOCH };
}

export class RaceTags implements Check {
  private readonly spaces: number;
  private readonly tracks: readonly number[];
  private readonly epochsPerGroup: number;
  private readonly limits: EpochLimits;
  private readonly ordinals: ReadonlyMap<number, number> | undefined;
  private readonly hasHints: boolean;

  constructor(private readonly machine: Machine) {
    const { rules, dispatch, hints, dispatchIndex } = machine;
    this.spaces = (rules.has("lds-race") ? Space.lds : 0) | (rules.has("global-race") ? Space.global : 0);
    this.tracks = memoryTracks(machine.target);
    this.epochsPerGroup = epochsPerGroup(machine);
    this.limits = epochLimits(machine);
    if (this.epochsPerGroup === 0) throw limitReached(`races can be checked in at most ${EPOCHS} work-groups`);
    this.ordinals = dispatch.onlyGroups && new Map(dispatch.onlyGroups.map((number, ordinal) => [number, ordinal]));
    this.hasHints = hints.allContested || hints.contested[dispatchIndex] !== undefined;
  }

  startGroup(group: Group): void {
    const { heap, hints, dispatchIndex, slotPlan } = this.machine;
    const writers = group.slot + 2 * slotPlan.ldsPlane;
    if (hints.allContested) heap.fill(writers, slotPlan.ldsBytes, ANYONE);
    for (const block of hints.contested[dispatchIndex]?.lds ?? [])
      heap.fill(writers + block * CONTESTED_BLOCK, CONTESTED_BLOCK, ANYONE);
    const firstEpoch = 1 + (this.ordinals?.get(group.number) ?? group.number) * this.epochsPerGroup;
    for (const wave of group.waves) {
      wave.setScalar(Field.groupTag, firstEpoch * EPOCH);
      wave.setScalar(Field.globalTag, firstEpoch * EPOCH + 2 * wave.index);
      wave.setScalar(Field.ldsTag, EPOCH + 2 * wave.index);
    }
  }

  signalBarrier(wave: Wave): void {
    for (const track of this.tracks) {
      const pending = pendingCount(wave, track, this.machine.target);
      if (pending > RING_LENGTH) wave.group.unorderedSpaces = Space.lds | Space.global;
      for (let younger = Math.min(pending, RING_LENGTH) - 1; younger >= 0; younger--) {
        wave.group.unorderedSpaces |= issuedOperation(wave, track, younger).spaces;
      }
    }
  }

  releaseBarrier(group: Group): void {
    const ordersGlobal = !(group.unorderedSpaces & Space.global) || barrierOrdersPendingGlobals(this.machine);
    const ordersLds = !(group.unorderedSpaces & Space.lds);
    for (const wave of group.waves) {
      const [lds, global] = [wave.scalar(Field.ldsTag), wave.scalar(Field.globalTag)];
      if (ordersLds && lds >>> 0 < this.limits.lds) wave.setScalar(Field.ldsTag, lds + EPOCH);
      const sinceStart = (global - wave.scalar(Field.groupTag)) >>> 0;
      if (ordersGlobal && sinceStart < this.limits.global) wave.setScalar(Field.globalTag, global + EPOCH);
    }
    group.unorderedSpaces = 0;
  }

  endGroup(): void {
    const { plan, heap, hints } = this.machine;
    if (hints.tagsAllReads || this.hasHints) return;
    for (const region of plan.regions) {
      const sharing = this.sharingOf(region);
      if (heap.words[sharing] === Sharing.unwritten)
        Atomics.compareExchange(heap.words, sharing, Sharing.unwritten, Sharing.presumedReadOnly);
    }
  }

  access(wave: Wave, _site: Site, { kind }: AccessStep, accesses: LaneAccesses): void {
    if (!(accesses.spaces & this.spaces)) return;
    for (const access of accesses.lanes) {
      if (!(access.space & this.spaces) || access.bytesInside === 0) continue;
      if (access.space === Space.global && access.region && !this.needsTags(access.region, kind)) continue;
      for (let byte = -(access.host & 3); byte < access.bytesInside; byte += 4) {
        if (this.hasHints && isContested(this.machine, access, byte)) continue;
        if (this.tagWord(wave, access, byte, kind)) continue;
        this.machine.newlyContested[access.space === Space.lds ? "lds" : "global"].add(
          blockOf(this.machine, access, byte),
        );
      }
    }
  }

  private sharingOf(region: Region): number {
    return regionEntryOf(this.machine.plan, region.index) + RegionEntry.sharing;
  }

  private needsTags(region: Region, kind: AccessStep["kind"]): boolean {
    const { words } = this.machine.heap;
    const sharing = this.sharingOf(region);
    if (words[sharing] === Sharing.written) return true;
    if (kind === "load") {
      if (words[sharing] === Sharing.presumedReadOnly)
        Atomics.compareExchange(words, sharing, Sharing.presumedReadOnly, Sharing.readWithoutTags);
      return words[sharing] !== Sharing.readWithoutTags;
    }
    if (Atomics.exchange(words, sharing, Sharing.written) === Sharing.readWithoutTags)
      throw new Restart({ tagsAllReads: true });
    return true;
  }

  /** Tells whether the access is plainly ordered after all earlier ones that it conflicts with. */
  private tagWord(wave: Wave, { space, host }: LaneAccess, byte: number, kind: AccessStep["kind"]): boolean {
    const { heap, plan, slotPlan } = this.machine;
    const { words } = heap;
    const inLds = space === Space.lds;
    const writerAt = (host + byte + (inLds ? 2 * slotPlan.ldsPlane : plan.writerPlane)) >>> 2;
    const readerAt = (host + byte + (inLds ? 3 * slotPlan.ldsPlane : plan.readerPlane)) >>> 2;
    const own = wave.scalar(inLds ? Field.ldsTag : Field.globalTag);
    const first = inLds ? 0 : wave.scalar(Field.groupTag);
    const [writer, reader] = [words[writerAt], words[readerAt]];
    const afterWriter = isOrdered(writer, own, first);
    const afterReaders = isOrdered(reader, own, first);
    // What lies between the two halves of a split barrier belongs to neither epoch.
    if (wave.barriersSignalled > wave.barriersPassed) return false;

    if (kind === "load") {
      words[readerAt] = afterReaders ? own : joined(reader, own);
      return afterWriter;
    }
    if (kind === "store") {
      words[writerAt] = own;
      return afterWriter && afterReaders;
    }
    // A plain store that other waves could still race with must not pass for an atomic.
    const staysPlain = !(writer & ATOMIC) && (inLds ? writer === own : writer !== 0);
    words[writerAt] = (afterWriter ? own : joined(writer, own)) | (staysPlain ? 0 : ATOMIC);
    return afterReaders && (afterWriter || (writer & ATOMIC) !== 0);
  }
}

function isOrdered(tag: number, own: number, firstOfGroup: number): boolean {
  return tag === 0 || (tag & ~ATOMIC) === own || (tag - firstOfGroup) >>> 0 < ((own & -EPOCH) - firstOfGroup) >>> 0;
}

const joined = (tag: number, own: number): number => ((tag & -EPOCH) === (own & -EPOCH) ? own | SEVERAL_WAVES : ANYONE);

/** Before a dispatch: forgets the tags of the last one, and sends contested blocks to the interpreter. */
export function resetGlobalTags({ plan, heap, hints, dispatchIndex }: Machine): void {
  if (plan.writerPlane === 0) return;
  for (const { index, host, size } of plan.regions) {
    heap.words[regionEntryOf(plan, index) + RegionEntry.sharing] = Sharing.unwritten;
    if (dispatchIndex > 0) heap.fill(host + plan.readerPlane, size, 0);
    if (dispatchIndex > 0 || hints.allContested)
      heap.fill(host + plan.writerPlane, size, hints.allContested ? ANYONE : 0);
  }
  const writers = plan.regions[0].host + plan.writerPlane;
  for (const block of hints.contested[dispatchIndex]?.global ?? [])
    heap.fill(writers + block * CONTESTED_BLOCK, CONTESTED_BLOCK, ANYONE);
}
