// What llc makes for each OS, as an object and as assembly.
import { execFileSync } from "node:child_process";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { disassemble, lint, load, run } from "#api/index.js";

const llc = (flags, input, type = "obj") =>
  execFileSync("llc-22", [...flags.split(" "), `-filetype=${type}`, "-o", "-"], { input });

async function codeOf(bytes) {
  const program = await load(bytes);
  return program.open(program.objects[0]);
}

const MODULE = `
@V7 = protected addrspace(1) global i32 30
define void @callable() {
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %index) {
  %slots = alloca [40 x i32], addrspace(5)
  %slot = getelementptr i32, ptr addrspace(5) %slots, i32 %index
  store volatile i32 %index, ptr addrspace(5) %slot
  %back = load volatile i32, ptr addrspace(5) %slot
  %more = load i32, ptr addrspace(1) @V7
  %sum = add i32 %back, %more
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
define amdgpu_ps void @pixel() {
  ret void
}
define amdgpu_cs void @compute() {
  ret void
}`;
const LAUNCH = { kernel: "k", groupSize: 1, args: [{ buffer: { dtype: "i32", count: 1 }, expect: [37] }, { i32: 7 }] };

for (const triple of ["amdgcn--", "amdgcn--mesa3d"]) {
  for (const target of ["gfx900", "gfx942", "gfx1200"]) {
    for (const type of ["obj", "asm"]) {
      test(`${type} for ${triple} on ${target} has its entry points, is clean, and runs`, async () => {
        const program = await load(llc(`-mtriple=${triple} -mcpu=${target}`, MODULE, type));
        const entries = program.open(program.objects[0]).kernels.map(({ name, shader }) => `${name} ${shader?.stage}`);
        assert.equal(entries, ["k undefined", "pixel ps", "compute cs"]);
        const { findings, expectations } = await run(program, { launch: LAUNCH });
        assert.equal([(await lint(program)).findings, findings, expectations[0].passed], [[], [], true]);
      });
    }
  }
}

test("Mesa's header is assembled to llc's bytes", async () => {
  const headers = ["obj", "asm"].map(async (type) => {
    const { kernels, sections } = await codeOf(llc("-mtriple=amdgcn--mesa3d -mcpu=gfx1030", MODULE, type));
    const { address, bytes } = sections.find(({ executable }) => executable);
    return [...bytes.subarray(kernels[0].headerAddress - address, kernels[0].entry - address)];
  });
  const [compiled, assembled] = await Promise.all(headers);
  assert.equal([assembled.length, assembled], [256, compiled]);
});

test("disassembly for Mesa keeps its entry points, for llvm-mc too", async () => {
  const program = await load(llc("-mtriple=amdgcn--mesa3d -mcpu=gfx1030", MODULE));
  const input = await disassemble(program);
  const object = execFileSync("llvm-mc-22", ["-triple=amdgcn-unknown-unknown", "-mcpu=gfx1030", "-filetype=obj"], {
    input,
  });
  const entriesOf = ({ kernels }) => kernels.map(({ name, descriptor }) => [name, descriptor]);
  const expected = entriesOf(program.open(program.objects[0]));
  assert.equal([entriesOf(await codeOf(input)), entriesOf(await codeOf(object))], [expected, expected]);
});

test("PAL's pairs of registers give the only shader its stage", async () => {
  const input =
    "define amdgpu_vs void @v() {\n ret void\n}\n!amdgpu.pal.metadata = !{!0}\n!0 = !{i32 268435482, i32 1}";
  for (const type of ["obj", "asm"]) {
    const [{ name, shader }] = (await codeOf(llc("-mtriple=amdgcn--amdpal -mcpu=gfx900", input, type))).kernels;
    assert.equal([name, shader.stage], ["v", "vs"]);
  }
});

test("a kernel under PAL, whose wave size nothing records, has the target's", async () => {
  const input = "define amdgpu_kernel void @k() {\n ret void\n}";
  assert.is((await codeOf(llc("-mtriple=amdgcn--amdpal -mcpu=gfx1100", input))).kernels[0].waveSize, 32);
});

test("with no OS, each function has the wave size that its operands show", async () => {
  const select = (name, attributes) => `define i32 @${name}(i32 %a, i32 %b) ${attributes} {
    %less = icmp ult i32 %a, 9
    %one = select i1 %less, i32 %a, i32 %b
    ret i32 %one }`;
  const input = select("narrow", "") + select("wide", '"target-features"="+wavefrontsize64"');
  const { functions } = await codeOf(llc("-mtriple=amdgcn -mcpu=gfx1100", input, "asm"));
  assert.equal(
    functions.map(({ waveSize }) => waveSize),
    [32, 64],
  );
});

