import assert from "node:assert/strict";
import { test } from "uvu";
import { assertClean, buildProgram, exec, lineOf } from "./support.js";

const SOURCE = String.raw`
extern "C" [[noreturn]] void _exit(int);
const int LAUNCH_FAILURE = 719;

__global__ void speak(int n) { printf("device %d\n", n); }
__global__ void validate(int n) {
  assert(threadIdx.x != n); // the fault
}
void callback(void *) { printf("callback\n"); }

int main(int, char **argv) {
  speak<<<line(1), line(1)>>>(1);
  if (argv[1][0] == 'l') _exit(0);
  printf("host 1\n");
  OK(hipDeviceSynchronize());
  printf("host 2\n");
  speak<<<line(1), line(1)>>>(2);
  OK(hipLaunchHostFunc(nullptr, callback, nullptr));
  OK(hipDeviceSynchronize());

  validate<<<line(1), line(64)>>>(argv[1][0] == 't' ? 9 : 64);
  speak<<<line(1), line(1)>>>(3);
  int expected = argv[1][0] == 't' ? LAUNCH_FAILURE : 0;
  EXPECT(hipDeviceSynchronize(), expected);
  EXPECT(hipStreamQuery(nullptr), expected);
  printf("end\n");
}`;
const program = buildProgram(SOURCE);
const BEFORE_TRAP = "host 1\ndevice 1\nhost 2\ndevice 2\ncallback\n";

test("a kernel's output comes where the program waits for it", () => {
  const result = exec([program, "pass"]);
  assertClean(result);
  assert.equal(result.stdout, `${BEFORE_TRAP}device 3\nend\n`);
});

test("output is not lost if the program leaves without a wait", () => {
  assert.equal(exec([program, "leave"]).stdout, "device 1\n");
});

test("after a failed assertion no kernel runs, and waits fail", () => {
  const { status, stdout, stderr, report } = exec([program, "trap"]);
  assert.deepEqual([status, stdout], [1, `${BEFORE_TRAP}end\n`]);
  assert.match(stderr, /main.hip:\d+: void validate\(int\): Device-side assertion `.* != n' failed.\n/);
  assert.deepEqual(
    report.findings.map(({ rule, stack }) => [rule, stack[0].line]),
    [["trap", lineOf(SOURCE, "the fault")]],
  );
});

for (const flags of [
  ["--checks", "none"],
  ["--kernel", "speak"],
]) {
  test(`a trap ends the run with an error under ${flags.join(" ")}`, () => {
    const { status, stderr, report } = exec([program, "trap"], flags);
    assert.equal(status, 2);
    assert.match(report.error, /trapped/);
    assert.match(stderr, /Device-side assertion/);
  });
}

test.run();
