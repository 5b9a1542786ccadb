// Installs the package outside the checkout, as a user would. It needs the npm registry or a filled cache.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { buildProgram } from "../hip/support.js";
import { closeBrowser, openPage } from "../support/browser.js";
import { blocksOf, scratchDirectory } from "./support.js";

const SHADERS = "node_modules/wavesan/programs/shaders";
const KERNELS = "node_modules/wavesan/programs/kernels";
const TYPED_USE = `
  import { load, run, type Finding } from "wavesan";
  export const findings: readonly Finding[] = (await run(await load("s_endpgm"), { launch: { groups: [1] } })).findings;
  // @ts-expect-error: a misspelt key
  await run(await load("s_endpgm"), { launch: { grups: [1] } });
`;

const output = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });

const faultyProgram = buildProgram(readFileSync("programs/rules/use-after-free/faulty.hip", "utf8"));

const SOURCES = {
  "a tarball": (directory) =>
    join(
      directory,
      output(".", "npm", "pack", "--ignore-scripts", "--pack-destination", directory).trim().split("\n").at(-1),
    ),
  "a git URL": () => `git+${pathToFileURL(resolve("."))}`,
};

for (const [name, sourceIn] of Object.entries(SOURCES)) {
  test(`installed from ${name}, the command runs, its page opens and the library imports with its types`, async () => {
    const directory = scratchDirectory("wavesan-");
    const inProject = (...command) => output(directory, ...command);
    writeFileSync(join(directory, "package.json"), '{ "type": "module" }');
    inProject("npm", "install", "--prefer-offline", "--no-audit", sourceIn(directory));
    const wavesan = (...args) => inProject("node_modules/.bin/wavesan", ...args);

    assert.match(
      wavesan("run", `${SHADERS}/gather-gfx1200.o`, "--launch", `${SHADERS}/gather.json`),
      "1 of 1 expectation met",
    );
    const picture = ["--launch", `${SHADERS}/julia.json`, "--groups", "0-63", "--threads", "2", "--out", "out"];
    assert.match(wavesan("run", `${SHADERS}/julia-gfx1100.o`, ...picture), "no findings");
    writeFileSync(join(directory, "k.cl"), "kernel void k(global int *p) { p[get_global_id(0)] = 1; }");
    assert.match(wavesan("run", "k.cl", "--target", "gfx1100"), "no findings");

    const env = { ...process.env, XDG_CACHE_HOME: directory };
    const running = spawnSync("node_modules/.bin/wavesan", ["exec", "--", faultyProgram], { cwd: directory, env });
    assert.match(`${running.stderr}`, "[use-after-free]");
    assert.ok(existsSync(join(directory, "node_modules/wavesan/cli/exec/python/wavesan_triton/driver.py")));

    const saxpy = [`${KERNELS}/saxpy-gfx1100.hsaco`, "--launch", `${KERNELS}/saxpy.json`];
    wavesan("profile", ...saxpy, "--html", "page.html", "--trace", "trace.json");
    const { page, complaints } = await openPage(join(directory, "page.html"));
    await page.getByText(/^cycles [\d,]+ to/).waitFor();
    assert.is(await page.locator("h1").textContent(), "saxpy");
    assert.equal(complaints, []);
    assert.is(JSON.parse(readFileSync(join(directory, "trace.json"), "utf8")).metadata.format, "wavesan-trace");

    for (const example of blocksOf("library.md")) {
      writeFileSync(join(directory, "example.js"), example);
      assert.is(inProject(process.execPath, "example.js"), /; \/\/ (.*\n)/.exec(example)[1]);
    }
    writeFileSync(join(directory, "typed.ts"), TYPED_USE);
    const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
    assert.is(inProject(resolve("node_modules/.bin/tsc"), ...flags, "typed.ts"), "");
  });
}

test.after(closeBrowser);
test.run();
