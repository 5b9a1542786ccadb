// The oracle against the host: clang compiles the same IR for this machine, where each work-item is a thread.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { generate } from "#fuzz/generate/index.js";
import { launchOf } from "#fuzz/launch.js";
import { printProgram } from "#fuzz/print/module.js";
import { Random } from "#fuzz/random.js";
import { scratchDirectory } from "../cli/support.js";

const PROGRAMS = Number(process.env.ORACLE_PROGRAMS ?? 60);
const BATCH = 60;

const DRIVER = `
#include <pthread.h>
#include <stdio.h>
static __thread int id;
static pthread_barrier_t barrier;
static void (*body)(void);
int work_item(void) { return id; }
void meet(void) { pthread_barrier_wait(&barrier); }
static void *start(void *own) { id = (long)own; body(); return 0; }
static void launch(void (*kernel)(void), int items, unsigned *out, int words) {
  pthread_t threads[items];
  body = kernel;
  pthread_barrier_init(&barrier, 0, items);
  for (long item = 0; item < items; item++) pthread_create(&threads[item], 0, start, (void *)item);
  for (int item = 0; item < items; item++) pthread_join(threads[item], 0);
  for (int word = 0; word < words; word++) printf("%u ", out[word]);
  puts("");
}`;

/** The host has one address space, and none of the GPU's intrinsics or registers. */
function forHost(ir, number) {
  return ir
    .replace(/^(target triple|declare) .*$/gm, "")
    .replace(/,? addrspace\(\d\)|amdgpu_kernel |coldcc |syncscope\("[\w-]+"\) |"amdgpu-[\w-]+"="[\d,]+"/g, "")
    .replace(/(?<=@llvm\.[\w.]+\.)p\d/g, "p0")
    .replaceAll("addrspacecast", "bitcast")
    .replace(/"=[vs],0"/g, '"=r,0"')
    .replace(/"~\{.*\}"/g, '""')
    .replaceAll("@llvm.amdgcn.workitem.id.x", "@work_item")
    .replaceAll("@llvm.amdgcn.s.barrier", "@meet")
    .replace(/@(k|f\d|lds)\b/g, `@$1_${number}`);
}

function callerOf({ args: [out, input, ...scalars], groupSize }, number) {
  const types = scalars.map((scalar) => ("u64" in scalar ? "unsigned long" : "unsigned"));
  const values = scalars.map((scalar) => scalar.u64 ?? scalar.u32);
  const words = out.expect.length;
  const definitions = `
    _Alignas(16) unsigned out_${number}[${words}], in_${number}[] = { ${input.buffer.values} };
    void k_${number}(unsigned *, unsigned *, ${types});
    void body_${number}(void) { k_${number}(out_${number}, in_${number}, ${values}); }`;
  return { definitions, call: `launch(body_${number}, ${groupSize}, out_${number}, ${words});` };
}

function resultsOnHost(subjects) {
  const folder = scratchDirectory();
  const callers = subjects.map((subject, number) => callerOf(launchOf(subject), number));
  const modules = subjects.map(({ program }, number) => forHost(printProgram(program), number));
  const main = `int main(void) { ${callers.map(({ call }) => call).join("\n")} }`;
  writeFileSync(join(folder, "main.c"), [DRIVER, ...callers.map(({ definitions }) => definitions), main].join("\n"));
  writeFileSync(
    join(folder, "kernels.ll"),
    ["declare i32 @work_item()", "declare void @meet()", ...modules].join("\n"),
  );
  execFileSync("clang-22", ["-w", "-O0", "main.c", "kernels.ll", "-lm", "-pthread", "-o", "host"], { cwd: folder });
  const printed = execFileSync(join(folder, "host"), { encoding: "utf8", maxBuffer: 2 ** 28 });
  return printed.split("\n").map((line) => line.trim().split(" ").map(Number));
}

for (let first = 0; first < PROGRAMS; first += BATCH) {
  test(`the host agrees with the oracle on programs ${first} to ${first + BATCH - 1}`, () => {
    const subjects = Array.from({ length: BATCH }, (_, index) => generate(new Random(0, first + index)));
    const results = resultsOnHost(subjects);
    const differs = (subject, index) => `${launchOf(subject).args[0].expect}` !== `${results[index]}`;
    assert.equal(
      subjects.flatMap((subject, index) => (differs(subject, index) ? first + index : [])),
      [],
    );
  });
}

test.run();
