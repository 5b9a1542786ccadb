// No command loses a file of its user's.
import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join, resolve } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { PROGRAM, scratchDirectory, wavesan } from "./support.js";

const FAULTY = fs.readFileSync("programs/kernels/missing-wait.s", "utf8");
const SAXPY = resolve("programs/kernels/saxpy-gfx1100.hsaco");
const RUN = ["run", "k.s", "--launch", "add.json"];

/** A folder with a faulty kernel and its launch. */
function workplace(files = {}) {
  const cwd = scratchDirectory();
  const all = { "k.s": FAULTY, "add.json": fs.readFileSync("programs/kernels/add.json"), ...files };
  for (const [name, contents] of Object.entries(all)) fs.writeFileSync(join(cwd, name), contents);
  return {
    path: (name) => join(cwd, name),
    text: (name) => fs.readFileSync(join(cwd, name), "utf8"),
    names: () => fs.readdirSync(cwd).sort(),
    run: (...args) => wavesan(args, { cwd }),
    shell: (script) => spawnSync("sh", ["-c", script, process.execPath, PROGRAM], { cwd, encoding: "utf8" }),
  };
}
const WAVESAN = '"$0" "$1"';

const OVER_INPUTS = [
  [[...RUN, "--html", "k.s"], "k.s"],
  [[...RUN, "--html", "symbolic.s"], "k.s"],
  [[...RUN, "--html", "hard.s"], "k.s"],
  [[...RUN, "--html", "new/../add.json"], "add.json"],
  [[...RUN, "--engine", "cycle", "--timing", "timing.json", "--trace", "timing.json"], "timing.json"],
  [[...RUN, "--suppressions", "known.json", "--html", "known.json"], "known.json"],
  [[...RUN, "--write-suppressions", "add.json"], "add.json"],
  [["lint", "k.s", "--write-suppressions", "k.s"], "k.s"],
  [["asm", "k.s", "-o", "./k.s"], "k.s"],
  [["disasm", "k.s", "-o", "k.s"], "k.s"],
  [["init", "k.s", "-o", "k.s", "--force"], "k.s"],
  [["pass", "insert-waits", "k.s", "-o", "k.s"], "k.s"],
  [["fix", "outer.s", "-o", "macros.s"], "macros.s"],
];

for (const [args, input] of OVER_INPUTS) {
  test(`${args.join(" ")} is refused, and leaves ${input} as it was`, () => {
    const place = workplace({
      "timing.json": "{}",
      "known.json": '{ "version": 1, "suppressions": [] }',
      "macros.s": "; nothing\n",
      "outer.s": `.include "macros.s"\n${FAULTY}`,
    });
    fs.symlinkSync("k.s", place.path("symbolic.s"));
    fs.linkSync(place.path("k.s"), place.path("hard.s"));
    const before = place.text(input);
    const { status, stderr } = place.run(...args);
    assert.equal([status, place.text(input)], [2, before]);
    assert.match(stderr, /over the input|can only add to a file of suppressions/);
  });
}

test("an input that is read from standard input is kept too", () => {
  const place = workplace();
  assert.is(place.shell(`${WAVESAN} asm - -o k.s < k.s`).status, 2);
  assert.is(place.text("k.s"), FAULTY);
});

for (const role of ["buffer", "expect"]) {
  test(`--out does not replace the ${role} of a launch, and writes nothing`, () => {
    const floats = { dtype: "f32", count: 64 };
    const args = [{ f32: 1 }, { buffer: floats }, { buffer: floats, [role]: "saved/arg2.npy" }, { u32: 64 }];
    const place = workplace({
      "first.json": JSON.stringify({ groupSize: 64, args: args.with(2, { buffer: floats }) }),
    });
    assert.is(place.run("run", SAXPY, "--launch", "first.json", "--out", "saved").status, 0);
    fs.rmSync(place.path("saved/arg1.npy"));
    fs.writeFileSync(place.path("second.json"), JSON.stringify({ groupSize: 64, args }));
    assert.is(place.run("run", SAXPY, "--launch", "second.json", "--out", "saved").status, 2);
    assert.equal(fs.readdirSync(place.path("saved")), ["arg2.npy"]);
  });
}

