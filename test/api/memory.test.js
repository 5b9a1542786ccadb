import { execFileSync } from "node:child_process";
import { test } from "uvu";
import * as assert from "uvu/assert";

/** MiB, after each quarter of the calls. */
const residentDuring = (...args) => JSON.parse(execFileSync(process.execPath, ["test/api/many-calls.js", ...args]));

/** The first quarter also pays for V8's warm-up. */
function assertLevel([first, ...later], allowance) {
  assert.ok(Math.max(...later) - first < allowance, `resident MiB: ${[first, ...later]}`);
}

// Each allowance is what V8's collector may leave lying, and is far less than a leak of a tenth of a MiB in each call.
test("memory stays level over 1,000 calls of run", () => assertLevel(residentDuring("run", 1000, 16), 64));

test("memory stays level while a device allocates, launches and frees 4,000 times", () =>
  assertLevel(residentDuring("device", 4000, 16), 64));

test("runs on 64 MiB of buffers do not pile up", () => {
  const resident = residentDuring("run", 16, 32768);
  assert.ok(Math.max(...resident) < 768, `resident MiB: ${resident}`);
});

test.run();
