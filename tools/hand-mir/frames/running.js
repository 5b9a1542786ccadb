// Runs a lowered function from a kernel of its own. The function checks its own results, and wavesan's rules the rest.
import { load, run, runPasses } from "#api/index.js";
import { targetNamed } from "#isa/targets.js";
import { callerOf } from "./caller.js";
import { RUNS } from "./setting.js";

const PASSES = ["lower-frame", "insert-waits", "insert-wait-states", "count-resources"];
/** Not a whole wave, so that some lanes are inactive. */
const LAUNCH = { groups: [1], groupSize: [20], args: [] };
/** A code object does not say that a function is `amdgpu_gfx`, and so may change s34 to s63. */
const FREE_IN_GRAPHICS = /returns with s(3[4-9]|[45]\d|6[0-3]) changed/;

/** Every function becomes part of one module for HSA, in which an entry point is a kernel. */
function asModule(lowered, input, target) {
  const features = /-mattr=\S+/.exec(input)?.[0] ?? "";
  const isEntry = /isEntryFunction: +true/.test(lowered);
  const text = lowered
    .replace(/^(#.*| *target triple.*)\n/gm, "")
    .replace(/define .*void @f\(\)/, (start) => (isEntry ? "define amdgpu_kernel void @f()" : start));
  const command = `# llc -mtriple=amdgcn-amd-amdhsa -mcpu=${target.name} ${features}\n`;
  if (isEntry) return { kernel: "f", text: command + text };
  const declared = text.replace(
    "--- |\n",
    '--- |\n  define amdgpu_kernel void @caller() "amdgpu-no-implicitarg-ptr" { ret void }\n',
  );
  return { kernel: "caller", text: [command + declared, ...callerOf(target, features), ""].join("\n") };
}

/** Says what goes wrong when `lowered`, which was made from `input`, runs. */
export async function whatGoesWrong(lowered, input, target) {
  const { kernel, text } = asModule(lowered, input, targetNamed(target));
  try {
    const { output } = await runPasses(PASSES, text, { name: "lowered.mir", target });
    const program = await load(output, { name: "lowered.s" });
    const { error, findings } = await run(program, { kernel, launch: LAUNCH, engine: "interpreter", threads: 1 });
    const [first] = findings.filter(({ message }) => !(input.includes("amdgpu_gfx") && FREE_IN_GRAPHICS.test(message)));
    return first ? `${first.rule}: ${first.message}` : error?.message;
  } catch (error) {
    return error.message;
  }
}

/** A function whose header leaves out what it needs to run has nothing to show. */
export const faultOf = ({ mir, ours, target }) => (mir.includes(RUNS) ? whatGoesWrong(ours, mir, target) : undefined);
