import { readdirSync, readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { runPasses } from "#api/pass.js";
import { outline } from "../../../tools/hand-mir/waits/outline.js";

const FOLDER = new URL("../../../../shared/mir/si-insert-waitcnts/", import.meta.url);
const read = (name) => readFileSync(new URL(name, FOLDER), "utf8");

for (const name of readdirSync(FOLDER).filter((file) => /gfx\w+\.mir$/.test(file))) {
  test(`${name} gets LLVM's waits and messages`, async () => {
    const options = { name, target: /gfx\w+/.exec(name)[0], format: "mir" };
    const { output } = await runPasses(["insert-waits", "release-vgprs"], read(name), options);
    const llvm = outline(read(name.replace(".mir", ".llvm22.mir")));
    assert.ok(llvm.some((line) => line.startsWith("S_")));
    assert.equal(outline(output), llvm);
  });
}

test.run();
