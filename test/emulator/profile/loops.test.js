import { test } from "uvu";
import * as assert from "uvu/assert";
import { sumOf } from "#emulator/profile/sums.js";
import { costOf, profileRow } from "../cycle/support.js";

const WAVES = 3;
const profileOf = (row) => profileRow({ target: "gfx942", groups: WAVES, ...row }, { timelineEvents: 100_000 });

const countDown = (register, label) => `s_sub_u32 ${register}, ${register}, 1
  s_cmp_lg_u32 ${register}, 0
  s_cbranch_scc1 ${label}`;
const repeated = (trips, register, body) => `s_mov_b32 ${register}, ${trips}
  loop_${register}:
  ${body}
  ${countDown(register, `loop_${register}`)}`;
const WORK = ".rept 8\nv_add_u32 v2, v2, v0\n.endr";
const RETURN = "s_setpc_b64 s[30:31]";

// Each loop is [depth, entries, trips], for one wave. After them come the cycles of a last test, which is no trip.
const SHAPES = [
  ["no loop", { code: "s_branch 2f\n1: s_branch 3f\n2: s_branch 1b\n3:" }, []],
  ["a loop", { code: repeated(5, "s20", WORK) }, [[0, 1, 5]]],
  ["a loop of one instruction", { code: "s_cmp_eq_u32 0, 1\n1: s_cbranch_scc1 1b" }, [[0, 1, 1]]],
  ["a loop of one trip", { code: repeated(1, "s20", WORK) }, [[0, 1, 1]]],
  ["a loop that no wave enters", { code: `s_cmp_eq_u32 0, 0\ns_cbranch_scc1 9f\n${repeated(5, "s20", WORK)}\n9:` }, []],
  [
    "loops inside and after another",
    {
      code: `${repeated(3, "s20", `${repeated(4, "s21", WORK)}\n${repeated(2, "s22", WORK)}`)}\n${repeated(7, "s23", WORK)}`,
    },
    [
      [0, 1, 3],
      [1, 3, 12],
      [1, 3, 6],
      [0, 1, 7],
    ],
  ],
  [
    "a loop that tests first",
    {
      code: `s_mov_b32 s20, 5\n1: s_cmp_eq_u32 s20, 0\ns_cbranch_scc1 2f\n${WORK}\ns_sub_u32 s20, s20, 1\ns_branch 1b\n2:`,
    },
    [[0, 1, 5]],
    4 + 4 + 20,
  ],
  [
    "an unrolled loop that ends after its first half",
    {
      code: `s_mov_b32 s20, 1\n1: ${WORK}\n${WORK}\ns_cmp_eq_u32 s20, 1\ns_cbranch_scc1 2f\n${WORK}\n${WORK}\n${countDown("s20", "1b")}\n2:`,
    },
    [[0, 1, 1]],
  ],
  [
    "a loop that is entered in the middle of its code",
    { code: `s_mov_b32 s20, 5\ns_branch 2f\n1: s_nop 0\n2: ${WORK}\n${countDown("s20", "1b")}` },
    [[0, 1, 5]],
  ],
  [
    "a loop that a long branch closes",
    {
      code: `s_mov_b32 s20, 5\ntop: ${WORK}\ns_sub_u32 s20, s20, 1\ns_cmp_eq_u32 s20, 0\ns_cbranch_scc1 2f
        s_getpc_b64 s[16:17]\nhere: s_add_u32 s16, s16, top - here\ns_addc_u32 s17, s17, -1\ns_setpc_b64 s[16:17]\n2:`,
    },
    [[0, 1, 5]],
  ],
  ["a function that is called twice", { code: "call f\ncall f", functions: `function f\n${WORK}\n${RETURN}` }, []],
  [
    "a loop in a function that a loop calls",
    { code: repeated(3, "s20", "call f"), functions: `function f\n${repeated(4, "s21", WORK)}\n${RETURN}` },
    [
      [0, 1, 3],
      [0, 3, 12],
    ],
  ],
];
for (const [name, row, expected, lastTest = 0] of SHAPES) {
  test(`${name}: the profile and the timeline count the same trips`, async () => {
    const { profile, timelines } = await profileOf(row);
    const counts = profile.loops.map(({ depth, entries, trips }) => [depth, entries / WAVES, trips / WAVES]);
    assert.equal(counts, expected);
    const { loop, number, start, end } = timelines[0].trips;
    const marked = profile.loops.map((one) => {
      const numbers = [...number].filter((_, row) => loop[row] === one.number);
      return [one.depth, numbers.filter((each) => each === 1).length / WAVES, numbers.length / WAVES];
    });
    assert.equal(marked, expected);
    const length = (one) => sumOf([...loop.keys()], (row) => (loop[row] === one.number ? end[row] - start[row] : 0));
    for (const one of profile.loops) assert.is(length(one) + WAVES * lastTest, one.cycles);
  });
}

