// What a warm small launch costs under `wavesan exec` and through the library, and how memory grows with launches.
import { spawnSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { load, openDevice } from "#api/index.js";
import { buildProgram, exec } from "../test/hip/support.js";

const LAUNCHES = 2000;
const ROUNDS = 10;
const REPEATS = 3;
const ITEMS = 512;

// After each round it prints the seconds that it took, and the resident pages of wavesan and of itself.
const SOURCE = `
extern "C" {
int getppid(), getpid(), clock_gettime(int, long *), sprintf(char *, const char *, ...), fscanf(void *, const char *, ...), fclose(void *);
void *fopen(const char *, const char *);
}
extern "C" __global__ void step(const unsigned *from, unsigned *to) {
  unsigned i = blockIdx.x * 256 + threadIdx.x;
  to[i] = from[i] * 3 + from[(i + 1) % ${ITEMS}];
}
double now() { long time[2]; clock_gettime(1, time); return time[0] + time[1] * 1e-9; }
long pagesOf(int pid) {
  char path[64];
  long pages;
  sprintf(path, "/proc/%d/statm", pid);
  void *file = fopen(path, "r");
  fscanf(file, "%*ld %ld", &pages);
  fclose(file);
  return pages;
}
int main() {
  unsigned *from, *to;
  hipMalloc(&from, 4UL * ${ITEMS}), hipMalloc(&to, 4UL * ${ITEMS}), hipMemset(from, 1, 4UL * ${ITEMS});
  for (int round = 0; round < ${ROUNDS}; round++) {
    double start = now();
    for (int i = 0; i < ${LAUNCHES}; i++) step<<<line(${ITEMS / 256}), line(256)>>>(from, to);
    OK(hipDeviceSynchronize());
    printf("[%f, %ld, %ld]\\n", now() - start, pagesOf(getppid()), pagesOf(getpid()));
  }
}`;

async function timeLibrary(path) {
  const device = await openDevice();
  const kernel = await device.load(await load(await readFile(path)), "step");
  const args = [device.allocate(new Uint32Array(ITEMS)), device.allocate(4 * ITEMS)];
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    for (let i = 0; i < LAUNCHES; i++) await device.launch(kernel, { groups: ITEMS / 256, groupSize: 256, args });
    times.push((performance.now() - start) / 1000);
  }
  device.close();
  return Math.min(...times);
}

function compare() {
  const path = buildProgram(SOURCE);
  const library = [];
  const runs = [];
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    library.push(Number(spawnSync(process.execPath, [process.argv[1], path], { encoding: "utf8" }).stdout));
    const { status, stdout } = exec(path);
    if (status !== 0) throw new Error(`the program ended with status ${status}`);
    runs.push(stdout.trim().split("\n").map(JSON.parse));
  }
  const micros = (seconds) => (1e6 * seconds) / LAUNCHES;
  const [own, theirs] = [Math.min(...runs.flat().map(([seconds]) => seconds)), Math.min(...library)].map(micros);
  console.log(
    `a launch: ${own.toFixed(0)} µs, and ${theirs.toFixed(0)} through the library: ${(own / theirs).toFixed(2)}`,
  );
  console.log(`resident MiB after each ${LAUNCHES} launches:`);
  for (const [column, name] of ["wavesan", "the program"].entries())
    console.log(`  ${name}: ${runs[0].map((row) => (row[column + 1] / 256).toFixed(0)).join(" ")}`);
}

if (process.argv[2]) console.log(await timeLibrary(process.argv[2]));
else compare();
