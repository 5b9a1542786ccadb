import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { follow } from "./follow.js";
import { blocksIn } from "./pages.js";

const KERNELS = "docs/guides/kernels.md";

for (const guide of [KERNELS, "docs/guides/ci.md"]) {
  test(`the commands of ${guide} end and print as it says`, () => follow(guide));
}

test(`${KERNELS} shows the launch file that it runs`, () => {
  assert.fixture(blocksIn(KERNELS, "json")[0], readFileSync("programs/kernels/block-sum.json", "utf8"));
});

test.run();
