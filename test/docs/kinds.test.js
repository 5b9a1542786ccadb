import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { KINDS } from "#isa/rules/kinds.js";

const sections = readFileSync("docs/rules.md", "utf8").split(/^#+ /m);

for (const rule of new Set(KINDS.map((kind) => kind.rule))) {
  test(`docs/rules.md lists the kinds of ${rule}, with their evidence`, () => {
    const section = sections.find((text) => text.startsWith(`${rule}\n`));
    const listed = [...section.matchAll(/^\| `([\w-]+)` \| (\w+(?:, strict)?) \|/gm)].map(([, name, evidence]) => [
      name,
      evidence,
    ]);
    const kinds = KINDS.filter((kind) => kind.rule === rule);
    assert.equal(
      listed,
      kinds.map(({ name, evidence, strict }) => [name, strict ? `${evidence}, strict` : evidence]),
    );
  });
}

test.run();
