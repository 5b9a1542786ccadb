// The rules that need a whole program, each with its mended twin, and how findings are reported.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import { scratchDirectory, wavesan } from "../cli/support.js";
import { assertClean, buildProgram, exec, lineOf } from "./support.js";

/** `mended` is true in the twin. The finding is on the line with the comment "here". */
const CASES = [
  ["use-after-free", "a kernel reads a freed block", "if (!mended) hipFree(a); copy<<<one, all>>>(b, a);", "copy body"],
  ["use-after-free", "a copy from a freed block", "if (!mended) hipFree(a); hipMemcpy(host, a, 4UL, 4); // here"],
  ["use-after-free", "a second free", "if (!mended) hipFree(a);\n hipFree(a); // here"],
  ["out-of-bounds", "a copy past its block", "hipMemcpy(host, a + !mended, BYTES, 4); // here"],
  ["out-of-bounds", "a set past its block", "hipMemset(b, 0, BYTES + !mended); // here"],
  [
    "uninitialized",
    "unset bytes follow a copy",
    "if (mended) hipMemset(b, 0, BYTES); hipMemcpy(a, b, BYTES, 4); look<<<one, all>>>(b, a);",
    "look body",
  ],
  [
    "stream-race",
    "two kernels with no event between them",
    `fill<<<one, all, 0, first>>>(a); hipEventRecord(event, first);
     if (mended) hipStreamWaitEvent(second, event, 0);
     copy<<<one, all, 0, second>>>(b, a);`,
    "copy body",
  ],
  [
    "stream-race",
    "an event that was recorded too early",
    `if (!mended) hipEventRecord(event, first);
     fill<<<one, all, 0, first>>>(a);
     if (mended) hipEventRecord(event, first);
     hipStreamWaitEvent(second, event, 0);
     hipMemcpyAsync(b, a, BYTES, 4, second); // here`,
  ],
  [
    "stream-race",
    "two streams whose parts of a block overlap",
    "fill<<<one, line(33 - mended), 0, first>>>(a); copy<<<one, line(32), 0, second>>>(b, a + 32);",
    "copy body",
  ],
  [
    "stream-race",
    "the null stream, which does not wait for a non-blocking one",
    `hipStreamCreateWithFlags(&first, !mended); fill<<<one, all, 0, first>>>(a);
     hipMemcpy(host, a, BYTES, 4); // here`,
  ],
  [
    "host-race",
    "a read of pinned memory before the wait",
    `fill<<<one, all, 0, first>>>(pinned); if (mended) hipStreamSynchronize(first);
     EXPECT(*(volatile int *)pinned, 0); // here`,
  ],
  [
    "host-race",
    "a write to the source of an asynchronous copy",
    `hipMemcpyAsync(b, pinned, BYTES, 4, first); hipEventRecord(event, first); if (mended) hipEventSynchronize(event);
     *(volatile int *)pinned = 1; // here`,
  ],
  [
    "host-race",
    "a read of what the kernel writes, and not of what it reads",
    `copy<<<one, line(32), 0, first>>>(pinned, pinned + 32);
     EXPECT(((volatile int *)pinned)[31 + mended], 0); // here`,
  ],
];

const SOURCE = `
extern "C" int atoi(const char *);
__global__ void fill(int *out) { out[threadIdx.x] = threadIdx.x; }
__global__ void copy(int *to, const int *from) { to[threadIdx.x] = from[threadIdx.x]; } // copy body
__global__ void look(int *to, const int *index) { to[index[threadIdx.x] * 64 + threadIdx.x] = 1; } // look body
template <class T> __global__ void beyond(T *out) { out[1000] = 1; } // template body
__global__ void other(int *out) { out[2000] = 1; }
int main(int, char **argv) {
  const unsigned long BYTES = 256;
  const dim3 one = line(1), all = line(64);
  int mended = atoi(argv[2]), *a, *b, *pinned, host[64];
  void *first, *second, *event;
  hipStreamCreate(&first), hipStreamCreate(&second), hipEventCreate(&event);
  hipMalloc(&a, BYTES); // allocation
  hipMalloc(&b, BYTES), hipHostMalloc(&pinned, BYTES, 0), hipMemset(a, 0, BYTES), hipDeviceSynchronize();
  for (int i = 0; i < 64; i++) pinned[i] = 0;
  switch (atoi(argv[1])) {
${CASES.map(([, , code], index) => `case ${index}: ${code.replace("// here", `// here ${index}.`)}\nbreak;`).join("\n")}
  default:
    fill<<<one, all>>>(a);
    for (int i = 0; i < 3; i++) beyond<<<one, one>>>(a); // launch
    beyond<<<one, one>>>((short *)a);
    other<<<one, one>>>(a);
  }
  hipDeviceSynchronize();
}`;
// An optimizer would join like calls, which then have no line.
const program = buildProgram(SOURCE, { flags: ["-Xarch_host", "-O0"] });
const REPEATS = [program, "-1", "0"];

for (const [index, [rule, name, , mark = `here ${index}.`]] of CASES.entries()) {
  test(`${rule}: ${name}`, () => {
    const { status, report } = exec([program, `${index}`, "0"]);
    assert.deepEqual(
      report.findings.map((finding) => [finding.rule, finding.at.line]),
      [[rule, lineOf(SOURCE, `// ${mark}`)]],
    );
    assert.equal(status, 1);
    assertClean(exec([program, `${index}`, "1"]));
  });
}

test("one cause is one entry, which names its first launch and the allocation", () => {
  const [template, ...others] = exec(REPEATS).report.findings;
  assert.equal(others.length, 1);
  assert.deepEqual([template.at.line, template.count, template.launch.number], [lineOf(SOURCE, "template body"), 4, 2]);
  assert.equal(template.stack[0].line, lineOf(SOURCE, "// launch"));
  assert.equal(template.related.find(({ role }) => role === "allocated").line, lineOf(SOURCE, "// allocation"));
});

test("--kernel and suppressions leave findings out", () => {
  const kernelsOf = (flags) => exec(REPEATS, flags).report.findings.map(({ launch }) => launch.kernel);
  assert.deepEqual(kernelsOf(["--kernel", "^other"]), ["_Z5otherPi"]);
  assert.match(exec(REPEATS, ["--kernel", "absent"]).report.notes[0], /no kernel that was launched matches/);
  const path = join(scratchDirectory(), "known.json");
  wavesan(["exec", "--kernel", "beyond", "--write-suppressions", path, ...REPEATS]);
  assert.deepEqual(kernelsOf(["--suppressions", path]), ["_Z5otherPi"]);
});

test("every format has the findings, and leaves standard output to the program", () => {
  const page = join(scratchDirectory(), "page.html");
  const reportAs = (format) => {
    const { status, stdout, stderr } = wavesan(["exec", "--format", format, "--html", page, ...REPEATS]);
    assert.deepEqual([status, stdout], [1, ""]);
    return stderr;
  };
  assert.match(reportAs("text"), /launch +2, of .*beyond<int>/);
  assert.equal(JSON.parse(reportAs("sarif")).runs[0].results[0].properties.launch.number, 2);
  assert.equal(reportAs("junit").match(/<failure/g).length, 2);
  assert.match(readFileSync(page, "utf8"), /out-of-bounds/);
});

test.run();
