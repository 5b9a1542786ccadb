import { constant, type Expr, OPS, scalar } from "../../../isa/semantics/expr.js";
import type { ScalarWrite } from "../../../isa/semantics/operation.js";
import { groupSharesCache, type KernelCode } from "../../code/kernel-code.js";
import { Space } from "../../state/in-flight.js";
import { Field } from "../../state/layout.js";
import { scalarWrite } from "../stand-ins.js";

// The quick test for races and stale caches, which never misses one. Each word has a tag for its last writer and one for
// its readers. Where an access is not plainly safe after them, the block is contested, and the next attempt judges it
// exactly.
//
// A tag is: epoch << 7 | wave << 1 | whether the access was atomic. An epoch ends at a barrier that every wave reached
// with nothing pending in that memory, or with nothing that cannot be tagged again in the next (`pending-lds.ts`). In
// LDS, zero means no access yet. In global memory each launch has a range of epochs (`epochs.ts`), and a lower tag means
// none in this launch. The first of the range stands for accesses by several groups, and each group has a part of the rest.

const { add, and, eq, ltU, mul, or, select, shl, sub, xor } = OPS;

export const EPOCH = 1 << 7;
export const EPOCHS = 2 ** 25 - 2;
const ATOMIC = 1;
/** In place of the wave: several waves of the epoch. */
const SEVERAL_WAVES = EPOCH - 2;
/** The same for the reads that one half of a ping-pong schedule has left pending. No group has this wave or the next. */
export const HALF_WAVES = 32;
/** No access has this tag. */
export const NO_TAG = -1;

const LAUNCH_TAG = scalar(Field.launchTag);
const GROUP_TAG = scalar(Field.groupTag);
const GLOBAL_TAG = scalar(Field.globalTag);
const LDS_TAG = scalar(Field.ldsTag);

/** The two tags of a word of memory. */
export interface WordTags {
  readonly writer: Expr;
  readonly reader: Expr;
}

export interface WordTest {
  /** A flag. */
  readonly passes: Expr;
  readonly changes: keyof WordTags;
  readonly next: Expr;
}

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

const LDS: Ordering = {
  own: LDS_TAG,
  isEarlier: (tag) => ltU(tag, and(LDS_TAG, -EPOCH)),
  shared: () => or(LDS_TAG, SEVERAL_WAVES),
  letsAtomicsPass: (writer) => xor(eq(writer, LDS_TAG), -1),
};

const GLOBAL_EPOCH = and(GLOBAL_TAG, -EPOCH);
const GLOBAL: Ordering = {
  own: GLOBAL_TAG,
  isEarlier: (tag) => or(ltU(tag, LAUNCH_TAG), ltU(sub(tag, GROUP_TAG), sub(GLOBAL_EPOCH, GROUP_TAG))),
  shared: (tag) => select(eq(and(tag, -EPOCH), GLOBAL_EPOCH), or(GLOBAL_TAG, SEVERAL_WAVES), LAUNCH_TAG),
  letsAtomicsPass: (writer) => or(ltU(writer, LAUNCH_TAG), isAtomic(writer)),
};

const isOrdered = ({ own, isEarlier }: Ordering, tag: Expr): Expr => or(eq(and(tag, ~ATOMIC), own), isEarlier(tag));

function load(ordering: Ordering, { writer, reader }: WordTags): WordTest {
  const next = select(isOrdered(ordering, reader), ordering.own, ordering.shared(reader));
  return { passes: isOrdered(ordering, writer), changes: "reader", next };
}

function store(ordering: Ordering, { writer, reader }: WordTags): WordTest {
  const passes = and(isOrdered(ordering, writer), isOrdered(ordering, reader));
  return { passes, changes: "writer", next: ordering.own };
}

function atomic(ordering: Ordering, { writer, reader }: WordTags): WordTest {
  const { own, shared, letsAtomicsPass } = ordering;
  const afterWriter = isOrdered(ordering, writer);
  return {
    passes: and(isOrdered(ordering, reader), or(afterWriter, isAtomic(writer))),
    changes: "writer",
    next: or(select(afterWriter, own, shared(writer)), and(letsAtomicsPass(writer), ATOMIC)),
  };
}

const onlyIf = (test: WordTest, condition: Expr): WordTest => ({ ...test, passes: and(test.passes, condition) });

