import { execFileSync } from "node:child_process";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { occupancyOf } from "#isa/occupancy.js";
import { targetNamed } from "#isa/targets.js";

const MODES = ["gfx900", "gfx908", "gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1100/64", "gfx1102/64", "gfx1200"];
const REGISTERS = ["v0", "v24", "v48", "v84", "v96", "v129", "v255", "s75", "s90", "s100"];
const GROUPS = [64, 128, 192, 256, 704, 1024].flatMap((size) => [0, 4096, 20480, 65536].map((lds) => [size, lds]));

function kernel({ clobber, groupSize, ldsBytes }, index) {
  const use = ldsBytes ? `store volatile i8 0, ptr addrspace(3) @lds${index}` : "";
  return `@lds${index} = addrspace(3) global [${ldsBytes || 1} x i8] poison
    define amdgpu_kernel void @k${index}() "amdgpu-flat-work-group-size"="${groupSize},${groupSize}" {
      call void asm sideeffect "", "${clobber.map((name) => `~{${name}}`)}"()
      ${use}
      ret void
    }`;
}

for (const mode of MODES) {
  test(`${mode}: occupancy equals llc's`, () => {
    const [name, size] = mode.split("/");
    const target = targetNamed(name);
    const withAgprs = target.accumulators === "none" ? [] : [["v9", "a70"]];
    const kernels = [
      ...[...REGISTERS.map((register) => [register]), ...withAgprs].map((clobber) => ({
        clobber,
        groupSize: 256,
        ldsBytes: 0,
      })),
      ...GROUPS.map(([groupSize, ldsBytes]) => ({ clobber: ["v0"], groupSize, ldsBytes })),
    ];
    const flags = ["-mtriple=amdgcn-amd-amdhsa", `-mcpu=${name}`, ...(size ? ["-mattr=+wavefrontsize64"] : [])];
    const assembly = execFileSync("llc-22", flags, { input: kernels.map(kernel).join("\n"), encoding: "utf8" });
    const figures = (label) =>
      [...assembly.matchAll(new RegExp(`; ${label}: (\\d+)`, "g"))].map((match) => Number(match[1]));
    const [vgprs, agprs, sgprs] = ["NumVgprs", "NumAgprs", "TotalNumSgprs"].map(figures);
    const ours = kernels.map((use, at) => {
      const registers = { vgprs: vgprs[at], agprs: agprs[at], sgprs: sgprs[at] };
      return occupancyOf({ ...use, ...registers }, target, Number(size ?? target.defaultWaveSize)).wavesPerSimd;
    });
    assert.equal(ours, figures("Occupancy"));
  });
}

test.run();
