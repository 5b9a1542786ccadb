// Each sample goes wrong with the behaviour that LLVM had before one change, which these tests put back, and not with ours.
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { loadAssembly } from "#isa/assembler/index.js";
import { occupancyOf } from "#isa/occupancy.js";
import { STACK_POINTER } from "#isa/registers.js";
import { mapFunctions, rewriteInstructions } from "#passes/ir/edit.js";
import { runPasses } from "#passes/pipeline.js";
import { writeModule } from "#passes/write.js";
import { ALL_PASSES, assertCleanAndRight, compile, execute, moduleAfter } from "./compile.js";

const sample = (name) => ({
  text: readFileSync(`programs/passes/${name}.mir`, "utf8"),
  launch: readFileSync(`programs/passes/${name}.json`, "utf8"),
});

/** Compiles a sample with `oldBehaviour` applied to each function just after the pass `name`. */
async function compileWith(text, name, oldBehaviour) {
  const next = ALL_PASSES.indexOf(name) + 1;
  const changed = mapFunctions(await moduleAfter(ALL_PASSES.slice(0, next), text), oldBehaviour);
  return writeModule((await runPasses(changed, ALL_PASSES.slice(next))).module, "assembly");
}

const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);

for (const name of ["dynamic-alloca", "shared-slot", "inactive-arguments"]) {
  test(`${name} runs clean and right`, async () => {
    const { text, launch } = sample(name);
    assertCleanAndRight(await execute(await compile(text), launch));
  });
}

test("setting s32 only for calls leaves a dynamic allocation without a stack pointer", async () => {
  const { text, launch } = sample("dynamic-alloca");
  const setsStackPointer = ({ real, line }) => line === undefined && real?.operands.dst?.register === STACK_POINTER;
  const onlyForCalls = (fn) => rewriteInstructions(fn, (each) => (setsStackPointer(each) ? [] : undefined));
  const result = await execute(await compileWith(text, "lower-frame", onlyForCalls), launch);
  assert.is(rulesOf(result)[0], "stack-pointer");
});

test("dropping a slot that an SGPR spill shares overflows the stack", async () => {
  const { text, launch } = sample("shared-slot");
  // LLVM marked the slot as dead, so it took no room, while the SGPR spill went on using it.
  const asDead = (fn) => ({ ...fn, frame: { ...fn.frame, size: fn.frame.size - fn.frame.objects[0].size } });
  const result = await execute(await compileWith(text, "lower-frame", asDead), launch);
  assert.is(rulesOf(result)[0], "stack-overflow");
});

test("counting the registers that only a call or an IMPLICIT_DEF names lowers the occupancy", async () => {
  const { text } = sample("inactive-arguments");
  const countingAllNamed = (fn) =>
    rewriteInstructions(fn, (each) =>
      each.mir?.opcode === "IMPLICIT_DEF" ? [{ ...each, mir: { ...each.mir, opcode: "INLINEASM" } }] : undefined,
    );
  const declared = async (code) => {
    const { kernels, target } = await loadAssembly(code, { fileName: "shader.s" });
    const vgprs = kernels[0].metadata.vgprCount;
    return { vgprs, waves: occupancyOf({ vgprs }, target, 32).wavesPerSimd };
  };
  // gfx1200 has 1,536 VGPRs for each lane, handed out in blocks of 24, and 16 wave slots.
  assert.equal(await declared(await compileWith(text, "insert-wait-states", countingAllNamed)), {
    vgprs: 204,
    waves: 7,
  });
  assert.equal(await declared(await compile(text)), { vgprs: 10, waves: 16 });
});

test.run();
