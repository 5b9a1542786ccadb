import { test } from "uvu";
import * as assert from "uvu/assert";
import { trySeed } from "../../tools/csmith/trial.js";
import { scratchDirectory } from "../cli/support.js";

const SEEDS = [1000, 1001, 1002, 1003, 1004, 1005];

for (const seed of SEEDS) {
  test(`Csmith's program ${seed} gives the host's checksum, with no finding`, async () => {
    const { verdict, detail } = await trySeed(seed, scratchDirectory());
    assert.is(verdict, "passed", detail);
  });
}

test.run();
