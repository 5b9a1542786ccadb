import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { commonOrder } from "#report/baseline/common-order.js";
import { changeOf, compared, linesOf, pairsOf } from "./support.js";

const [LOAD, ADD, STORE, WAIT] = ["x = in[i];", "total += x * weight;", "out[i] = total;", "barrier();"];
const linePairs = (before, after) => pairsOf(changeOf({ lines: before }, { lines: after }).breakdown.lines, "line");

const EDITS = [
  ["a comment above moves every line", [LOAD, ADD], ["", "", LOAD, ADD], "1>3 2>4"],
  ["a line is added", [LOAD, ADD], [LOAD, WAIT, ADD], "1>1 2>3 >2"],
  ["a line is dropped", [LOAD, WAIT, ADD], [LOAD, ADD], "1>1 2> 3>2"],
  ["a line moves", [WAIT, LOAD, ADD], [LOAD, ADD, WAIT], "1>3 2>1 3>2"],
  ["a line is indented", [LOAD], ["", `\t  ${LOAD}`], "1>2"],
  [
    "a line is edited below a new one",
    [LOAD, ADD, STORE],
    [LOAD, WAIT, "total += 2 * x * weight;", STORE],
    "1>1 2>3 3>4 >2",
  ],
  ["a line gets a long comment", [WAIT], [`${WAIT} // so that all have read the tile`], "1>1"],
  ["a line gives way to another", [LOAD, ADD], [LOAD, WAIT], "1>1 2> >2"],
  ["the first of two equal lines goes", [WAIT, LOAD, WAIT, STORE], [LOAD, WAIT, STORE], "1> 2>1 3>2 4>3"],
  ["the second of two equal lines goes", [LOAD, WAIT, ADD, WAIT], [LOAD, WAIT, ADD], "1>1 2>2 3>3 4>"],
];
for (const [name, before, after, pairs] of EDITS) {
  test(`lines are followed when ${name}`, () => {
    assert.is(linePairs(linesOf(before), linesOf(after)), pairs);
    assert.is(linePairs(linesOf(before, "v1/old.cl"), linesOf(after, "v2\\new.cl")), pairs);
  });
}

test("lines are followed when they run more often", () => {
  const often = linesOf([LOAD, WAIT, STORE]).map((line) => ({ ...line, runs: 7 }));
  assert.is(linePairs(linesOf([WAIT, LOAD, WAIT, STORE]), often), "1> 2>1 3>2 4>3");
});

test("renamed files are told apart by their lines, and a line may change its file", () => {
  const before = [...linesOf([LOAD, ADD, "sync();"], "a.cl"), ...linesOf([STORE], "b.h")];
  const after = [...linesOf([STORE, "sync();"], "c.h"), ...linesOf([LOAD, ADD], "d.cl")];
  const { lines } = changeOf({ lines: before }, { lines: after }).breakdown;
  assert.is(pairsOf(lines, "file"), "a.cl>c.h a.cl>d.cl a.cl>d.cl b.h>c.h");
});

test("lines with no text go by their numbers, and a note says so", () => {
  const before = linesOf([LOAD, ADD], "old.cl").map(({ text, ...line }) => line);
  const { breakdown, notes } = changeOf({ lines: before }, { lines: linesOf(["", LOAD, ADD]) });
  assert.is(pairsOf(breakdown.lines, "line"), "1> 2>2 >3");
  assert.match(notes[0], "the lines of k.cl are matched by number");
});

test("one new line among thousands of equal ones is the only change", () => {
  const body = Array.from({ length: 3000 }, (_, index) => (index % 2 ? "s_nop 0" : `v_mov_b32 v${index % 6}, 0`));
  const { lines } = changeOf({ lines: linesOf(body) }, { lines: linesOf([WAIT, ...body]) }).breakdown;
  const others = lines.filter(({ before, after }) => after?.line !== before?.line + 1);
  assert.is(pairsOf(others, "line"), ">1");
});

function longestCommon(one, other) {
  if (one.length === 0 || other.length === 0) return 0;
  if (one[0] === other[0]) return 1 + longestCommon(one.slice(1), other.slice(1));
  return Math.max(longestCommon(one.slice(1), other), longestCommon(one, other.slice(1)));
}