test("a variable of LDS that the driver places gets room", async () => {
  const input = `@table = addrspace(3) global [100 x i32] poison
    define amdgpu_cs void @c() {
      store volatile i32 1, ptr addrspace(3) @table
      ret void }`;
  assert.is((await codeOf(llc("-mtriple=amdgcn -mcpu=gfx900", input))).kernels[0].descriptor.ldsBytes, 400);
});

const UNDEFINED = `
@table = external addrspace(1) global [9 x i32]
declare void @elsewhere()
define amdgpu_kernel void @maybe(i32 %what) {
  switch i32 %what, label %done [ i32 1, label %calls
                                  i32 2, label %writes ]
calls:
  call void @elsewhere()
  br label %done
writes:
  store i32 1, ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @table, i32 -3)
  br label %done
done:
  ret void
}
define amdgpu_kernel void @number(ptr addrspace(1) %out) {
  %value = call i32 @llvm.amdgcn.reloc.constant(metadata !0)
  store i32 %value, ptr addrspace(1) %out
  ret void
}
!0 = !{!"later"}`;

for (const engine of ["interpreter", "jit"]) {
  test(`${engine}: only a wave that reaches an undefined symbol ends the run, with its name and no finding`, async () => {
    const program = await load(llc("-mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100", UNDEFINED));
    const outcome = async (what) => {
      const launch = { kernel: "maybe", groupSize: 1, args: [{ i32: what }] };
      const { error, findings = [] } = await run(program, { launch, engine }).catch((thrown) => ({ error: thrown }));
      return [/it reaches (\w+), which is not defined/.exec(error?.message)?.[1] ?? error, findings];
    };
    assert.equal(
      [await outcome(0), await outcome(1), await outcome(2)],
      [
        [undefined, []],
        ["elsewhere", []],
        ["table", []],
      ],
    );
  });
}

test("a kernel that takes an undefined symbol for a number starts only on a guess", async () => {
  const program = await load(llc("-mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100", UNDEFINED));
  const launch = { kernel: "number", groupSize: 1, args: [{ buffer: { dtype: "i32", count: 1 } }] };
  const error = await run(program, { launch }).catch((thrown) => thrown);
  assert.match(error.message, "number cannot start: it needs the value of later");
  assert.ok((await run(program, { kernel: "number" })).finished);
});

const HSA = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900";

for (const type of ["obj", "asm"]) {
  test(`${type}: a call to a hidden function of another file is linted, and ends a run`, async () => {
    const input = `declare hidden void @near()
      define amdgpu_kernel void @k() {
        call void @near()
        ret void }
      define void @with_dead_code() {
        call void asm sideeffect "s_branch 1\\0As_mov_b32 s4, 0", "~{s4}"()
        tail call void @near()
        ret void }`;
    const program = await load(llc(HSA, input, type));
    const { findings, skipped } = await lint(program);
    const { error } = await run(program);
    assert.equal([findings, skipped], [[], []]);
    assert.match(error.message, "it reaches near, which is not defined");
  });

  test(`${type}: constructors run in the order of their priorities, though no linker has gathered them`, async () => {
    const appends = (digit) => `define internal void @append${digit}() {
      %old = load i32, ptr addrspace(1) @digits
      %shifted = mul i32 %old, 10
      %new = add i32 %shifted, ${digit}
      store i32 %new, ptr addrspace(1) @digits
      ret void }`;
    const entry = (priority, digit) => `{ i32, ptr, ptr } { i32 ${priority}, ptr @append${digit}, ptr null }`;
    const input = `@digits = protected addrspace(1) global i32 0
      @llvm.global_ctors = appending addrspace(1) global [3 x { i32, ptr, ptr }]
        [${entry(65535, 3)}, ${entry(20, 2)}, ${entry(3, 1)}]
      ${[1, 2, 3].map(appends).join("\n")}
      define amdgpu_kernel void @k(ptr addrspace(1) %out) {
        %all = load volatile i32, ptr addrspace(1) @digits
        store i32 %all, ptr addrspace(1) %out
        ret void }`;
    const launch = { kernel: "k", groupSize: 1, args: [{ buffer: { dtype: "i32", count: 1 }, expect: [123] }] };
    const { error, expectations } = await run(await load(llc(HSA, input, type)), { launch });
    assert.equal([error, expectations[0].passed], [undefined, true]);
  });

  test(`${type}: with no OS, entry points in several sections keep their stages`, async () => {
    const input = `$shared = comdat any
      define amdgpu_ps void @pixel() section ".text.late" { ret void }
      define amdgpu_vs void @vertex() {
        call amdgpu_gfx void @shared()
        ret void }
      define amdgpu_gs void @geometry() section ".text.late" { ret void }
      define linkonce_odr amdgpu_gfx void @shared() comdat { ret void }`;
    const { kernels } = await codeOf(llc("-mtriple=amdgcn -mcpu=gfx900", input, type));
    assert.equal(kernels.map(({ name, shader }) => `${name} ${shader.stage}`).sort(), [
      "geometry gs",
      "pixel ps",
      "vertex vs",
    ]);
  });
}

