import assert from "node:assert/strict";
import { test } from "uvu";
import { assertFaults } from "./faults.js";
import { assertClean, buildProgram, exec } from "./support.js";

// Layouts and enums are those of hip_runtime_api.h, and status codes those of HIP's hip_graph.cpp.
const COMMON = `
struct Kernel { dim3 groupSize; void *extra, *function; dim3 groups; void **args; unsigned lds; };
struct Set { void *to; unsigned elementBytes; size_t height, pitch; unsigned value; size_t width; };
struct Host { void (*function)(void *); void *data; };
struct Allocation { int type, handles, location, device; char rest[88]; size_t bytes; int *address; };
__global__ void add(int *to, int value) { *to += value; }
void count(void *counter) { ++*(int *)counter; }
void *one, *two, *event, *graph, *instance;
int *device;

void start() {
  OK(hipStreamCreate(&one)); OK(hipStreamCreate(&two)); OK(hipEventCreate(&event)); OK(hipMalloc(&device, 8UL));
}
void order(void *first, void *second) { OK(hipEventRecord(event, first)); OK(hipStreamWaitEvent(second, event, 0)); }
void instantiate() { OK(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0UL)); }
int launchAndRead(int index) {
  int value;
  OK(hipGraphLaunch(instance, one));
  OK(hipMemcpy(&value, device + index, 4UL, hipMemcpyDeviceToHost));
  return value;
}
`;

const CAPTURED = `${COMMON}
void forkAndJoin() {
  int calls = 0, status, result = 0; size_t nodes, edges;
  OK(hipStreamBeginCapture(one, 0));
  OK(hipMemsetAsync(device, 0, 8UL, one));
  order(one, two);
  OK(hipStreamIsCapturing(two, &status)); EXPECT(status, 1);
  for (int i = 1; i <= 3; i++) add<<<line(1), line(1), 0, one>>>(device, i);
  add<<<line(1), line(1), 0, two>>>(device + 1, 10);
  order(two, one);
  add<<<line(1), line(1), 0, one>>>(device + 1, 10);
  OK(hipLaunchHostFunc(one, count, &calls));
  OK(hipMemcpyAsync(&result, device + 1, 4UL, hipMemcpyDeviceToHost, one));
  EXPECT(hipStreamEndCapture(two, &graph), 903);
  OK(hipStreamEndCapture(one, &graph));
  OK(hipStreamIsCapturing(two, &status)); EXPECT(status, 0);
  OK(hipEventSynchronize(event));
  OK(hipGraphGetNodes(graph, nullptr, &nodes)); OK(hipGraphGetEdges(graph, nullptr, nullptr, &edges));
  EXPECT(nodes, 8); EXPECT(edges, 8); EXPECT(calls + result, 0);
  instantiate(); OK(hipGraphDestroy(graph));
  OK(hipGraphLaunch(instance, two));
  EXPECT(launchAndRead(0), 6); EXPECT(result, 20); EXPECT(calls, 2);
  OK(hipGraphExecDestroy(instance));
}

void allocations() {
  int *scratch; size_t bytes;
  OK(hipStreamBeginCapture(one, 0));
  OK(hipMallocAsync(&scratch, 4UL, one)); OK(hipMemsetD32Async(scratch, 5, 1UL, one));
  add<<<line(1), line(1), 0, one>>>(scratch, 1);
  OK(hipMemcpyDtoDAsync(device, scratch, 4UL, one)); OK(hipFreeAsync(scratch, one));
  OK(hipStreamEndCapture(one, &graph));
  instantiate(); OK(hipGraphDestroy(graph));
  for (int i = 0; i < 3; i++) EXPECT(launchAndRead(0), 6);
  OK(hipDeviceGetGraphMemAttribute(0, 0, &bytes)); EXPECT(bytes, 0);
  OK(hipGraphExecDestroy(instance));
}

void refusals() {
  int *block, mode = 2, status;
  EXPECT(hipStreamBeginCapture(nullptr, 0), 900); EXPECT(hipStreamEndCapture(one, &graph), 401);
  OK(hipStreamBeginCapture(one, 0));
  EXPECT(hipStreamBeginCapture(one, 0), 401); EXPECT(hipStreamIsCapturing(nullptr, &status), 906);
  OK(hipThreadExchangeStreamCaptureMode(&mode)); OK(hipMalloc(&block, 4UL)); OK(hipThreadExchangeStreamCaptureMode(&mode));
  EXPECT(hipMalloc(&block, 4UL), 900);
  OK(hipStreamIsCapturing(one, &status)); EXPECT(status, 2);
  EXPECT(hipMemsetAsync(device, 0, 4UL, one), 901); EXPECT(hipStreamEndCapture(one, &graph), 901);
  OK(hipStreamBeginCapture(one, 2)); OK(hipFree(block)); OK(hipEventRecord(event, one));
  EXPECT(hipMemset(device, 0, 4UL), 906); EXPECT(hipDeviceSynchronize(), 900);
  EXPECT(hipStreamSynchronize(one), 900); EXPECT(hipEventQuery(event), 907);
  EXPECT(hipStreamEndCapture(one, &graph), 901);
  OK(hipStreamBeginCapture(one, 0)); order(one, two); OK(hipMemsetAsync(device, 0, 4UL, two));
  EXPECT(hipStreamEndCapture(one, &graph), 904);
  OK(hipStreamBeginCapture(two, 0)); OK(hipStreamDestroy(two)); OK(hipDeviceSynchronize());
}

int main() { start(); forkAndJoin(); allocations(); refusals(); }`;

