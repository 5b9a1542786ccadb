// Streams and events. Status codes and layouts are those of HIP's source and headers.
import assert from "node:assert/strict";
import { test } from "uvu";
import { assertClean, buildProgram, exec } from "./support.js";

const STATUS = "enum { invalidValue = 1, invalidHandle = 400, notReady = 600, contextIsDestroyed = 709 };";

const SETTINGS = `${STATUS}
int main() {
  void *stream, *other, *event, *perThread = (void *)2;
  int value;
  OK(hipStreamCreateWithPriority(&stream, 1, -5));
  OK(hipStreamGetFlags(stream, &value)); EXPECT(value, 1);
  OK(hipStreamGetFlags(perThread, &value)); EXPECT(value, 0);
  EXPECT(hipStreamGetFlags(nullptr, &value), invalidValue);
  OK(hipStreamGetPriority(stream, &value)); EXPECT(value, -1);
  OK(hipDeviceGetStreamPriorityRange(nullptr, &value)); EXPECT(value, -1);
  OK(hipStreamGetDevice(stream, &value)); EXPECT(value, 0);

  unsigned mask = 5;
  OK(hipExtStreamCreateWithCUMask(&other, 1, &mask));
  OK(hipExtStreamGetCUMask(other, 1, &value)); EXPECT(value, 5);
  int units, multiprocessorCount = 63;
  OK(hipDeviceGetAttribute(&units, multiprocessorCount, 0));
  OK(hipExtStreamGetCUMask(stream, 1, &value)); EXPECT(value, (1 << units) - 1);
  EXPECT(hipExtStreamCreateWithCUMask(&other, 0, &mask), invalidValue);

  int syncPolicy = 3, yield = 3, noPolicy = 5;
  OK(hipStreamSetAttribute(stream, syncPolicy, &yield));
  EXPECT(hipStreamSetAttribute(stream, syncPolicy, &noPolicy), invalidValue);
  OK(hipStreamCopyAttributes(other, stream));
  OK(hipStreamGetAttribute(other, syncPolicy, &value)); EXPECT(value, yield);
  long ids[2];
  OK(hipStreamGetId(stream, &ids[0]));
  OK(hipStreamGetId(other, &ids[1]));
  EXPECT(ids[0] != ids[1], true);

  EXPECT(hipEventCreateWithFlags(&event, 8), invalidValue);
  EXPECT(hipEventCreateWithFlags(&event, 4), invalidValue);
  EXPECT(hipEventCreateWithFlags(&event, 0xc0000000), invalidValue);
  OK(hipEventCreateWithFlags(&event, 0x80000003));
  OK(hipEventRecordWithFlags(event, stream, 0));
  EXPECT(hipEventRecordWithFlags(event, stream, 2), invalidValue);
  EXPECT(hipStreamWaitEvent(other, event, 2), invalidValue);

  OK(hipStreamDestroy(stream));
  EXPECT(hipStreamDestroy(stream), contextIsDestroyed);
  EXPECT(hipStreamDestroy(perThread), invalidHandle);
  EXPECT(hipStreamSynchronize(stream), contextIsDestroyed);
  EXPECT(hipEventRecord(event, stream), contextIsDestroyed);
  EXPECT(hipStreamWaitEvent(stream, event, 0), invalidHandle);
  EXPECT(hipGetStreamDeviceId(stream), -1);
  OK(hipEventDestroy(event));
  EXPECT(hipEventDestroy(event), contextIsDestroyed);
}`;

test("streams and events keep their settings, and refuse what HIP refuses", () =>
  assertClean(exec(buildProgram(SETTINGS, { hip: 7 }))));

const VALUES = `${STATUS}
extern "C" int usleep(unsigned);
enum { atLeast, equal, anyBit, anyBitInNeither };
__global__ void put(int *to, int value) { *to = value; }
__global__ void copy(int *to, const int *from) { *to = *from; }
struct Step { int kind; void *address; long value; int flags; long rest[2]; };
int main(int count, char **) {
  void *producer, *consumer;
  int *data, *result, *flag;
  volatile unsigned long *word;
  OK(hipStreamCreateWithFlags(&producer, 1));
  OK(hipStreamCreateWithFlags(&consumer, 1));
  OK(hipMalloc(&data, 4UL));
  OK(hipMalloc(&flag, 4UL));
  OK(hipMemset(flag, 0, 4UL));
  OK(hipHostMalloc(&result, 4UL, 0));
  OK(hipHostMalloc(&word, 8UL, 0));
  OK(hipDeviceSynchronize());

  OK(hipStreamWaitValue32(consumer, flag, 7, equal, -1));
  copy<<<line(1), line(1), 0, consumer>>>(result, data);
  EXPECT(hipStreamQuery(consumer), notReady);
  bool raisesTooSoon = count > 1;
  if (raisesTooSoon) OK(hipStreamWriteValue32(producer, flag, 7, 0));
  put<<<line(1), line(1), 0, producer>>>(data, 42);
  if (!raisesTooSoon) OK(hipStreamWriteValue32(producer, flag, 7, 0));
  OK(hipStreamSynchronize(consumer));
  if (raisesTooSoon) return 0;
  EXPECT(*result, 42);

  struct { int flags; unsigned long value, mask, holds, passes; } waits[] = {
    {atLeast, 1UL << 40, -1UL, 5, 1UL << 41}, {equal, 3, 0xf, 0x34, 0x43},
    {anyBit, 6, 0xc, 0xb, 4}, {anyBitInNeither, 1, 3, 2, 0x11},
  };
  for (auto wait : waits) {
    *word = wait.holds;
    OK(hipStreamWaitValue64(consumer, word, wait.value, wait.flags, wait.mask));
    usleep(30000);
    EXPECT(hipStreamQuery(consumer), notReady);
    *word = wait.passes;
    OK(hipStreamSynchronize(consumer));
  }

  Step steps[] = {{1, flag, 7, equal}, {5, (void *)word, 1L << 35}};
  OK(hipStreamBatchMemOp(producer, 2, steps, 0));
  while (*word != 1L << 35) {}
  EXPECT(hipStreamWaitValue32(consumer, flag, 0, 4, -1), invalidValue);
  EXPECT(hipStreamWriteValue32(consumer, &count, 0, 0), invalidValue);
}`;
const values = buildProgram(VALUES, { hip: 7 });

test("a wait for a value holds its stream, and orders it after the write", () => assertClean(exec(values)));

test("a wait for a value orders nothing that comes after the write", () => {
  const { findings } = exec([values, "raises too soon"]).report;
  assert.ok(findings.some(({ rule }) => rule === "stream-race"));
});

test.run();
