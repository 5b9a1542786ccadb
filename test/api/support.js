import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import * as assert from "uvu/assert";
import { load, run, WavesanError } from "#api/index.js";

export const fixturePath = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
export const fixture = (name) => readFileSync(fixturePath(name));

/** Runs a launch of the kernels in `kernels.cl`. Its files are found in `fixtures/`. */
export async function runKernels(launch, options = {}) {
  const program = await load(fixture("kernels.o"), { name: "kernels.o" });
  return run(program, { launch, launchName: "launch.json", readFile: fixture, ...options });
}

export function assertClean({ findings, error, expectations }) {
  assert.is(error?.message, undefined);
  assert.equal(findings, []);
  assert.ok(expectations.length > 0, "nothing was compared");
  assert.equal(
    expectations.filter(({ passed }) => !passed),
    [],
  );
}

export async function assertRejects(promise, pattern, kind = "input") {
  const error = await promise.then(
    () => undefined,
    (thrown) => thrown,
  );
  assert.instance(error, WavesanError, `wanted a WavesanError, not ${error?.stack}`);
  assert.match(error.message, pattern);
  assert.is(error.kind, kind);
}
