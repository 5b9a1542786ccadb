import { test } from "uvu";
import { assertClean, buildProgram, exec } from "./support.js";

const SLOW_CALLBACK = `
extern "C" int usleep(unsigned);
volatile int stage;
void linger(void *) { stage = 1; usleep(200000); stage = 2; }
int main() {
  void *stream;
  OK(hipStreamCreate(&stream)); OK(hipLaunchHostFunc(stream, linger, nullptr));
  while (!stage) usleep(1000);
  OK(hipDeviceSynchronize()); EXPECT(stage, 2);
}`;

test("a wait for the device outlasts a callback that has started", () =>
  assertClean(exec(buildProgram(SLOW_CALLBACK))));

test.run();
