// PAL metadata from before version 3, which is in registers, against LLVM 22.
import { execFileSync } from "node:child_process";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { runPasses } from "#api/index.js";
import { loadAssembly } from "#isa/assembler/index.js";

const LDS_BYTES = 4400;
const shader = (stage) => `
@lds = addrspace(3) global [${LDS_BYTES} x i8] poison
define amdgpu_${stage} void @main() {
  store volatile i8 1, ptr addrspace(3) @lds
  ret void
}`;
const rsrc2In = (assembly) => Number(/RSRC2\w*\)['"]?: *(\w+)/.exec(assembly)[1]);

for (const target of ["gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1200"]) {
  for (const stage of ["cs", "ps", "gs"]) {
    test(`a ${stage} shader with LDS has LLVM's RSRC2 on ${target}`, async () => {
      const flags = ["-mtriple=amdgcn-amd-amdpal", `-mcpu=${target}`];
      const llc = (...more) => execFileSync("llc-22", [...flags, ...more], { input: shader(stage), encoding: "utf8" });
      const { output } = await runPasses(["count-resources"], llc("-stop-before=amdgpu-resource-usage"), { target });
      assert.is(rsrc2In(output), rsrc2In(llc()));
      if (stage !== "cs") return;
      const { kernels } = await loadAssembly(output, { fileName: "lds.s" });
      assert.ok(kernels[0].descriptor.ldsBytes >= LDS_BYTES);
    });
  }
}

test.run();
