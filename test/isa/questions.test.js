// Code asks what an opcode does and what a target has. A test of a name would be wrong for the next opcode or target.
import { readdirSync, readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";

const SOURCES = ["api", "cli", "emulator", "isa", "passes", "report"]
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`))
  .map((path) => path.replaceAll("\\", "/"))
  .filter((path) => path.endsWith(".ts") && !path.includes(".generated."));

/** A value that is compared, searched or matched. */
const testOf = (value) =>
  new RegExp(
    [
      `\\b${value} (?:[!=]==|in) `,
      `[!=]== [\\w.]*\\b${value}\\b`,
      `\\b${value}\\.(?:startsWith|endsWith|includes|match)\\(`,
      `\\.(?:test|exec|has|includes)\\([\\w.]*\\b${value}\\)`,
      `switch \\([\\w.]*\\b${value}\\)`,
    ].join("|"),
  );

const MNEMONIC = testOf("mnemonic");
const PROCESSOR = testOf("(?:target|code\\.target)\\.(?:family|encoding|name)");
const PROCESSOR_NAME = /[!=]== "gfx\d|case "gfx\d|\/\^gfx\d/;

function linesThat(pattern, isExempt) {
  return SOURCES.filter((path) => !isExempt(path)).flatMap((path) =>
    readFileSync(path, "utf8")
      .split("\n")
      .flatMap((line, index) => (pattern.test(line) ? [`${path}:${index + 1}`] : [])),
  );
}

test("the patterns find such tests", () => {
  assert.match('if (instruction.mnemonic === "s_nop")', MNEMONIC);
  assert.match("/^v_/.test(real.mnemonic)", MNEMONIC);
  assert.match("FAMILIES.includes(target.family)", PROCESSOR);
  assert.match('family !== "gfx950"', PROCESSOR_NAME);
  assert.ok(SOURCES.includes("isa/instruction.ts"));
});

test("only encodings and meanings look at a mnemonic", () => {
  const definesOpcodes = (path) => /^isa\/(encoding|semantics)\//.test(path);
  assert.equal(linesThat(MNEMONIC, definesOpcodes), []);
});

test("only the tables of targets and of bit layouts look at a processor's name, family or encoding", () => {
  const definesTargets = (path) => /^isa\/(targets|encoding\/layouts)/.test(path);
  assert.equal([...linesThat(PROCESSOR, definesTargets), ...linesThat(PROCESSOR_NAME, definesTargets)], []);
});

test.run();
