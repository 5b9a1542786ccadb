import { spawnSync } from "node:child_process";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { blocksIn, withoutTime } from "./pages.js";

test("the README's first example prints what the README shows", () => {
  const [command] = /^npx .*/m.exec(blocksIn("README.md", "sh")[0]);
  const { status, stdout } = spawnSync(command, { shell: true, encoding: "utf8" });
  assert.is(status, 1);
  assert.fixture(withoutTime(stdout), withoutTime(blocksIn("README.md", "text")[0]));
});

test.run();
