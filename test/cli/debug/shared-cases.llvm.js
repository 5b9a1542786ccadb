import { existsSync, readdirSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { run } from "#api/run.js";
import { open } from "./support.js";

const CASES = "../shared/cases";
const summary = ({ findings }) => findings.map(({ rule, at, count }) => [rule, at.address, count]);

for (const name of readdirSync(CASES).filter((entry) => existsSync(`${CASES}/${entry}/bad.s`))) {
  test(`${name}: the debugger meets the findings of a run, before and after going back`, async () => {
    const { say, session, program, given } = await open(`${CASES}/${name}/bad.s`, `${CASES}/${name}/launch.json`);
    const expected = summary(await run(program, { ...given, engine: "interpreter" }));
    assert.ok(expected.length > 0);
    await say("continue");
    assert.equal(summary(session.outcome), expected);
    await say("break finding; reverse-continue; delete; continue");
    assert.equal(summary(session.outcome), expected);
  });
}

test.run();
