import { readdirSync, readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { errorsOf, median, replay } from "../../../tools/timing/replay.js";

const FOLDER = "../shared/timing";

for (const name of readdirSync(FOLDER).filter((file) => file.endsWith(".json"))) {
  test(`the median wave of ${name} is within 10% of the GPU`, async () => {
    const file = JSON.parse(readFileSync(`${FOLDER}/${name}`, "utf8"));
    const error = median(errorsOf(await replay(file)));
    assert.ok(error < 0.1, `the error is ${error}`);
  });
}

test.run();
