// Programs with threads and children, and those that end badly.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "uvu";
import { PROGRAM, scratchDirectory, wavesan } from "../cli/support.js";
import { assertClean, buildProgram, exec } from "./support.js";

const program = buildProgram(`
extern "C" {
int strcmp(const char *, const char *), fork(), getpid(), raise(int), pause(), wait(int *), fflush(void *), setsid(), getchar();
int pthread_create(unsigned long *, void *, void *(*)(void *), void *), pthread_join(unsigned long, void **);
}
__global__ void fill(long *out, long value) { out[threadIdx.x] = value; }
__global__ void count(volatile unsigned long *out) { for (unsigned long i = 1; i != 0; i++) *out = i; }

void *work(void *value) {
  for (int round = 0; round < 20; round++) {
    long *device, host[64];
    OK(hipMalloc(&device, sizeof host));
    fill<<<line(1), line(64), 0, (void *)2>>>(device, (long)value + round);
    OK(hipMemcpy(host, device, sizeof host, hipMemcpyDeviceToHost));
    EXPECT(host[63], (long)value + round);
    OK(hipFree(device));
  }
  return nullptr;
}

void sayPid() { printf("%d\\n", getpid()); fflush(nullptr); }

int main(int argc, char **argv) {
  long *device;
  for (int step = 1; step < argc; step++) {
    auto is = [&](const char *word) { return strcmp(argv[step], word) == 0; };
    if (is("work")) work(nullptr);
    if (is("overrun")) hipMalloc(&device, 8UL), fill<<<line(1), line(64)>>>(device, 1), hipDeviceSynchronize();
    if (is("endless")) hipMalloc(&device, 8UL), sayPid(), count<<<line(1), line(1)>>>((unsigned long *)device);
    if (is("crash")) *(volatile int *)8 = 0;
    if (is("kill")) raise(9);
    if (is("fail")) return 7;
    if (is("echo")) printf("%c", getchar());
    if (is("texture")) printf("before"), hipCreateTextureObject(nullptr);
    if (is("daemon") && fork() == 0) setsid(), work(nullptr), sayPid(), pause();
    if (is("linger")) getchar();
    if (is("fork") && fork() != 0) { int status; wait(&status); return status != 0; }
    if (is("threads")) {
      unsigned long threads[8];
      for (long i = 0; i < 8; i++) pthread_create(&threads[i], nullptr, work, (void *)(100 * i));
      for (auto thread : threads) pthread_join(thread, nullptr);
    }
  }
}`);

const rulesOf = ({ report }) => report.findings.map(({ rule }) => rule);

async function assertGone(pid) {
  const isRunning = () => existsSync(`/proc/${pid}`) && !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  for (let tries = 0; tries < 200 && isRunning(); tries++) await sleep(50);
  assert.equal(isRunning(), false);
}

/** Gives the process id that the program prints. */
async function start(steps, temporary = scratchDirectory()) {
  const path = join(scratchDirectory(), "report.json");
  const args = [PROGRAM, "exec", "--format", "json", "--report", path, "--", program, ...steps];
  const child = spawn(process.execPath, args, { env: { ...process.env, TMPDIR: temporary } });
  const ending = once(child, "exit");
  const [line] = await once(child.stdout, "data");
  return { child, pid: Number(line), ending, path };
}

test("threads share a device", () => {
  const result = exec([program, "threads"]);
  assertClean(result);
  assert.equal(result.report.stats.launches, 8 * 20);
});

test("a forked child, and the children of a shell, are checked too", () => {
  assert.deepEqual(rulesOf(exec([program, "work", "fork", "work", "overrun"])), ["out-of-bounds"]);
  const { report } = exec(["sh", "-c", '"$0" overrun & "$0" overrun; wait', program]);
  assert.deepEqual([report.findings.length, report.stats.launches], [1, 2]);
});

test("the program keeps its status and its standard streams", () => {
  const { status, stdout } = exec([program, "work", "echo", "fail"], [], { input: "x" });
  assert.deepEqual([status, stdout], [7, "x"]);
});

for (const [step, signal] of Object.entries({ crash: "SIGSEGV", kill: "SIGKILL" })) {
  test(`a program that ends with ${signal} has the status that a shell gives, or its findings`, () => {
    const { status, report } = exec([program, "work", step]);
    assert.deepEqual(
      [status, report.notes],
      [128 + constants.signals[signal], [`the program was killed by ${signal}`]],
    );
    const faulty = exec([program, "overrun", step]);
    assert.deepEqual([faulty.status, rulesOf(faulty)], [1, ["out-of-bounds"]]);
  });
}

test("Ctrl-C ends an endless kernel, and what was found is reported", async () => {
  const temporary = scratchDirectory();
  const { child, pid, ending, path } = await start(["overrun", "endless"], temporary);
  child.kill("SIGINT");
  const [status] = await ending;
  const report = JSON.parse(readFileSync(path, "utf8"));
  assert.deepEqual([status, rulesOf({ report }), report.error], [1, ["out-of-bounds"], "interrupted"]);
  assert.deepEqual(readdirSync(temporary), []);
  await assertGone(pid);
});

test("a program that is killed during a launch ends the launch", async () => {
  const { pid, ending } = await start(["endless"]);
  process.kill(pid, "SIGKILL");
  assert.equal((await ending)[0], 128 + constants.signals.SIGKILL);
});

test("if wavesan is killed, no file stays and the program does not wait for it", async () => {
  const temporary = scratchDirectory();
  const { child, pid } = await start(["endless"], temporary);
  child.kill("SIGKILL");
  await assertGone(pid);
  assert.deepEqual(readdirSync(temporary), []);
});

test("a child that outlives the program is ended", async () => {
  const { child, pid, ending } = await start(["daemon", "linger"]);
  child.stdin.end();
  assert.equal((await ending)[0], 0);
  await assertGone(pid);
});

test("several runs may build the stand-in at once", async () => {
  const env = { ...process.env, XDG_CACHE_HOME: scratchDirectory() };
  const runs = [0, 1, 2].map(() => spawn(process.execPath, [PROGRAM, "exec", program, "work"], { env }));
  assert.deepEqual(await Promise.all(runs.map((run) => once(run, "exit"))), Array(3).fill([0, null]));
  assert.equal(readdirSync(`${env.XDG_CACHE_HOME}/wavesan`).length, 1);
});

test("a call that is not implemented ends the run with its name", () => {
  const { status, stdout, report } = exec([program, "texture", "echo"]);
  assert.deepEqual([status, stdout], [3, "before"]);
  assert.match(report.error, /hipCreateTextureObject/);
});

test("a program that never reaches the device is no silent pass", () => {
  assert.match(exec(["true"]).report.notes[0], /no device code was checked/);
});

test("what is missing is named: a compiler, the program, or code for the target", () => {
  const env = { ...process.env, XDG_CACHE_HOME: scratchDirectory(), CC: "no-such-cc" };
  const failures = [
    [wavesan(["exec", program], { env }), /needs a C compiler.*no-such-cc/],
    [wavesan(["exec", "./absent"]), /absent/],
    [wavesan(["exec", "--target", "gfx1100", program, "work"]), /no code for gfx1100; it has code for gfx942/],
  ];
  for (const [{ status, stderr }, message] of failures) {
    assert.match(stderr, message);
    assert.equal(status, 2);
  }
});

test.run();
