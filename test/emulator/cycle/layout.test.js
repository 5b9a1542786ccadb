import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { load, run } from "#api/index.js";

test("cycles do not depend on where buffers lie in the heap", async () => {
  const program = await load(readFileSync("bench/workloads/stencil/gfx1100.hsaco"));
  const image = { buffer: { dtype: "f32", count: 4096, fill: 1 } };
  const cyclesBeside = async (count) => {
    const buffers = { idle: { buffer: { dtype: "u8", count } }, out: image, in: image };
    const args = [{ pointer: "out" }, { pointer: "in" }, { i32: 64 }];
    const launch = { groups: [4, 4], groupSize: [16, 16], buffers, args };
    const timing = { secondLevelBytes: 8192, firstLevelBytes: 4096 };
    return (await run(program, { launch, engine: "cycle", timing })).stats.cycles;
  };
  const cycles = [];
  for (const count of [1, 5000, 70_000]) cycles.push(await cyclesBeside(count));
  assert.is(new Set(cycles).size, 1, cycles.join());
});

test.run();