/** Of a writer that is ordered: whether it is this wave, or came before this wave last invalidated its near cache. */
const isFresh = (writer: Expr): Expr =>
  or(ltU(writer, scalar(Field.freshTag)), eq(and(writer, SEVERAL_WAVES), and(GLOBAL_TAG, SEVERAL_WAVES)));

const TESTS = {
  "global load": (tags) => load(GLOBAL, tags),
  "global store": (tags) => store(GLOBAL, tags),
  "global atomic": (tags) => atomic(GLOBAL, tags),
  /** It may hit in a near cache that the other waves of its group do not share. */
  "cached load": (tags) => onlyIf(load(GLOBAL, tags), isFresh(tags.writer)),
  /** In such a group, a store to a part of a word hides the writer of the rest. */
  "partial store": (tags) => onlyIf(store(GLOBAL, tags), isFresh(tags.writer)),
  "scalar load": (tags) => onlyIf(load(GLOBAL, tags), ltU(tags.writer, LAUNCH_TAG)),
  /** It stays in the scalar cache, so nothing is plainly safe after it. */
  "scalar store": (tags) => ({ ...store(GLOBAL, tags), next: LAUNCH_TAG }),
  "lds load": (tags) => load(LDS, tags),
  "lds store": (tags) => store(LDS, tags),
  "lds atomic": (tags) => atomic(LDS, tags),
  /** It joins the queue behind the reads that the other half of a ping-pong schedule has left pending. */
  "lds queued store": ({ writer, reader }) =>
    store(LDS, { writer, reader: select(eq(reader, scalar(Field.otherHalfTag)), constant(0), reader) }),
  /** Such a read, as it enters the next epoch. */
  "lds pending load": ({ writer, reader }) => {
    const half = scalar(Field.ownHalfTag);
    const next = select(or(LDS.isEarlier(reader), eq(reader, half)), half, LDS.shared(reader));
    return { passes: isOrdered(LDS, writer), changes: "reader", next };
  },
} satisfies Record<string, (tags: WordTags) => WordTest>;

/** The kinds of access that tags tell apart. */
export type TagUse = keyof typeof TESTS;

export const isInLds = (use: TagUse): boolean => use.startsWith("lds");
export const isLoad = (use: TagUse): boolean => use.endsWith("load");

/** It passes if the access is plainly ordered after all earlier ones that it conflicts with, and sure to see them. */
export const tagTest = (use: TagUse, tags: WordTags): WordTest => TESTS[use](tags);

const WAVE_BITS = shl(scalar(Field.waveIndex), 1);
const FIRST_OF_GROUP = add(add(LAUNCH_TAG, EPOCH), mul(scalar(Field.groupOrdinal), scalar(Field.tagsPerGroup)));

export const TAGS_AT_START: readonly ScalarWrite[] = [
  scalarWrite(Field.groupTag, FIRST_OF_GROUP),
  scalarWrite(Field.freshTag, FIRST_OF_GROUP),
  scalarWrite(Field.globalTag, add(FIRST_OF_GROUP, WAVE_BITS)),
  scalarWrite(Field.ldsTag, add(WAVE_BITS, EPOCH)),
];

export const TAGS_AT_INVALIDATE: readonly ScalarWrite[] = [scalarWrite(Field.freshTag, GLOBAL_EPOCH)];

/** A tag that has run out of epochs stays as it is, which is safe: it orders less. */
export function tagsAfterBarrier(code: KernelCode): [lds: ScalarWrite, global: ScalarWrite] {
  const orders = (space: Space): Expr => eq(and(scalar(Field.unorderedSpaces), space), 0);
  const ordersGlobal = groupSharesCache(code) ? -1 : orders(Space.global);
  const hasGlobalEpoch = ltU(sub(GLOBAL_TAG, GROUP_TAG), sub(scalar(Field.tagsPerGroup), EPOCH));
  return [
    scalarWrite(Field.ldsTag, add(LDS_TAG, and(and(orders(Space.lds), ltU(LDS_TAG, EPOCHS * EPOCH)), EPOCH))),
    scalarWrite(Field.globalTag, add(GLOBAL_TAG, and(and(ordersGlobal, hasGlobalEpoch), EPOCH))),
  ];
}
