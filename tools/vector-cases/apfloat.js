import { execFileSync, spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const bitsOfDouble = (value) => new BigUint64Array(Float64Array.of(value).buffer)[0];
const doubleOfBits = (bits) => new Float64Array(BigUint64Array.of(bits).buffer)[0];

/** Builds `apfloat.cpp` in `folder` and starts it. */
export function startApFloat(folder) {
  const program = join(folder, "apfloat");
  const flags = execFileSync("llvm-config-22", ["--cxxflags", "--ldflags", "--libs"], { encoding: "utf8" });
  execFileSync("clang++-22", [
    fileURLToPath(new URL("apfloat.cpp", import.meta.url)),
    ...flags.trim().split(/\s+/),
    "-o",
    program,
  ]);
  const child = spawn(program, { stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function convert(from, to, rounding, bits) {
    child.stdin.write(`${from} ${to} ${rounding} ${bits.toString(16)}\n`);
    return BigInt(`0x${(await answers.next()).value}`);
  }
  return {
    valueOf: async (format, bits) => doubleOfBits(await convert(format, "f64", "nearest", bits)),
    bitsOf: (format, value, rounding = "nearest") => convert("f64", format, rounding, bitsOfDouble(value)),
    stop: () => child.stdin.end(),
  };
}
