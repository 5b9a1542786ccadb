import { test } from "uvu";
import * as assert from "uvu/assert";
import { splitFlags } from "#cli/compare/split-flags.js";
import { assertRejects } from "../api/support.js";
import { compareKernels, FIRST_LINE, STORE, storing } from "./support.js";

test("builds that compute the same in different ways agree", async () => {
  const { verdict, compared } = await compareKernels([
    `v_add_nc_u32 v2, v0, v0; ${STORE}`,
    `v_lshlrev_b32 v2, 1, v0; ${STORE}`,
  ]);
  assert.equal([verdict, compared], ["agree", 64]);
});

test("a difference names its first element, and the last store of each build or that there is none", async () => {
  const { verdict, differences } = await compareKernels([
    `${storing(0)}; v_cmpx_lt_u32 36, v0; ${storing(9)}`,
    `v_cmpx_gt_u32 37, v0; ${storing(0)}`,
  ]);
  const [{ values, ...element }] = differences;
  assert.equal([verdict, element], ["differ", { buffer: "arg0", arg: 0, index: 37, dtype: "u32", count: 27 }]);
  const [{ value, store }, second] = values;
  assert.equal([value, store.at.line, store.where], ["9", FIRST_LINE + 4, { group: [0, 0, 0], wave: 1, lanes: [5] }]);
  assert.equal(second, { build: 1, value: "0", store: null });
});

test("one build is no comparison", () => assertRejects(compareKernels([storing(1)]), /two builds/));

test("flags are split as a shell splits them", () => {
  assert.equal(splitFlags(String.raw` -O2  -DA='b c' "-DS=\"x\"" a\ b '' $HOME`), [
    "-O2",
    "-DA=b c",
    '-DS="x"',
    "a b",
    "",
    "$HOME",
  ]);
  assert.equal(splitFlags(""), []);
  assert.throws(() => splitFlags("-D'x"), /nothing ends the '/);
});

test.run();