test("fix replaces its own source through a link, and the link and the mode survive", () => {
  const place = workplace();
  fs.chmodSync(place.path("k.s"), 0o640);
  fs.symlinkSync("k.s", place.path("link.s"));
  assert.is(place.run("fix", "link.s", "-o", "link.s").status, 0);
  assert.match(place.text("k.s"), "s_waitcnt vmcnt(0)");
  assert.not.equal(place.text("k.s"), FAULTY);
  assert.is(fs.readlinkSync(place.path("link.s")), "k.s");
  assert.is(fs.statSync(place.path("k.s")).mode & 0o777, 0o640);
  assert.equal(place.names(), ["add.json", "k.s", "link.s"]);
});

test("a link to a file that does not exist yet leads to the output", () => {
  const place = workplace();
  fs.symlinkSync("later.s", place.path("link.s"));
  assert.is(place.run("disasm", "k.s", "-o", "link.s").status, 0);
  assert.match(place.text("later.s"), "s_endpgm");
});

test("a write that fails half way leaves the old file whole, and no other", () => {
  const place = workplace({ "old.hsaco": "old" });
  const { status, stderr } = place.shell(`ulimit -f 1; ${WAVESAN} asm k.s -o old.hsaco`);
  assert.equal([status, place.text("old.hsaco"), place.names()], [2, "old", ["add.json", "k.s", "old.hsaco"]]);
  assert.is(stderr, "wavesan: error: cannot write old.hsaco: file too large\n");
});

test("standard output that takes only a part is an error", () => {
  const { status, stderr } = workplace().shell(`ulimit -f 1; ${WAVESAN} disasm k.s > listing.s`);
  assert.equal([status, stderr], [2, "wavesan: error: cannot write standard output: file too large\n"]);
});

test("pipes and devices are outputs, and /dev/stdout adds to a log", () => {
  const place = workplace({ log: "before\n" });
  execFileSync("mkfifo", [place.path("pipe")]);
  assert.match(place.shell(`${WAVESAN} disasm k.s -o pipe & cat pipe`).stdout, "s_endpgm");
  assert.ok(fs.statSync(place.path("pipe")).isFIFO());
  assert.is(place.run("asm", "k.s", "-o", "/dev/null").status, 0);
  assert.is(place.shell(`${WAVESAN} disasm k.s -o /dev/stdout >> log`).status, 0);
  assert.is(place.shell(`${WAVESAN} disasm k.s -o /dev/stderr 2>> log`).status, 0);
  assert.match(place.text("log"), /^before\n.*s_endpgm.*s_endpgm/s);
});

test("after a failed write the findings are printed, and the other files are written", () => {
  const place = workplace();
  const { status, report, stderr } = place.run(...RUN, "--html", "k.s/page.html", "--out", "out", "--format", "json");
  assert.equal([status, report.findings.map(({ rule }) => rule)], [1, ["missing-wait"]]);
  assert.match(report.unwritten[0], "cannot write k.s/page.html");
  assert.not.match(stderr, "a bug in wavesan");
  assert.ok(fs.readdirSync(place.path("out")).length > 0);
});

test("a clean run whose output cannot be written does not pass", () => {
  assert.is(workplace().run("run", SAXPY, "--out", "k.s").status, 2);
});

for (const ending of ["", ",", " // the last one", ", // the last one"]) {
  test(`--write-suppressions keeps entries, reasons and comments, after "${ending}"`, () => {
    const entry = '{ "rule": "global-race", "function": "other", "reason": "by design" }';
    const place = workplace({
      "s.json": `\uFEFF{ "version": 1, // ours\r\n"suppressions": [\r\n${entry}${ending}\r\n] }`,
    });
    assert.is(place.run("lint", "k.s", "--write-suppressions", "s.json").status, 1);
    const text = place.text("s.json");
    for (const kept of [entry, "// ours", ending.replace(",", "")]) assert.ok(text.includes(kept), kept);
    assert.is(place.run("lint", "k.s", "--suppressions", "s.json", "--write-suppressions", "s.json").status, 0);
    assert.is(place.text("s.json"), text);
  });
}

test.run();
