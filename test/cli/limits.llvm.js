// Each input is past a limit. The command must say so, with its data segment held to 2 GiB.
import { spawnSync } from "node:child_process";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { constants, deflateRawSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compressed } from "../isa/containers/build.js";
import { PROGRAM, scratchDirectory } from "./support.js";

const MIB = 2 ** 20;
const GIB = 2 ** 30;
const BAD_INPUT = 2;
const LIMIT = 4;
/** Only so that a hang fails the test. */
const TIMEOUT_MS = 120_000;
const SAXPY = "programs/kernels/saxpy-gfx1100.hsaco";

const directory = scratchDirectory();

function saved(name, contents, size) {
  const path = join(directory, name);
  writeFileSync(path, contents);
  if (size) truncateSync(path, size);
  return path;
}

/** A zlib stream of zeros that is never expanded here: one flushed block, repeated. */
function zlibBomb(bytes) {
  const block = deflateRawSync(Buffer.alloc(MIB), { finishFlush: constants.Z_FULL_FLUSH });
  return Buffer.concat([Buffer.from("789c", "hex"), ...Array(bytes / MIB).fill(block)]);
}

/** A zstd frame with no declared size, whose blocks each repeat a zero 128 Ki times (RFC 8878). */
function zstdBomb(bytes) {
  const blocks = "02001000".repeat(bytes / (128 * 1024) - 1);
  return Buffer.from(`28b52ffd0038${blocks}03001000`, "hex");
}

const bundle = (method, data, claimed) => ["info", saved("bomb.hipfb", compressed(3, method, data, claimed))];
const assembly = (text) => ["asm", saved("bomb.s", text), "--target", "gfx1100", "-o", join(directory, "out")];

function saxpy(launch, x = { dtype: "f32", count: 1 }) {
  const args = [{ f32: 1 }, { buffer: x }, { buffer: { dtype: "f32", count: 1 } }, { u32: 0 }];
  return ["run", SAXPY, "--launch", saved("launch.json", JSON.stringify({ groupSize: [64], args, ...launch }))];
}

function kernel(body, ...flags) {
  const descriptor = ".amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel";
  const text = `.globl k\n.p2align 8\n.type k,@function\nk:\n${body}\n.rodata\n.p2align 6\n${descriptor}\n`;
  return ["run", saved("kernel.s", text), "--target", "gfx1100", ...flags];
}

const COUNTING_LOOP = "s_mov_b32 s4, 0\nagain: s_add_u32 s4, s4, 1\ns_branch again";

const CASES = [
  ["a huge file", () => ["run", saved("huge.hsaco", "\x7fELF", 8 * GIB)], /larger than the limit of 1.5 GiB/],
  ["an endless file", () => ["info", "/dev/zero"], /larger than the limit of 512 MiB/],
  ["a huge launch file", () => ["run", SAXPY, "--launch", saved("huge.json", "{", GIB)], /limit of 32 MiB/],
  ["a deep launch file", () => ["run", SAXPY, "--launch", saved("deep.json", "[".repeat(MIB))], /64/],
  ["a bundle that declares a huge size", () => bundle(0, zlibBomb(4 * GIB), 4 * GIB), /takes 4096 MiB, and the limit/],
  ["a zlib bomb that hides its size", () => bundle(0, zlibBomb(4 * GIB), MIB), /zlib data/, BAD_INPUT],
  ["a zstd bomb that hides its size", () => bundle(1, zstdBomb(4 * GIB), MIB), /zstd frame/, BAD_INPUT],
  ["a zstd bomb just inside the limit", () => bundle(1, zstdBomb(GIB), MIB), /zstd data|does not expand/, BAD_INPUT],
  ["a macro that calls itself", () => assembly(".macro m\nm\nm\n.endm\nm"), /256/],
  ["a macro whose argument doubles", () => assembly(".macro m a\nm \\a\\a\n.endm\nm x"), /characters/],
  ["repeats inside repeats", () => assembly(`${".rept 1000\n".repeat(4)}x = 1\n${".endr\n".repeat(4)}`), /lines/],
  ["an empty repeat without end", () => assembly(".rept 1000000000000\n.if 0\n.endif\n.endr"), /lines/],
  ["a file that includes itself", () => assembly('.include "bomb.s"'), /256/],
  ["a huge fill", () => assembly(".fill 1000000000000, 4, 1"), /over 268435456 bytes/],
  ["a huge device global", () => kernel("s_endpgm\n.bss\n.zero 3000000000"), /over 1073741824 bytes/],
  ["a huge buffer", () => saxpy({}, { dtype: "f32", count: 2 ** 40 }), /1.5 GiB/],
  ["a huge buffer file", () => saxpy({}, saved("huge.bin", "", 8 * GIB)), /1.5 GiB/],
  [
    "buffers that the process may not allocate",
    () => saxpy({}, { dtype: "u8", count: 1.25 * GIB }),
    /may take no more memory/,
  ],
  ["a huge grid", () => saxpy({ groups: [65536, 65536, 65536] }), /--groups/],
  ["a loop that changes nothing", () => kernel("again: s_branch again"), /0x[\da-f]+.*s_branch/],
  ["a loop that counts", () => kernel(COUNTING_LOOP, "--max-instructions", "1000000"), /0x[\da-f]+.*1000000 instr/],
  [
    "endless recursion",
    () => kernel("s_call_b64 s[4:5], k", "--checks", "none"),
    /s_call_b64.*never ends|nested more than/,
  ],
];

for (const [name, argumentsOf, message, expectedStatus = LIMIT] of CASES) {
  test(`${name} is refused within 2 GiB`, () => {
    const command = ["-c", 'ulimit -d 2097152 && exec "$@"', "sh", process.execPath, PROGRAM, ...argumentsOf()];
    const { status, stdout, stderr } = spawnSync("sh", command, { encoding: "utf8", timeout: TIMEOUT_MS });
    const printed = stdout + stderr;
    assert.is(status, expectedStatus, printed);
    assert.match(printed, message, printed);
  });
}

test.run();
