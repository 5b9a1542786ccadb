import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { RULES } from "#isa/finding.js";
import { kindsPage, PAGE } from "../../tools/kinds-page.js";
import { proseOf } from "./pages.js";

test("the page of kinds is up to date; node tools/kinds-page.js mends it", () => {
  assert.fixture(readFileSync(PAGE, "utf8"), kindsPage());
});

test("docs/rules.md has a section for each rule", () => {
  const page = proseOf("docs/rules.md");
  const missing = RULES.filter((rule) => !page.includes(`\n### ${rule}\n`));
  assert.equal(missing, []);
});

test.run();
