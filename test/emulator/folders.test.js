// Biome holds the order of the folders that it knows. This also covers a new one, and the folders inside them.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";

const sourcesIn = (folder) => readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".ts"));
const entryOf = (path) => path.split(sep)[0].replace(/\.[jt]s$/, "");

/** For each entry of a folder, the others that it imports, types included. */
function importsIn(folder) {
  const imports = new Map();
  for (const file of sourcesIn(folder)) {
    const paths = [...readFileSync(join(folder, file), "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)];
    const entries = paths.map(([, path]) => entryOf(relative(folder, join(folder, dirname(file), path))));
    const others = entries.filter((entry) => entry !== ".." && entry !== entryOf(file));
    imports.set(entryOf(file), new Set([...(imports.get(entryOf(file)) ?? []), ...others]));
  }
  return imports;
}

/** The entries that are left once all that import nothing have been taken away, again and again. */
function entriesOnCircles(imports) {
  const left = new Map(imports);
  for (let size = -1; size !== left.size; ) {
    size = left.size;
    for (const [entry, others] of left) if (![...others].some((other) => left.has(other))) left.delete(entry);
  }
  return [...left.keys()];
}

for (const folder of ["emulator", "emulator/engines", "emulator/checks", "emulator/memory"]) {
  test(`no import circle joins two entries of ${folder}`, () => {
    const imports = importsIn(folder);
    assert.ok([...imports.values()].some((others) => others.size > 0));
    assert.equal(entriesOnCircles(imports), []);
  });
}

test("a circle is found", () => {
  const imports = new Map(Object.entries({ a: ["b"], b: ["c", "d"], c: ["a"], d: [] }));
  assert.equal(entriesOnCircles(imports), ["a", "b", "c"]);
});

test.run();
