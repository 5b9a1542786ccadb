// Times `wavesan lint` against `llvm-objdump-22 -d`, each as a whole process, after `npm run build`.
//   node bench/lint.js [CODE_OBJECT...]
// With no argument it links one large code object from Csmith programs, and keeps it in the temporary folder.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const COMMAND = fileURLToPath(new URL("../dist/bin/wavesan.js", import.meta.url));
const LARGE_BYTES = 8 * 2 ** 20;
const RUNS = Number(process.env.RUNS ?? 3);

const HEADER = `#include <limits.h>
#include <stdint.h>
#define STATIC static
#define FUNC_NAME(name) (safe_##name)
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define UNSAFE_FLOAT
#include <float.h>
#include <csmith/safe_math.h>
`;

function buildLargeObject() {
  const folder = join(tmpdir(), "wavesan-bench-lint");
  const linked = join(folder, "csmith.hsaco");
  if (existsSync(linked)) return linked;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "csmith.h"), HEADER);
  const objects = [];
  for (let seed = 1, bytes = 0; bytes < LARGE_BYTES; seed++) {
    const program = execFileSync("csmith", ["--seed", `${seed}`, "--nomain", "--no-packed-struct"], { cwd: folder });
    const input = `${program}\nvoid entry${seed}(void) { func_1(); }\n`;
    const object = join(folder, `${seed}.o`);
    const target = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-nogpulib", "-ffreestanding"];
    const flags = [...target, "-O0", "-w", "-I", folder, "-idirafter", "/usr/include", "-c", "-x", "c", "-"];
    execFileSync("clang-22", [...flags, "-o", object], { input });
    objects.push(object);
    bytes += statSync(object).size;
  }
  execFileSync("ld.lld-22", ["-shared", ...objects, "-o", linked]);
  return linked;
}

function bestSeconds(command, args) {
  const times = Array.from({ length: RUNS }, () => {
    const start = performance.now();
    const { status } = spawnSync(command, args, { stdio: "ignore" });
    if (status !== 0 && status !== 1) throw new Error(`${command} ${args.join(" ")} ended with ${status}`);
    return (performance.now() - start) / 1000;
  });
  return Math.min(...times);
}

for (const file of process.argv.length > 2 ? process.argv.slice(2) : [buildLargeObject()]) {
  const objdump = bestSeconds("llvm-objdump-22", ["-d", file]);
  const lint = bestSeconds(process.execPath, [COMMAND, "lint", file]);
  console.log(
    `${file}: lint ${lint.toFixed(2)} s, objdump ${objdump.toFixed(2)} s, ratio ${(lint / objdump).toFixed(2)}`,
  );
}
