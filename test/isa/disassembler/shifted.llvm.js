// An `s_nop` at the start of each function moves all code, so a kernel stays right only if every address is a label.
import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { load, run } from "#api/index.js";
import { loadCodeObject } from "#isa/code-object/load.js";
import { disassemble } from "#isa/disassembler/index.js";
import { sampled, sharedFiles } from "../assembler/toolchain.js";

const FUNCTION_START = /,@function\n(?:\t\.size .*\n)?.*:\n/g;

function launchFor(path) {
  const names = ["launch.json", `launch-${basename(path, ".hsaco")}.json`];
  return names.map((name) => join(dirname(path), name)).find(existsSync);
}

const paths = sharedFiles(["corpus", "containers", "triton"], /\.hsaco$/).filter((path) => !path.includes("/bug_"));

for (const path of sampled(paths.filter(launchFor), 31)) {
  test(`${path} runs right with its code moved`, async () => {
    const code = loadCodeObject(readFileSync(path), path);
    const text = await disassemble(code);
    assert.ok(text.match(FUNCTION_START).length >= code.functions.length);
    const program = await load(text.replace(FUNCTION_START, "$&\ts_nop 0\n"), { name: path });
    const launchName = launchFor(path);
    const options = {
      launch: readFileSync(launchName),
      launchName,
      readFile: readFileSync,
      checks: "none",
      threads: 1,
    };
    const { error, expectations } = await run(program, options);
    assert.is(error, undefined);
    assert.ok(expectations.length > 0 && expectations.every(({ passed }) => passed));
  });
}

test.run();