test("a capture records work, forks and joins, and refuses what HIP does", () =>
  assertClean(exec(buildProgram(CAPTURED))));

const EXPLICIT = `${COMMON}
void changes() {
  void *set, *kernel, *clone, *twin, *child, *failed; int value = 1, type, result;
  void *args[] = {&device, &value};
  Set fill = {device, 4, 1, 0, 100, 2}, gotFill;
  Kernel launch = {line(1), nullptr, (void *)add, line(1), args}, got;
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphAddKernelNode(&kernel, graph, nullptr, 0UL, &launch));
  OK(hipGraphAddMemsetNode(&set, graph, nullptr, 0UL, &fill));
  OK(hipGraphAddDependencies(graph, &set, &kernel, 1UL)); EXPECT(hipGraphAddDependencies(graph, &set, &kernel, 1UL), 1);
  value = 2;
  OK(hipGraphNodeGetType(set, &type)); OK(hipGraphMemsetNodeGetParams(set, &gotFill)); OK(hipGraphKernelNodeGetParams(kernel, &got));
  EXPECT(type, 2); EXPECT(gotFill.value, 100); EXPECT(gotFill.width, 2); EXPECT(got.function, add); EXPECT(*(int *)got.args[1], 1);
  instantiate(); EXPECT(launchAndRead(0), 101);
  OK(hipGraphKernelNodeSetParams(kernel, &launch)); EXPECT(launchAndRead(0), 101);
  OK(hipGraphExecUpdate(instance, graph, &failed, &result)); EXPECT(launchAndRead(0), 102);
  value = 3;
  OK(hipGraphExecKernelNodeSetParams(instance, kernel, &launch)); EXPECT(launchAndRead(0), 103);
  OK(hipGraphNodeSetEnabled(instance, set, 0)); EXPECT(launchAndRead(0), 106);
  EXPECT(hipGraphMemsetNodeSetParams(kernel, &fill), 1);

  OK(hipGraphClone(&clone, graph)); OK(hipGraphNodeFindInClone(&twin, set, clone)); OK(hipGraphDestroyNode(twin));
  OK(hipGraphAddChildGraphNode(&child, graph, &kernel, 1UL, clone)); OK(hipGraphDestroy(clone));
  EXPECT(hipGraphExecUpdate(instance, graph, &failed, &result), 910); EXPECT(result, 2);
  instantiate(); EXPECT(launchAndRead(0), 104);
  OK(hipGraphAddDependencies(graph, &child, &set, 1UL));
  EXPECT(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0UL), 1);
}

void eventsAndObjects() {
  void *node, *object; int calls = 0, destroyed = 0;
  Set fill = {device, 4, 1, 0, 7, 1};
  Host host = {count, &calls};
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphAddEventWaitNode(&node, graph, nullptr, 0UL, event));
  OK(hipGraphAddMemsetNode(&node, graph, &node, 1UL, &fill));
  OK(hipGraphAddEventRecordNode(&node, graph, &node, 1UL, event));
  OK(hipGraphAddEmptyNode(&node, graph, &node, 1UL));
  OK(hipUserObjectCreate(&object, &destroyed, count, 1, 1)); OK(hipGraphRetainUserObject(graph, object, 1, 1));
  OK(hipGraphAddHostNode(&node, graph, nullptr, 0UL, &host));
  instantiate(); OK(hipGraphDestroy(graph));
  add<<<line(1), line(1), 0, two>>>(device, 1); OK(hipEventRecord(event, two));
  OK(hipGraphLaunch(instance, one));
  OK(hipStreamWaitEvent(two, event, 0)); add<<<line(1), line(1), 0, two>>>(device, 1);
  OK(hipMemcpyDtoH(&fill.value, device, 4UL));
  EXPECT(fill.value, 8); EXPECT(calls, 1); EXPECT(destroyed, 0);
  OK(hipGraphExecDestroy(instance)); EXPECT(destroyed, 1);
}

void lastingAllocation() {
  void *node; Allocation allocation = {1, 0, 1, 0, {}, 4};
  OK(hipGraphCreate(&graph, 0)); OK(hipGraphAddMemAllocNode(&node, graph, nullptr, 0UL, &allocation));
  OK(hipGraphAddMemcpyNode1D(&node, graph, &node, 1UL, allocation.address, device, 4UL, hipMemcpyDefault));
  EXPECT(hipGraphMemcpyNodeSetParams1D(node, device, &node, 4UL, hipMemcpyDeviceToHost), 1);
  instantiate(); OK(hipGraphLaunch(instance, one)); EXPECT(hipGraphLaunch(instance, one), 1);
  EXPECT(hipGraphExecMemcpyNodeSetParams1D(instance, node, device + 1, device, 4UL, hipMemcpyDeviceToDevice), 1);
  OK(hipFreeAsync(allocation.address, one)); OK(hipGraphLaunch(instance, one));
  OK(hipGraphExecDestroy(instance)); OK(hipGraphDestroy(graph));
  OK(hipMemcpyDtoD(device + 1, allocation.address, 4UL)); OK(hipFree(allocation.address));
}

int main() { start(); changes(); eventsAndObjects(); lastingAllocation(); }`;

