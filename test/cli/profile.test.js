import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scratchDirectory, wavesan } from "./support.js";

const SAXPY = ["profile", "programs/kernels/saxpy-gfx1100.hsaco", "--launch", "programs/kernels/saxpy.json"];

test("the text report names the load that a wait waited for", () => {
  const { status, stdout } = wavesan([...SAXPY, "--top", "3"]);
  assert.is(status, 0);
  assert.match(stdout, /^occupancy: 16 of 16 waves per SIMD/m);
  assert.match(stdout, /s_waitcnt vmcnt\(0\)\n +[\d.]+% for 0x\w+ .*global_load_b32/);
});

test("the JSON report is that of run, with profiles and the parameters from --timing", () => {
  const timing = join(scratchDirectory(), "timing.json");
  writeFileSync(timing, '\uFEFF{ "computeUnits": 2 }\r\n');
  const { report } = wavesan([...SAXPY, "--format", "json", "--timing", timing, "--parameters"]);
  assert.equal(report.findings, []);
  assert.equal([report.profiles[0].cycles, report.profiles[0].computeUnits], [report.stats.cycles, 1]);
  assert.is(report.parameters[0].source, "overridden");
});

test.run();
