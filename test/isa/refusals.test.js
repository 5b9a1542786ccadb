// What would otherwise give a made-up result is refused.
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { lint, load, run, runPasses } from "#api/index.js";
import { assertRejects } from "../api/support.js";
import { linesOf } from "../emulator/checks/twins.js";

const fixture = (name) => readFileSync(`test/isa/containers/fixtures/${name}`);
const kernel = (row) => linesOf(row).join("\n");

test("a compressed bundle that does not match its hash", async () => {
  const HASH_OF_VERSION_3 = 24;
  const bytes = fixture("bundle-ccob3.hipfb");
  await load(bytes);
  bytes[HASH_OF_VERSION_3] ^= 1;
  await assertRejects(load(bytes), /does not match its hash/);
});

test("an archive of which one member is still bitcode", async () => {
  const member = (name) => {
    const bytes = fixture(name);
    const header = `${`${name}/`.padEnd(16).slice(0, 15).padEnd(48)}${String(bytes.length).padEnd(10)}\`\n`;
    return [Buffer.from(header), bytes, Buffer.alloc(bytes.length % 2)];
  };
  const archive = Buffer.concat([Buffer.from("!<arch>\n"), ...member("rdc.o"), ...member("gfx11-generic.hsaco")]);
  const { skipped, error } = await lint(await load(archive, { name: "lib.a" }));
  assert.equal([skipped.map(({ name }) => name), error.kind], [["lib.a(rdc.o)"], "unsupported"]);
});

for (const [target, register] of [
  ["gfx942", "HW_REG_TRAPSTS"],
  ["gfx1100", "HW_REG_LDS_ALLOC"],
  ["gfx1200", "HW_REG_WAVE_EXCP_FLAG_USER"],
]) {
  test(`a read of ${register}`, async () => {
    const { error, findings } = await run(await load(kernel({ target, code: `s_getreg_b32 s13, hwreg(${register})` })));
    assert.equal([error.kind, findings], ["unsupported", []]);
  });
}

// llvm-mc-22 says of each that the instruction is not supported on this GPU.
for (const [target, sibling, line] of [
  ["gfx904", "gfx906", "v_fmac_f32 v0, v1, v2"],
  ["gfx9-generic", "gfx900", "v_mad_mix_f32 v0, v1, v2, v3"],
  ["gfx9-4-generic", "gfx942", "v_cvt_f32_fp8 v0, v1"],
]) {
  test(`an opcode of ${sibling} on ${target}`, async () => {
    await load(line, { target: sibling });
    await assertRejects(load(line, { target }), new RegExp(line.split(" ")[0]));
  });
}

for (const pass of ["insert-waits", "insert-wait-states"]) {
  test(`a subroutine under ${pass}`, async () => {
    const source = kernel({
      code: "global_load_b32 v2, v1, s[8:9]\ns_getpc_b64 s[16:17]\n1: s_add_u32 s16, s16, .Lpart-1b\ns_swappc_b64 s[20:21], s[16:17]",
      functions: ".Lpart: v_mov_b32 v3, v2\ns_setpc_b64 s[20:21]",
    });
    await assertRejects(runPasses([pass], source), /subroutine, which wavesan fix follows/, "unsupported");
  });
}

test.run();
