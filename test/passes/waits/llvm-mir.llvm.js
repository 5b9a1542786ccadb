import { readdirSync, readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { runPasses } from "#api/pass.js";

const FOLDER = new URL("../../../../shared/mir/si-insert-waitcnts/", import.meta.url);
const read = (name) => readFileSync(new URL(name, FOLDER), "utf8");

/** For each function: its waits and messages in full, among the opcodes of the other instructions. */
function outlines(mir) {
  const functions = mir.split(/^name:\s+/m).slice(1);
  return Object.fromEntries(
    functions.map((text) => {
      const lines = text.slice(text.indexOf("\nbody:")).matchAll(/^ {4,}(?:[^=\n]* = )?(?:[a-z-]+ )*([A-Z]\w+)(.*)$/gm);
      const outline = [...lines].map(([, opcode, operands]) =>
        /^S_(WAIT|NOP|SENDMSG)/.test(opcode) ? `${opcode} ${/\d+/.exec(operands)}` : opcode,
      );
      return [text.split("\n")[0], outline];
    }),
  );
}

const LGKMCNT_0 = 0xc07f;
const LGKMCNT_1 = 0xc17f;

/** Where we follow the rule and LLVM 22 does not. */
const EXCEPTIONS = {
  // A callable function never releases its callers' VGPRs.
  callable_after_wait: (outline) => outline.filter((line) => !/^S_(NOP|SENDMSG)/.test(line)),
  // LDS reads complete in order. If the first were pending, so would the second be, and the count would be at least 2,
  // whatever the scalar load does.
  lds_and_scalar: (outline) => outline.map((line) => line.replace(`S_WAITCNT ${LGKMCNT_0}`, `S_WAITCNT ${LGKMCNT_1}`)),
};

for (const name of readdirSync(FOLDER).filter((file) => /gfx\w+\.mir$/.test(file))) {
  test(`${name} gets LLVM's waits and messages`, async () => {
    const options = { name, target: /gfx\w+/.exec(name)[0], format: "mir" };
    const { output } = await runPasses(["insert-waits", "release-vgprs"], read(name), options);
    const llvm = Object.entries(outlines(read(name.replace(".mir", ".llvm22.mir"))));
    assert.ok(llvm.length > 0 && llvm.every(([, outline]) => outline.length > 0));
    const expected = llvm.map(([fn, outline]) => [fn, EXCEPTIONS[fn]?.(outline) ?? outline]);
    assert.equal(outlines(output), Object.fromEntries(expected));
  });
}

test.run();