test("the common order is as long as a search of all orders finds, and never crosses", () => {
  const keys = fc.array(fc.nat(3), { maxLength: 8 });
  const property = fc.property(keys, keys, (one, other) => {
    const pairs = commonOrder([...one.entries()], [...other.entries()], ([, key]) => key);
    assert.is(pairs.length, longestCommon(one, other));
    for (const [place, [before, after]] of pairs.entries()) {
      assert.is(before[1], after[1]);
      assert.ok(place === 0 || (pairs[place - 1][0][0] < before[0] && pairs[place - 1][1][0] < after[0]));
    }
  });
  fc.assert(property);
});

/** Each loop is its cycles, and then if it has them the text of its line and its parent. */
function withLoops(...rows) {
  const loops = rows.map(([cycles, text, parent], index) => {
    const place = text && { file: "k.cl", line: rows.findIndex((row) => row[1] === text) + 1 };
    return {
      number: index + 1,
      parent,
      depth: parent ? 1 : 0,
      head: 0,
      trips: 1,
      cycles,
      cyclesPerTrip: cycles,
      ...place,
    };
  });
  const texts = rows.map(([, text], index) => rows.findIndex((row) => row[1] === text) === index && text);
  return { loops, lines: linesOf(texts) };
}

const [ROWS, DEPTH, OTHER] = ["for (row = 0; row < m; row++)", "while (k--)", "do_until_done();"];
const LOOPS = [
  [
    "two loops change places",
    [
      [10, ROWS],
      [20, DEPTH],
    ],
    [
      [20, DEPTH],
      [10, ROWS],
    ],
    "1>2 2>1",
  ],
  [
    "unrolling puts a remainder first",
    [[900, DEPTH]],
    [
      [30, DEPTH],
      [500, DEPTH],
    ],
    "1>2 >1",
  ],
  [
    "a loop gets another around it",
    [[900, DEPTH]],
    [
      [950, ROWS],
      [900, DEPTH, 1],
    ],
    "1>2 >1",
  ],
  [
    "an inner loop is unrolled away",
    [
      [950, ROWS],
      [900, DEPTH, 1],
    ],
    [[700, ROWS]],
    "1>1 2>",
  ],
  [
    "an inner loop is rewritten",
    [
      [950, ROWS],
      [900, DEPTH, 1],
    ],
    [
      [700, ROWS],
      [600, OTHER, 1],
    ],
    "1>1 2>2",
  ],
  [
    "one goes before the main loop, and one comes after",
    [
      [9, ROWS],
      [900, DEPTH],
    ],
    [
      [900, DEPTH],
      [9, OTHER],
    ],
    "1> 2>1 >2",
  ],
  ["there are no lines", [[10], [900], [800, undefined, 2]], [[900], [10], [5, undefined, 2]], "1>1 2>2 3>3"],
  [
    "there are no lines, and a small loop is new",
    [[900], [800, undefined, 1]],
    [[10], [700], [600, undefined, 2]],
    "1>2 2>3 >1",
  ],
];
for (const [name, before, after, pairs] of LOOPS) {
  test(`loops are followed when ${name}`, () => {
    assert.is(pairsOf(changeOf(withLoops(...before), withLoops(...after)).breakdown.loops, "number"), pairs);
  });
}

test("with no source, loops that an edit has moved onto each other's lines keep their partners", () => {
  const shiftedBy = (count) => {
    const { loops, lines } = withLoops([950, ROWS], [900, DEPTH, 1], [9, OTHER]);
    const shift = ({ text, ...place }) => ({ ...place, line: place.line + count });
    return { loops: loops.map(shift), lines: lines.map(shift) };
  };
  for (const count of [1, 2]) {
    assert.is(pairsOf(changeOf(shiftedBy(0), shiftedBy(count)).breakdown.loops, "number"), "1>1 2>2 3>3");
  }
});

const LAUNCHES = [
  ["a kernel is renamed", "fill gemm sum", "fill gemm2 sum", "1>1 2>2 3>3"],
  ["kernels change places", "a b", "b a", "1>2 2>1"],
  ["a kernel runs once more", "a b", "a a b", "1>1 2>3 >2"],
  ["one goes and another comes elsewhere", "a b", "b c", "1> 2>1 >2"],
  ["a kernel gets another parameter and place", "_Z1fPf g", "g _Z1fPfi", "1>2 2>1"],
];
for (const [name, before, after, pairs] of LAUNCHES) {
  test(`launches are followed when ${name}`, () => {
    const launchesOf = (kernels) => kernels.split(" ").map((kernel) => ({ kernel }));
    assert.is(pairsOf(compared(launchesOf(before), launchesOf(after)).launches, "number"), pairs);
  });
}

test.run();
