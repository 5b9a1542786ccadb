// spill-to-agpr and lower-frame against llc-22, on a sample of generated MIR: node tools/hand-mir.js lower-frame runs more.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { recipe } from "../../../tools/hand-mir/recipes/lower-frame.js";
import { EQUAL, isSurprise, trials } from "../../../tools/hand-mir/trial.js";

const { outcomes, equalShare } = await trials(recipe, 301, 45);

test("nearly every function equals llc's, and the rest differ in a known way", () => {
  assert.equal(
    outcomes.filter(isSurprise).map(({ seed, fault, kind }) => `${seed}: ${fault ?? kind}`),
    [],
  );
  assert.ok(equalShare >= 0.95, `only ${equalShare} are equal`);
});

test("functions that equal llc's run right too", async () => {
  for (const outcome of outcomes.filter(({ kind }) => kind === EQUAL).slice(0, 15)) {
    assert.is(await recipe.fault(outcome), undefined, `seed ${outcome.seed}`);
  }
});

test.run();
