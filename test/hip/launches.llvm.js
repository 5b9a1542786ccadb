import assert from "node:assert/strict";
import { test } from "uvu";
import { assertClean, buildProgram, exec, lineOf } from "./support.js";

const SQUARES = `
__global__ void square(int *out) { out[threadIdx.x] = threadIdx.x * threadIdx.x; } // store
int main(int count, char **) {
  int *device, host[64];
  OK(hipMalloc(&device, sizeof host));
  square<<<line(1), line(63 + count)>>>(device);
  OK(hipMemcpy(host, device, sizeof host, hipMemcpyDeviceToHost));
  for (int i = 0; i < 64; i++) EXPECT(host[i], i * i);
}`;

for (const hip of [5, 6, 7])
  test(`a kernel runs under libamdhip64.so.${hip}`, () => assertClean(exec(buildProgram(SQUARES, { hip }))));

test("an overrun is reported at its line", () => {
  const { status, report } = exec([buildProgram(SQUARES), "one more"]);
  assert.deepEqual(
    report.findings.map(({ rule, at }) => [rule, at.line]),
    [["out-of-bounds", lineOf(SQUARES, "// store")]],
  );
  assert.equal(status, 1);
});

test.run();
