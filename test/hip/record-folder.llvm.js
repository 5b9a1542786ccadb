// Which launches are recorded, and what becomes of the user's folder.
import assert from "node:assert/strict";
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { test } from "uvu";
import { PROGRAM, scratchDirectory, wavesan } from "../cli/support.js";
import { assertClean, buildProgram, exec } from "./support.js";

const program = buildProgram(`
extern "C" int system(const char *);
__global__ void fill(int *data) { data[threadIdx.x] = 1; }
__global__ void odd(int *data) asm("../it's $(odd)");
__global__ void odd(int *data) { data[threadIdx.x] = 2; }
__global__ void spin(volatile int *data) { for (data[64] = 1; data[0] != -1;) data[0] += 1; }
int main(int count, char **words) {
  int *data;
  void *streams[2];
  char mode = count > 1 ? words[1][0] : 0;
  OK(hipMalloc(&data, 256UL));
  OK(hipMemset(data, 0, 256UL));
  if (count > 2) system(words[2]);
  if (mode == 'r') {
    for (void *&stream : streams) OK(hipStreamCreate(&stream));
    for (void *stream : streams) fill<<<line(1), line(64), 0, stream>>>(data);
  } else if (mode == 's') {
    spin<<<line(1), line(1)>>>(data);
  } else {
    for (int again = 0; again < 3; again++) fill<<<line(1), line(mode == 'o' ? 65 : 64)>>>(data);
    odd<<<line(1), line(64)>>>(data);
  }
  OK(hipDeviceSynchronize());
}`);

const CHOICES = [
  ["nothing of a correct program", [], []],
  ["launches by number", ["--record-launch", "3", "--record-launch", "2"], ["launch-2-fill", "launch-3-fill"]],
  ["the first launch of each kernel that matches", ["--kernel", "fill|odd"], ["launch-1-fill", "launch-4-it-s-odd"]],
];
for (const [what, flags, folders] of CHOICES) {
  test(`it records ${what}`, () => {
    const folder = scratchDirectory();
    const result = exec(program, ["--record", folder, ...flags]);
    assertClean(result);
    assert.deepEqual(readdirSync(folder).sort(), folders);
    assert.deepEqual(
      result.report.records.map((record) => basename(record.folder)),
      folders,
    );
  });
}

test("it says why a race between streams, or a launch that never came, has no record", () => {
  const { report } = exec([program, "race"], ["--record", scratchDirectory(), "--record-launch", "9"]);
  assert.deepEqual(report.records, []);
  assert.match(report.notes.join("\n"), /stream-race needs the program's own calls.*\n.*no launch 9/);
});

test("a suppressed fault is not recorded", () => {
  const file = join(scratchDirectory(), "known.json");
  writeFileSync(file, JSON.stringify({ version: 1, suppressions: [{ rule: "out-of-bounds", function: "fill" }] }));
  const { report } = exec([program, "overrun"], ["--record", scratchDirectory(), "--suppressions", file]);
  assert.deepEqual([report.totals.suppressed, report.records], [1, []]);
});

for (const name of ["it's $(a) `b` \\c", "two\nlines, it's \x1b"]) {
  test(`a shell runs the report's command, for the folder ${JSON.stringify(name)}`, () => {
    const flags = ["--record", join(scratchDirectory(), name), "--checks", "out-of-bounds,deadlock"];
    const { stderr } = wavesan(["exec", ...flags, "--", program, "overrun"]);
    const [command] = /wavesan run .*--checks out-of-bounds,deadlock$/m.exec(stderr);
    const script = `wavesan() { "$NODE" "$PROGRAM" "$@"; }; ${command}`;
    const { status, stdout } = spawnSync("bash", ["-c", script], {
      env: { NODE: process.execPath, PROGRAM },
      encoding: "utf8",
    });
    assert.match(stdout, /offset 256 is outside block 1, which has 256 bytes/);
    assert.equal(status, 1);
  });
}

test("runs at once, and what the folder holds already, all keep their own", async () => {
  const folder = scratchDirectory();
  mkdirSync(join(folder, "launch-1-fill"));
  writeFileSync(join(folder, "launch-1-fill.2"), "mine");
  const args = [PROGRAM, "exec", "--record", folder, "--record-launch", "1", "--", program];
  await Promise.all([0, 1].map(() => promisify(execFile)(process.execPath, args)));
  assert.deepEqual(
    readdirSync(folder).sort(),
    ["", ".2", ".3", ".4"].map((end) => `launch-1-fill${end}`),
  );
  assert.deepEqual(readdirSync(join(folder, "launch-1-fill")), []);
  assert.equal(readFileSync(join(folder, "launch-1-fill.2"), "utf8"), "mine");
});

test("a bad folder or flag is refused before the program starts", () => {
  const cwd = scratchDirectory();
  writeFileSync(join(cwd, "file"), "mine");
  const mistakes = [
    [["--record", "file"], /cannot record in file: it is not a directory/],
    [["--record", "file/under"], /cannot record in file\/under: not a directory/],
    [["--record", ""], /--record needs the name of a folder/],
    [["--record", "both", "--report", "both"], /--report and --record both name both/],
    [["--record-launch", "1"], /--record-launch needs --record/],
    [["--record", "new", "--record-launch", "0"], /numbered from 1/],
  ];
  for (const [flags, message] of mistakes) {
    const { status, stderr } = wavesan(["exec", ...flags, "--", "touch", "started"], { cwd });
    assert.match(stderr, message);
    assert.equal(status, 2);
  }
  assert.deepEqual(readdirSync(cwd), ["file"]);
});

test("a record that cannot be written is an error, and the program goes on", () => {
  const folder = join(realpathSync(scratchDirectory()), "gone");
  const flags = ["--record", folder, "--record-launch", "1"];
  const { status, report } = exec([program, "correct", 'rmdir "$FOLDER"'], flags, {
    env: { ...process.env, FOLDER: folder },
  });
  assert.deepEqual(report.unwritten, [
    `launch 1 is not recorded: cannot write in ${folder}: no such file or directory`,
  ]);
  assert.deepEqual([status, report.stats.launches], [2, 4]);
});

test("Ctrl-C in a faulty launch leaves a whole record, which says that it was cut short", async () => {
  const [folder, report] = [scratchDirectory(), join(scratchDirectory(), "report.json")];
  const flags = ["--record", folder, "--format", "json", "--report", report];
  const child = spawn(process.execPath, [PROGRAM, "exec", ...flags, "--", program, "spin", "echo ready"]);
  await once(child.stdout, "data");
  setTimeout(() => child.kill("SIGINT"), 2000);
  await once(child, "exit");
  assert.deepEqual(readdirSync(folder), ["launch-1-spin"]);
  assert.ok(existsSync(join(folder, "launch-1-spin", "launch.json")));
  assert.match(JSON.parse(readFileSync(report, "utf8")).records[0].caveats.join(), /cut short/);
});

test.run();
