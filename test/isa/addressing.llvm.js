// llc keeps a part of an address out of an instruction just where the target's features say that it would go astray.
import { execFileSync } from "node:child_process";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { TARGETS } from "#isa/targets.js";

function loadOf(target, parameters, index) {
  const input = `define amdgpu_ps float @f(${parameters}) {
    %at = getelementptr ${index}
    %byte = load i8, ptr addrspace(5) %at
    %value = uitofp i8 %byte to float
    ret float %value
  }`;
  const flags = ["-mtriple=amdgcn-amd-amdpal", `-mcpu=${target.name}`, "-mattr=+enable-flat-scratch"];
  return /scratch_load.*/.exec(execFileSync("llc-22", flags, { input, encoding: "utf8" }))[0];
}

for (const target of TARGETS.filter(({ name, family }) => name === family)) {
  test(`llc splits the scratch addresses of ${target.name} as its features allow`, () => {
    const forwards = loadOf(target, "ptr addrspace(5) %p", "i8, ptr addrspace(5) %p, i32 8");
    assert.is(forwards.includes("offset:8"), target.hasSignedScratchBases, forwards);
    const backwards = loadOf(target, "ptr addrspace(5) inreg %p", "i8, ptr addrspace(5) %p, i32 -1");
    assert.is(backwards.includes("offset:-1"), !target.hasNegativeScratchBug, backwards);
    // Only these targets can name a VGPR and an SGPR at once.
    const both = loadOf(target, "ptr addrspace(5) inreg %p, i32 %i", "nuw i8, ptr addrspace(5) %p, i32 %i");
    if (target.scratch === "architected") assert.is(both.includes("off"), target.hasScratchSwizzleBug, both);
  });
}

test.run();
