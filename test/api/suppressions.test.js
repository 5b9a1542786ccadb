import { test } from "uvu";
import * as assert from "uvu/assert";
import { readSuppressions, sift, suppressionFile } from "#api/suppressions.js";
import { ALL_KINDS } from "#isa/all-kinds.js";

const at = {
  function: "_ZN4demo4sumsEPf",
  address: 16,
  file: "/build/src/math.h",
  line: 7,
  inlinedAt: [{ function: "outer", file: "/build/src/main.hip", line: 30 }],
};
const WAIT = { rule: "missing-wait", kind: "vector-load-read", at, related: [{ function: "loader" }] };
const RACE = { ...WAIT, rule: "lds-race", kind: "lds-no-wait" };

const ROWS = [
  ["the mangled name", WAIT, { function: "_ZN4demo4sumsEPf" }, true],
  ["the plain name", WAIT, { function: "demo::sums" }, true],
  ["another function", WAIT, { function: "demo::sum" }, false],
  ["another rule", WAIT, { rule: "deadlock", function: "demo::sums" }, false],
  ["its kind alone", WAIT, { rule: undefined, kind: "vector-load-read" }, true],
  ["another kind of its rule", WAIT, { kind: "lds-load-read", function: "demo::sums" }, false],
  ["its kind in another function", WAIT, { kind: "vector-load-read", function: "other" }, false],
  ["the end of a path, and a line", WAIT, { file: "src/math.h", line: 7 }, true],
  ["part of a file's name", WAIT, { file: "ath.h" }, false],
  ["another line", WAIT, { file: "math.h", line: 30 }, false],
  ["the line of an inlined call", WAIT, { file: "main.hip", line: 30 }, true],
  ["the other end of a missing wait", WAIT, { function: "loader" }, false],
  ["the other end of a race", RACE, { function: "loader" }, true],
];
for (const [name, finding, keys, suppresses] of ROWS) {
  test(`naming ${name} ${suppresses ? "suppresses" : "is reported as unused"}`, () => {
    const { kept, unused } = sift([finding], [{ rule: finding.rule, ...keys }]);
    assert.equal([kept.length, unused.length], suppresses ? [0, 0] : [1, 1]);
  });
}

test("written suppressions survive a change of addresses and lines", () => {
  const suppressions = readSuppressions(suppressionFile([WAIT, WAIT, RACE], []), "s.json");
  assert.is(suppressions.length, 2);
  assert.equal(sift([{ ...WAIT, at: { ...at, address: 64, line: 9 } }], suppressions).kept, []);
});

test("another version, and an entry that names no place, are refused", () => {
  assert.throws(() => readSuppressions('{"version": 2, "suppressions": []}', "s.json"), /s.json:1: version: must be 1/);
  assert.throws(
    () => readSuppressions('{"version": 1, "suppressions": [{"rule": "deadlock"}]}', "s.json"),
    /needs a "function"/,
  );
});

const fileOf = (entry) => JSON.stringify({ version: 1, suppressions: [entry] });

for (const [entry, complaint] of [
  [{ kind: "vector-laod-read" }, 'did you mean "vector-load-read"'],
  [{ rule: "deadlock", kind: "vector-load-read" }, "belongs to missing-wait"],
  [{ function: "f" }, 'needs a "rule" or a "kind"'],
]) {
  test(`${JSON.stringify(entry)} is refused`, () => {
    assert.throws(() => readSuppressions(fileOf(entry), "s.json"), new RegExp(`s.json:1: .*${complaint}`));
  });
}

test("a written suppression does not cover another kind in the same function", () => {
  const other = { ...WAIT, kind: "lds-load-read" };
  assert.equal(sift([WAIT, other], readSuppressions(suppressionFile([WAIT], []), "s.json")).kept, [other]);
});

test("a finding with several kinds stays until each is suppressed", () => {
  const both = { ...WAIT, otherKinds: ["write-over-load"] };
  assert.equal(sift([both], [{ kind: "vector-load-read" }]).kept, [both]);
  assert.equal(sift([both], readSuppressions(suppressionFile([both], []), "s.json")).kept, []);
  assert.equal(sift([both], [{ rule: "missing-wait", function: "outer" }]).kept, []);
});

test("no two kinds share a name, since a suppression may give that alone", () => {
  assert.is(new Set(ALL_KINDS.map(({ name }) => name)).size, ALL_KINDS.length);
});

test.run();
