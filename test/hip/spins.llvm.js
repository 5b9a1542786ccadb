// Kernels that wait for the host or for another stream.
import assert from "node:assert/strict";
import { test } from "uvu";
import { assertClean, buildProgram, exec, lineOf } from "./support.js";

const SOURCE = `
#define LOAD(flag) __hip_atomic_load(flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM)
#define RAISE(flag) __hip_atomic_store(flag, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_SYSTEM)
__global__ void consume(int *flag, int *data, int *sum, int *started) {
  *sum += 1;
  if (started) RAISE(started);
  while (!LOAD(flag)) {} // spin
  *sum += *data;
}
__global__ void produce(int *flag, int *data) { *data = 40; RAISE(flag); }
__global__ void addOne(int *sum) { *sum += 1; }
int main(int, char **arguments) {
  enum { host = 'h', laterStream = 'l', earlierStream = 'e', copy = 'c', nobody = 'n', turns = 't', abandoned = 'a' };
  int setter = arguments[1][0], *words, *sum, *one;
  void *consumer, *producer;
  OK(hipStreamCreateWithFlags(&consumer, 1));
  OK(hipStreamCreateWithFlags(&producer, 1));
  bool isOnDevice = setter == laterStream || setter == earlierStream || setter == copy;
  OK(isOnDevice ? hipMalloc(&words, 12UL) : hipHostMalloc(&words, 12UL, 0));
  OK(hipHostMalloc(&sum, 4UL, 0));
  OK(hipHostMalloc(&one, 8UL, 0));
  OK(hipMemset(words, 0, 12UL));
  OK(hipDeviceSynchronize());
  int *flag = words, *data = words + 1, *started = setter == turns ? words + 2 : nullptr;
  *sum = 0, one[0] = 1, one[1] = 40;

  if (setter == earlierStream) produce<<<line(1), line(1), 0, producer>>>(flag, data);
  consume<<<line(1), line(1), 0, consumer>>>(flag, data, sum, started);
  addOne<<<line(1), line(1), 0, consumer>>>(sum);
  if (setter == abandoned) return 0;
  if (setter == turns) while (!LOAD(started)) {}
  if (setter == host || setter == turns) *data = 40, RAISE(flag);
  if (setter == laterStream) produce<<<line(1), line(1), 0, producer>>>(flag, data);
  if (setter == copy) OK(hipMemcpyAsync(words, one, 8UL, hipMemcpyHostToDevice, producer));
  OK(hipStreamSynchronize(consumer));
  EXPECT(*sum, 42);
}`;
const program = buildProgram(SOURCE);

for (const setter of ["host", "later stream", "earlier stream", "copy"])
  test(`a kernel waits for a flag from the ${setter}, and its writes count once`, () =>
    assertClean(exec([program, setter])));

test("a flag that nobody sets is a deadlock", () => {
  const { findings } = exec([program, "nobody"]).report;
  assert.deepEqual(
    findings.map(({ kind, at }) => [kind, at.line]),
    [["endless-spin", lineOf(SOURCE, "// spin")]],
  );
});

for (const way of ["turns with the host", "abandoned at the exit"]) {
  test(`a kernel that spins is refused, and not reported: ${way}`, () => {
    const { status, report } = exec([program, way]);
    assert.deepEqual([status, report.findings], [3, []]);
    assert.match(report.error, /launch 1 of consume spins/);
  });
}

test.run();
