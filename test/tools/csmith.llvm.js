import { test } from "uvu";
import * as assert from "uvu/assert";
import { trySeed } from "../../tools/csmith/trial.js";
import { scratchDirectory } from "../cli/support.js";

const SEEDS = [2000, 2003, 2004, 2005, 2009, 2010];

for (const seed of SEEDS) {
  test(`Csmith's program ${seed} gives the host's checksum, with no finding`, async () => {
    const { verdict, detail } = await trySeed(seed, scratchDirectory(), { jitMode: "eager" });
    assert.is(verdict, "passed", detail);
  });
}

test.run();
