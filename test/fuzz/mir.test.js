import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { runPasses } from "#api/index.js";
import { ALL_PASSES } from "../passes/compile.js";
import { fuzz } from "./mutate.js";

const SAMPLES = [
  "programs/passes/dynamic-alloca.mir",
  "programs/passes/shared-slot.mir",
  "programs/passes/inactive-arguments.mir",
  "test/passes/fixtures/globals.mir",
].map((path) => readFileSync(path, "utf8"));

test("damaged MIR goes through all passes or is refused", async () => {
  let runs = 0;
  const { accepted, refused } = await fuzz(SAMPLES, (source) =>
    runPasses(ALL_PASSES, source, { name: "fuzz.mir", format: ++runs % 3 === 0 ? "mir" : "assembly" }),
  );
  assert.ok(accepted > 0 && refused > 0);
});

test.run();
