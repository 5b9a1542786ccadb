// Runs Triton kernels at real sizes beside NumPy, through the script in ../shared/peers, which checks every result.
import { execFileSync } from "node:child_process";
import { fromRoot } from "./workloads.js";

const PYTHON = process.env.PYTHON ?? "python3";
const SCRIPT = fromRoot("../shared/peers/real-sizes.py");
const TIMES = /NumPy +(\S+) s +no checks +(\S+) s .* all +(\S+) s/;
const GAIN = /(\S+) x as fast as the baseline/;

/** Gives the seconds of NumPy, of wavesan with no checks and with all, and of the baseline, if any, with none. */
export function realSizeSeconds(name, baseline) {
  const args = [SCRIPT, "--only", `^${name}$`, ...(baseline ? ["--baseline", baseline] : [])];
  const printed = execFileSync(PYTHON, args, { cwd: fromRoot(), encoding: "utf8", stdio: "pipe" });
  const [, numpy, unchecked, checked] = TIMES.exec(printed).map(Number);
  return { numpy, unchecked, checked, ...(baseline && { baseline: unchecked * Number(GAIN.exec(printed)[1]) }) };
}