test("graphs are built, changed and updated node by node", () => assertClean(exec(buildProgram(EXPLICIT))));

const FAULTY = `${COMMON}
__global__ void put(int *to) { *to = 1; } // beside a set
__global__ void pick(int *from) { if (from[0]) from[1] = 1; } // unset
__global__ void late(int *to) { *to = 1; } // freed
int main() {
  int *scratch, calls;
  start();
  OK(hipStreamBeginCapture(one, 0));
  order(one, two);
  OK(hipMemsetAsync(device, 0, 4UL, one)); OK(hipLaunchHostFunc(one, count, &calls));
  OK(hipMallocAsync(&scratch, 8UL, two));
  pick<<<line(1), line(1), 0, two>>>(scratch);
  OK(hipMemsetAsync(scratch, 0, 8UL, two)); OK(hipFreeAsync(scratch, two));
  put<<<line(1), line(1), 0, two>>>(device);
  order(two, one);
  OK(hipStreamEndCapture(one, &graph));
  instantiate();
  for (int i = 0; i < 2; i++) OK(hipGraphLaunch(instance, one));
  late<<<line(1), line(1), 0, one>>>(scratch);
  OK(hipDeviceSynchronize());
}`;

test("branches race, and a graph's block is unset at each launch and freed after it", () => {
  const { findings } = assertFaults(FAULTY, {
    "// beside": "stream-race",
    "// unset": "uninitialized",
    "// freed": "use-after-free",
  });
  assert.equal(findings.find(({ rule }) => rule === "uninitialized").count, 2);
  assert.match(findings.find(({ rule }) => rule === "stream-race").message, /branch 2 of graph 1.*branch 1 of graph 1/);
});

test.run();
