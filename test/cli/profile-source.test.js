import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scratchDirectory, wavesan } from "./support.js";

const SOURCE = readFileSync("programs/kernels/saxpy.cl", "utf8");

/** Profiles a copy of saxpy, beside which `place` may put its source. Gives the text of each line by its number. */
function linesWith(place) {
  const folder = scratchDirectory();
  copyFileSync("programs/kernels/saxpy-gfx1100.hsaco", join(folder, "saxpy.hsaco"));
  copyFileSync("programs/kernels/saxpy.json", join(folder, "launch.json"));
  place(join(folder, "saxpy.cl"), folder);
  const command = ["profile", "saxpy.hsaco", "--launch", "launch.json", "--format", "json", "--html", "page.html"];
  const { status, report } = wavesan(command, { cwd: folder });
  assert.is(status, 0);
  return { lines: report.profiles[0].lines, page: readFileSync(join(folder, "page.html"), "utf8") };
}

test("lines have their text, however the file was saved", () => {
  const { lines } = linesWith((path) => writeFileSync(path, `\uFEFF${SOURCE.replaceAll("\n", "\r\n")}`));
  assert.ok(lines.length > 0);
  for (const { line, text } of lines) assert.is(text, SOURCE.split("\n")[line - 1].trim());
});

test("the page holds only the stretch of the file that has code", () => {
  const { page } = linesWith((path) => writeFileSync(path, `${SOURCE}${"\n".repeat(10)}// not for others\n`));
  assert.not.match(page, "not for others");
});

const SECRET = "secret\n".repeat(100);
for (const [name, place] of [
  ["a missing file", () => {}],
  ["a folder", (path) => mkdirSync(path)],
  ["a file that is too short to be the source", (path) => writeFileSync(path, "secret")],
  [
    "a link to what is no source code",
    (path, folder) => {
      writeFileSync(join(folder, "key"), SECRET);
      symlinkSync("key", path);
    },
  ],
]) {
  test(`${name} gives no text, and no error`, () => {
    const { lines, page } = linesWith(place);
    assert.equal([...new Set(lines.map(({ text }) => text))], [undefined]);
    assert.not.match(page, "secret");
  });
}

test.run();
