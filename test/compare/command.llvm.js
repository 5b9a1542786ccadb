import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scratchDirectory, wavesan } from "../cli/support.js";
import { kernel, storing } from "./support.js";

const directory = scratchDirectory();

function fileWith(name, text) {
  writeFileSync(join(directory, name), text);
  return join(directory, name);
}

const compare = (...args) => wavesan(["compare", ...args]);
const compareAsJson = (...args) => compare("--format", "json", "--target", "gfx1100", ...args);
const valuesOf = ({ differences: [{ values }] }) => values.map(({ value }) => value);
const oneItem = fileWith("one.json", '{ "groupSize": 1, "args": [{ "buffer": { "dtype": "i32", "count": 1 } }] }');

test("a build gets the shared flags and its own, and its store has a source line", () => {
  const source = fileWith("sum.cl", "#ifndef A\n#define A 0\n#endif\nkernel void k(global int *p) {\n*p = A + B;\n}");
  const { status, report } = compareAsJson(
    source,
    "--launch",
    oneItem,
    "--with=",
    "--with=-DA='1 + 2'",
    "--",
    "-DB=10",
  );
  assert.equal([status, valuesOf(report), report.differences[0].values[1].store.at.line], [1, ["10", "13"], 5]);
  assert.equal(report.builds[0].name, "default");
});

test("builds for two wave sizes share one guess", () => {
  const source = fileWith("half.cl", "kernel void k(global float *p) { p[get_global_id(0)] /= 3; }");
  const { status, stdout } = compare(source, "--target", "gfx942", "--target", "gfx1200");
  assert.is(status, 0);
  assert.match(stdout, "k on gfx942 and gfx1200: 2 builds agree (65536 elements compared");
});

test("the IR says what a function returns", () => {
  const returning = (value) =>
    fileWith(`${value}.ll`, `define <2 x i32> @f() {\nret <2 x i32> <i32 1, i32 ${value}>\n}`);
  const { status, report } = compareAsJson(returning(5), returning(6));
  assert.equal(
    [status, report.differences[0].buffer, report.differences[0].index, valuesOf(report)],
    [1, "return", 1, ["5", "6"]],
  );
});

test("a function that leaves nothing is not said to agree", () => {
  const { status, stderr } = compareAsJson(
    fileWith("void.ll", "define void @f() {\nret void\n}"),
    "--with=-O0",
    "--with=-O2",
  );
  assert.is(status, 2);
  assert.match(stderr, "nothing could be compared");
});

test("printed lines count, but not the order in which waves print them", () => {
  const source = fileWith(
    "print.cl",
    'kernel void k() { if (get_local_id(0) % 32 == 0) printf("%d\\n", (int)get_local_id(0) ^ X); }',
  );
  const launch = fileWith("print.json", '{ "groupSize": 64 }');
  const printed = (value) => compareAsJson(source, "--launch", launch, "--with=-DX=0", `--with=-DX=${value}`).report;
  assert.is(printed(32).verdict, "agree");
  assert.equal(
    printed(1).printed.lines.map(({ line, times }) => [line, times]),
    [
      ["0\n", 1],
      ["0\n", 0],
    ],
  );
});

test("a picture's differing pixel is traced to its export, and a guess finds the exports", () => {
  const shader = (value) =>
    fileWith(
      `pixel-${value}.ll`,
      `define amdgpu_ps void @main(float %i) {
      %right = fcmp ogt float %i, 0.5
      %red = select i1 %right, float ${value}.0, float 0.0
      call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %red, float 0.0, float 0.0, float ${value === 3 ? "0.0" : "1.0"}, i1 true, i1 true)
      ret void
    }`,
    );
  const registers = { v0: { builtIn: "barycentricI" } };
  const launch = fileWith("pixels.json", JSON.stringify({ pixels: [16, 8], registers, exports: { mrt0: {} } }));
  const [{ index, values }] = compareAsJson(shader(1), shader(2), "--launch", launch, "--wave-size", "32").report
    .differences;
  // The right half starts at pixel 8, which is the first of the second tile.
  assert.equal([index, values[0].store.where], [4 * 8, { group: [1, 0, 0], wave: 0, lanes: [0] }]);
  assert.equal(valuesOf(compareAsJson(shader(1), shader(3)).report), [String(0x3f800000), "0"]);
});

test("a failed expect says which build is wrong", () => {
  const launch = fileWith(
    "seven.json",
    readFileSync("programs/llvm/irreducible-phi.json", "utf8").replace(/, \{ "u32": 0 \}/g, ""),
  );
  const { status, stdout } = compare(
    fileWith("a.s", kernel(storing(7))),
    fileWith("b.s", kernel(storing(8))),
    "--launch",
    launch,
  );
  assert.is(status, 1);
  assert.match(stdout, /^error: build .*b\.s is wrong: arg0 differs/m);
  assert.not.match(stdout, /a\.s is wrong/);
});

const SAMPLE = ["programs/llvm/irreducible-phi.ll", "--target", "gfx1100"];
const REFUSALS = [
  [[...SAMPLE, "--with=-O2"], "there is only one build"],
  [[...SAMPLE, "--with=-O2", "--with=-no-such-flag"], "build -no-such-flag: "],
  [[...SAMPLE, "--with=", "--with=", "--with=", "--llvm=a", "--llvm=b"], "there are 3 --with and 2 --llvm"],
  [["programs/kernels/missing-wait.s", "--llvm=a", "--llvm=b"], "only source input"],
  [["-", "-"], "standard input can serve only one"],
];

test("what cannot be built is refused", () => {
  for (const [args, message] of REFUSALS) {
    const { status, stderr } = compare(...args);
    assert.is(status, 2);
    assert.match(stderr, message);
  }
});

test.run();
