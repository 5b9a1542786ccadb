import { lint, load, run, runPasses } from "#api/index.js";
import { LAUNCH, RUNNABLE } from "./function.js";

const COUNTER_RULES = "missing-wait,overwrite-in-flight,return-in-flight,dealloc-scratch,dealloc-in-callee";

/** Code has no memory operands, so a flat access that promises one memory becomes an access of that memory. */
const withPromisesKept = (mir) =>
  mir
    .replace(/FLAT_LOAD_DWORD .*addrspace[ (]3.*/g, "DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec")
    .replace(/FLAT_STORE_DWORD \S+ (\S+) .*addrspace[ (]3.*/g, "DS_WRITE_B32_gfx9 $vgpr0, $1 0, 0, implicit $exec")
    .replace(/FLAT_(\w+ .*), implicit \$flat_scr :: .*(addrspace [15]|%ir\.g).*/g, "GLOBAL_$1");

/** What the checks find in a function after insert-waits: all of them if it can run, and otherwise lint's of counters. */
export async function findingsIn(output, target, launch, passes = ["insert-wait-states"]) {
  const options = { name: "output.mir", target, format: "code-object" };
  const program = await load((await runPasses(passes, output, options)).output);
  const { findings, error } = launch
    ? await run(program, { launch, threads: 1 })
    : await lint(program, { checks: COUNTER_RULES.split(",") });
  if (error) throw error;
  return findings;
}

/** Code does not say that a function is a shader, nor that a jump is a tail call. Those need no more than these do. */
const withPlainEnds = (mir) =>
  mir
    .replace(/amdgpu_[pc]s void/, "amdgpu_kernel void")
    .replace(/SI_RETURN_TO_EPILOG.*/g, "S_ENDPGM 0")
    .replace(/SI_TCRETURN\w* ([$\w]+).*/g, "$$sgpr40_sgpr41 = S_MOV_B64 $1\n    S_ENDPGM 0");

export async function fault({ mir, ours, target }) {
  const [finding] = await findingsIn(
    withPlainEnds(withPromisesKept(ours)),
    target,
    mir.startsWith(RUNNABLE) ? LAUNCH : undefined,
  );
  return finding && `${finding.rule}: ${finding.message}, at ${finding.at.instruction}`;
}
