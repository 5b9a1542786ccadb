import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { fix, lint, load } from "#api/index.js";
import { foldersWith, SHARED } from "./corpus.js";

const STATIC_RULES = /wait|in-flight|dealloc|register-budget|stack-|callee-saved/;
const KNOWN_BUGS = { bug_gluon_wait: ["direct-load-bytes"] };
/** LLVM 16 also left out the `s_nop` before the message. */
const SECOND_FAULTS = { "dealloc-scratch-store-pending": [["wait-states", undefined]] };
/** No inserted instruction mends these. */
const LEFT_BY_FIX = {
  "multipass-result-over-source": ["result-over-source"],
  "replayed-load-overwrites-base": ["replayed-load"],
  "shift-amount-in-last-vgpr": ["shift-amount"],
};
const findingsIn = async (input, target) => (await lint(await load(input, { target }))).findings;

for (const folder of ["cases", "regressions", "hazards", "shipped"].flatMap((name) => foldersWith(name, "case.json"))) {
  const { rule, line, target } = JSON.parse(readFileSync(`${folder}case.json`, "utf8"));
  test(`${folder.split("/").at(-2)}: good.s is clean and needs no fix; a static fault of bad.s is found`, async () => {
    const good = readFileSync(`${folder}good.s`, "utf8");
    assert.equal(await findingsIn(good, target), []);
    assert.is((await fix(good, { target })).text, good);
    if (!existsSync(`${folder}bad.s`) || !STATIC_RULES.test(rule)) return;

    const bad = readFileSync(`${folder}bad.s`, "utf8");
    const found = await findingsIn(bad, target);
    assert.equal(
      found.map((finding) => [finding.rule, line && finding.at.line]),
      [[rule, line], ...(SECOND_FAULTS[basename(folder)] ?? [])],
    );
    if (!/wait|in-flight/.test(rule)) return;
    const { text, remaining } = await fix(bad, { target });
    const left = (await findingsIn(text, target)).map(({ kind }) => kind);
    assert.equal(left, LEFT_BY_FIX[basename(folder)] ?? []);
    assert.is(remaining.length, left.length);
  });
}

/** The other faults there need data, or could be right for another launch. */
const STATIC_CACHE_FAULTS = {
  "gfx942-write-back-not-awaited": ["write-back-not-awaited"],
  "invalidates-in-wrong-order": ["invalidates-out-of-order"],
  "poll-hits-own-cache": ["poll-hits-cache"],
  "write-back-not-awaited": ["write-back-not-awaited"],
};

test("every good.s of memory-model is clean, and the faults that the code alone shows are found", async () => {
  const kindsIn = async (file) => (await findingsIn(readFileSync(file, "utf8"))).map(({ kind }) => kind);
  for (const folder of foldersWith("memory-model", "good.s"))
    assert.equal(await kindsIn(`${folder}good.s`), [], folder);
  for (const [name, kinds] of Object.entries(STATIC_CACHE_FAULTS))
    assert.equal(await kindsIn(`${SHARED}memory-model/${name}/bad.s`), kinds, name);
});

for (const collection of ["corpus", "triton"]) {
  test(`every code object of ${collection} is checked, and clean but for known bugs`, async () => {
    for (const folder of foldersWith(collection, ".")) {
      for (const file of readdirSync(folder).filter((name) => name.endsWith(".hsaco"))) {
        const { findings, skipped } = await lint(await load(readFileSync(folder + file)));
        assert.equal(
          [findings.map(({ kind }) => kind), skipped],
          [KNOWN_BUGS[basename(folder)] ?? [], []],
          folder + file,
        );
      }
    }
  });
}

test.run();