test("names and sections that llc prints bare are read", async () => {
  const input = `@"4k" = addrspace(1) global i32 0, section ".hsadata_global_agent"
    declare void @"3rd"()
    define void @"16bit.store"() noinline {
      store i32 1, ptr addrspace(1) @"4k"
      call void @"3rd"()
      ret void }
    define amdgpu_kernel void @"2-step"() { ret void }
    define amdgpu_kernel void @"2step"() {
      call void @"16bit.store"()
      ret void }`;
  const { functions, kernels, undefinedSymbols } = await codeOf(llc(HSA, input, "asm"));
  assert.equal(
    [functions[0].name, ...kernels.map(({ name }) => name), ...undefinedSymbols],
    ["16bit.store", "2-step", "2step", "3rd"],
  );
});

test("a guess has room for a large frame behind a pointer, and finds a function by any of its names", async () => {
  const input = `@pointer = protected addrspace(1) global ptr @large
    @other = alias void (), ptr @saves
    define internal void @saves() noinline {
      call void asm sideeffect "v_mov_b32 v41, 0", "~{v41}"()
      ret void }
    define void @large() {
      %slots = alloca [6000 x i32], addrspace(5)
      store volatile i32 1, ptr addrspace(5) %slots
      call void @other()
      ret void }
    define amdgpu_kernel void @k() {
      %callee = load volatile ptr, ptr addrspace(1) @pointer
      call void %callee()
      ret void }`;
  const program = await load(llc(HSA, input));
  for (const kernel of ["k", "saves"]) {
    const { findings, finished } = await run(program, { kernel });
    assert.equal([findings, finished], [[], true]);
  }
});

test("code that saves EXEC in 32 bits is wave32, whatever a front end has left in PAL's metadata", async () => {
  const input = `declare amdgpu_gfx void @elsewhere()
    define amdgpu_gfx void @f() {
      call amdgpu_gfx void @elsewhere()
      ret void }
    !amdgpu.pal.metadata.msgpack = !{!0}
    !0 = !{!"\\81\\B0amdpal.pipelines\\91\\81\\B0.hardware_stages\\81\\A3.cs\\81\\AF.wavefront_size\\40"}`;
  const program = await load(llc("-mtriple=amdgcn--amdpal -mcpu=gfx1100", input, "asm"));
  assert.equal((await lint(program)).findings, []);
});

const OPERANDS = [
  ["gfx1200", 64, "v_swmmac_i32_16x16x64_iu4 v[4:7], v1, v[2:3], v9 index_key:1"],
  ["gfx1100", 32, "image_sample off, v[1:2], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D"],
  ["gfx90a", 64, "buffer_atomic_swap v1, off, s[0:3], 0 glc scc"],
];

for (const [target, waveSize, line] of OPERANDS) {
  test(`${line} is encoded as by llvm-mc`, async () => {
    const flags = ["-triple=amdgcn", `-mcpu=${target}`, `-mattr=+wavefrontsize${waveSize}`, "-filetype=obj"];
    const expected = await codeOf(execFileSync("llvm-mc-22", flags, { input: line }));
    const program = await load(line, { target, waveSize });
    const text = ({ sections }) => [...sections.find(({ executable }) => executable).bytes];
    assert.equal(text(program.open(program.objects[0])), text(expected));
  });
}

test("assembly may name its target by a newer triple", async () => {
  for (const id of ["amdgpu9.0a-amd-amdhsa-unknown-gfx90a:xnack-", "amdgpu9.0a-amd-amdhsa--:xnack-"]) {
    assert.is((await codeOf(`.amdgcn_target "${id}"\ns_endpgm`)).targetId, "gfx90a:xnack-");
  }
});

test.run();
