import { LDS_COUNTER } from "../../../isa/counters/index.js";
import { type Expr, OPS, scalar } from "../../../isa/semantics/expr.js";
import type { Access, ScalarWrite } from "../../../isa/semantics/operation.js";
import { groupSharesCache, type KernelCode } from "../../code/kernel-code.js";
import { counterOfTrack, memoryTracks, Space } from "../../state/in-flight.js";
import { completedOn, Field, issuedOn } from "../../state/layout.js";
import { type BarrierStandIn, scalarWrite, type WordTags, type WordTest } from "../stand-ins.js";

// The quick test for races, which never misses one. Each word has a tag for its last writer and one for its readers.
// Where two tags are not plainly ordered, the block is contested, and the next attempt judges it exactly.
//
// A tag is: epoch << 7 | wave << 1 | whether the access was atomic. An epoch ends at a barrier that every wave reached
// with nothing pending in that memory. In LDS, zero means no access yet. In global memory each launch has a range of
// epochs (`epochs.ts`), and a lower tag means none in this launch. The first of the range stands for accesses by several
// groups, and each group has a part of the rest.
//
// All of it is expressions over a wave's fields, so that every engine runs the one text.

const { add, and, eq, ltU, mul, or, select, shl, sub, xor } = OPS;

export const EPOCH = 1 << 7;
export const EPOCHS = 2 ** 25 - 2;
const ATOMIC = 1;
/** In place of the wave: several waves of the epoch. */
const SEVERAL_WAVES = EPOCH - 2;
/** A writer in LDS that is ordered with nothing. */
export const ANYONE_IN_LDS = -2;

const LAUNCH_TAG = scalar(Field.launchTag);
const GROUP_TAG = scalar(Field.groupTag);
const GLOBAL_TAG = scalar(Field.globalTag);
const LDS_TAG = scalar(Field.ldsTag);

const isAtomic = (tag: Expr): Expr => eq(and(tag, ATOMIC), ATOMIC);

/** What differs between the two memories. */
interface Ordering {
  readonly own: Expr;
  /** Whether a tag is of an earlier epoch of the group, or of no access. */
  isEarlier(tag: Expr): Expr;
  /** The tag for the wave's access together with one that is not ordered before it. */
  shared(tag: Expr): Expr;
  /** Whether a writer is no plain store that another wave could still race with. */
  letsAtomicsPass(writer: Expr): Expr;
}

const LDS_ORDERING: Ordering = {
  own: LDS_TAG,
  isEarlier: (tag) => ltU(tag, and(LDS_TAG, -EPOCH)),
  shared: () => or(LDS_TAG, SEVERAL_WAVES),
  letsAtomicsPass: (writer) => xor(eq(writer, LDS_TAG), -1),
};

const GLOBAL_EPOCH = and(GLOBAL_TAG, -EPOCH);
const GLOBAL_ORDERING: Ordering = {
  own: GLOBAL_TAG,
  isEarlier: (tag) => or(ltU(tag, LAUNCH_TAG), ltU(sub(tag, GROUP_TAG), sub(GLOBAL_EPOCH, GROUP_TAG))),
  shared: (tag) => select(eq(and(tag, -EPOCH), GLOBAL_EPOCH), or(GLOBAL_TAG, SEVERAL_WAVES), LAUNCH_TAG),
  letsAtomicsPass: (writer) => or(ltU(writer, LAUNCH_TAG), isAtomic(writer)),
};

/** It passes if the access is plainly ordered after all earlier ones that it conflicts with. */
export function tagTest(space: Space, kind: Access["kind"], { writer, reader }: WordTags): WordTest {
  const { own, isEarlier, shared, letsAtomicsPass } = space === Space.lds ? LDS_ORDERING : GLOBAL_ORDERING;
  const isOrdered = (tag: Expr): Expr => or(eq(and(tag, ~ATOMIC), own), isEarlier(tag));
  const [afterWriter, afterReaders] = [isOrdered(writer), isOrdered(reader)];
  switch (kind) {
    case "load":
      return { passes: afterWriter, changes: "reader", next: select(afterReaders, own, shared(reader)) };
    case "store":
      return { passes: and(afterWriter, afterReaders), changes: "writer", next: own };
    case "atomic":
      return {
        passes: and(afterReaders, or(afterWriter, isAtomic(writer))),
        changes: "writer",
        next: or(select(afterWriter, own, shared(writer)), and(letsAtomicsPass(writer), ATOMIC)),
      };
  }
}

const WAVE_BITS = shl(scalar(Field.waveIndex), 1);
const FIRST_OF_GROUP = add(add(LAUNCH_TAG, EPOCH), mul(scalar(Field.groupOrdinal), scalar(Field.tagsPerGroup)));

export const TAGS_AT_START: readonly ScalarWrite[] = [
  scalarWrite(Field.groupTag, FIRST_OF_GROUP),
  scalarWrite(Field.globalTag, add(FIRST_OF_GROUP, WAVE_BITS)),
  scalarWrite(Field.ldsTag, add(WAVE_BITS, EPOCH)),
];

/** A tag that has run out of epochs stays as it is, which is safe: it orders less. */
function tagsAfterBarrier(code: KernelCode): ScalarWrite[] {
  const orders = (space: Space): Expr => eq(and(scalar(Field.unorderedSpaces), space), 0);
  const ordersGlobal = groupSharesCache(code) ? -1 : orders(Space.global);
  const hasGlobalEpoch = ltU(sub(GLOBAL_TAG, GROUP_TAG), sub(scalar(Field.tagsPerGroup), EPOCH));
  return [
    scalarWrite(Field.ldsTag, add(LDS_TAG, and(and(orders(Space.lds), ltU(LDS_TAG, EPOCHS * EPOCH)), EPOCH))),
    scalarWrite(Field.globalTag, add(GLOBAL_TAG, and(and(ordersGlobal, hasGlobalEpoch), EPOCH))),
  ];
}

/** It takes whatever the vector counters hold for global memory, and leaves the rest to `RaceTags.signalBarrier`. */
export function barrierStandIn(code: KernelCode): BarrierStandIn {
  const pendingOn = (isLds: boolean): Expr =>
    memoryTracks(code.target)
      .filter((track) => (counterOfTrack(track) === LDS_COUNTER) === isLds)
      .map((track) => xor(scalar(issuedOn(track)), scalar(completedOn(track))))
      .reduce((any, pending) => or(any, pending));
  // A pending direct load lowers this limit.
  const fillsLds = xor(scalar(Field.ldsLimit), scalar(Field.ldsBytes));
  return {
    suspect: or(pendingOn(true), fillsLds),
    gathers: { register: Field.unorderedSpaces, value: select(eq(pendingOn(false), 0), 0, Space.global) },
    atRelease: tagsAfterBarrier(code),
  };
}