test("a trip takes its instructions and its branch", async () => {
  const { profile } = await profileOf({ code: repeated(5, "s20", WORK) });
  const [{ head, ranges, issueCycles, stalls, cycles, cyclesPerTrip, busyCycles, line }] = profile.loops;
  const branch = costOf(profile, "s_cbranch").at;
  assert.equal(ranges, [{ start: head, end: branch.address + 4 }]);
  assert.equal([branch.address - head, line], [10 * 4, branch.line]);
  // Eleven instructions of four cycles each. A taken branch takes 20 in all, and waits 4 more for the compare.
  assert.equal([issueCycles, stalls], [WAVES * 5 * 11 * 4, { branch: WAVES * 4 * 16, dependency: WAVES * 5 * 4 }]);
  assert.equal([cycles, cyclesPerTrip], [WAVES * (5 * 48 + 4 * 16), 60.8]);
  assert.equal(busyCycles, { vector: WAVES * 5 * 8 * 4 });
});

test("a block that lies apart is a range of its own", async () => {
  const code = `s_mov_b32 s20, 2\n1: s_branch 3f\n2: ${countDown("s20", "1b")}\ns_branch 4f\n3: ${WORK}\ns_branch 2b\n4:`;
  const [{ ranges }] = (await profileOf({ code })).profile.loops;
  assert.equal(
    ranges.map(({ start, end }) => (end - start) / 4),
    [4, 9],
  );
});

test("a loop is charged for its own calls of a function, and not for others", async () => {
  const functions = `function f\n${WORK}\n${RETURN}`;
  const { profile } = await profileOf({ code: `call f\n${repeated(3, "s20", "call f")}\ncall f`, functions });
  assert.equal(profile.loops[0].busyCycles, { vector: WAVES * 3 * 8 * 4 });
});

test("a loop that calls its own function counts no cycle twice", async () => {
  // At depth 1 and 2 the function loops twice and calls itself. Its state is in lanes of v3.
  const functions = `function f
    s_cmp_eq_u32 s22, 0\ns_cbranch_scc1 9f
    s_mul_i32 m0, s22, 3\nv_writelane_b32 v3, s30, m0\ns_add_u32 m0, m0, 1\nv_writelane_b32 v4, s31, m0
    s_mov_b32 m0, s22\nv_writelane_b32 v5, 2, m0
    1: ${WORK}\ns_sub_u32 s22, s22, 1\ncall f\ns_add_u32 s22, s22, 1
    s_mov_b32 m0, s22\nv_readlane_b32 s20, v5, m0\ns_sub_u32 s20, s20, 1\nv_writelane_b32 v5, s20, m0
    s_cmp_lg_u32 s20, 0\ns_cbranch_scc1 1b
    s_mul_i32 m0, s22, 3\nv_readlane_b32 s30, v3, m0\ns_add_u32 m0, m0, 1\nv_readlane_b32 s31, v4, m0
    9: ${RETURN}`;
  const { profile } = await profileOf({ code: "s_mov_b32 s22, 2\ncall f", functions });
  const [{ entries, trips, busyCycles }] = profile.loops;
  assert.equal([profile.loops.length, entries / WAVES, trips / WAVES], [1, 3, 6]);
  // Ten vector instructions in each trip, and five around the loop in each of the two inner calls that have one.
  assert.equal(busyCycles, { vector: WAVES * (6 * 10 + 2 * 5) * 4 });
});

test.run();
