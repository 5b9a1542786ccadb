// With `groups`, only what the chosen groups alone decide is compared. Two groups of one work-item run here, or group 0.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { load, run } from "#api/index.js";
import { ENGINES } from "../emulator/checks/engines.js";
import { linesOf } from "../emulator/checks/twins.js";
import { runKernels } from "./support.js";

const START = "v_lshlrev_b32 v2, 2, s12\nv_mov_b32 v3, 5\nv_mov_b32 v4, 1";
const STORE = "global_store_b32 v2, v3, s[10:11]";
const COUNT = "global_atomic_add_u32 v1, v4, s[10:11] offset:8";
const TICKET = "global_atomic_add_u32 v5, v1, v4, s[10:11] offset:8 glc\ns_waitcnt vmcnt(0)";

const ROWS = [
  { name: "a group's own element is met", code: STORE, expect: [5, 5], passed: true, compared: 1 },
  { name: "a wrong element fails", code: STORE, expect: [6, 5], passed: false, compared: 1 },
  { name: "a wrong store of the old value fails", code: STORE, fill: 5, expect: [6, 5], passed: false, compared: 1 },
  { name: "a kernel that stores nothing meets nothing", code: "", expect: [5, 5] },
  { name: "a sum of atomics is not compared", code: COUNT, expect: [0, 0, 2] },
  { name: "a store beside an atomic is", code: `${STORE}\n${COUNT}`, expect: [6, 5, 2], passed: false, compared: 1 },
  { name: "a store after a ticket is not", code: `${TICKET}\n${STORE}`, expect: [6, 5, 2] },
  { name: "a store before a release is not", code: `${STORE}\ns_waitcnt_vscnt null, 0\n${COUNT}`, expect: [6, 5, 2] },
  { name: "half of an element is not", code: "global_store_b16 v2, v3, s[10:11]", expect: [0x50005] },
  { name: "all groups give the whole", code: COUNT, groups: [0, 1], expect: [0, 0, 2], passed: true, compared: 3 },
];

for (const { name, code, fill = 0, expect, groups = [0], passed, compared = 0 } of ROWS) {
  test(name, async () => {
    const program = await load(linesOf({ code: `${START}\n${code}` }).join("\n"));
    const buffer = { dtype: "u32", count: 4, fill };
    const launch = { groups: 2, groupSize: 1, args: [{ buffer }, { buffer, expect }] };
    for (const options of [...ENGINES.map((engine) => ({ engine })), { checks: "none", jitMode: "eager" }]) {
      const { findings, expectations, notCompared = [] } = await run(program, { launch, groups, ...options });
      assert.equal(findings, []);
      assert.equal(
        expectations.map((one) => [one.passed, one.compared]),
        compared > 0 ? [[passed, compared]] : [],
      );
      assert.is(notCompared[0]?.elements ?? 0, expect.length - compared);
    }
  });
}

test("a launch that reads what absent groups should have written is not compared, but an unrelated one is", async () => {
  const numbers = (fill, expect) => ({ buffer: { dtype: "u32", count: 2, fill }, expect });
  const launch = {
    groups: 2,
    groupSize: 1,
    buffers: { first: numbers(1), second: numbers(0, [4, 4]), apart: numbers(1, [8, 8]) },
    launches: [
      { kernel: "add", args: [{ pointer: "first" }, { u32: 3 }] },
      { kernel: "copy", args: [{ pointer: "second" }, { pointer: "first", offset: 4 }] },
      { kernel: "add", args: [{ pointer: "apart" }, { u32: 7 }] },
    ],
  };
  const { expectations, notCompared } = await runKernels(launch, { groups: [0] });
  assert.equal(
    expectations.map(({ buffer, passed, compared }) => [buffer, passed, compared]),
    [["apart", true, 1]],
  );
  assert.equal(
    notCompared.map(({ buffer, elements }) => `${buffer} ${elements}`),
    ["second 2", "apart 1"],
  );
});

test.run();
