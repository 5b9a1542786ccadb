// Runs one seed's function through our pass and through llc's, and says how the two differ.
//
// A recipe has:
//   passes, llcPasses   what each side runs
//   llcFlags(mir)       optional: all of llc's flags, where they differ from seed to seed
//   targets             taken in turn, one for each seed
//   write(random, target)            a whole MIR file with one function
//   outline(mir)                     the lines of a pass's output that must be equal
//   kinds                            known differences, each { name, why, explains(outcome) }, which may be asynchronous
//   fault(outcome)                   optional: runs or lints our output, and says what is wrong with it
import { spawnSync } from "node:child_process";
import { runPasses } from "#api/pass.js";
import { Random } from "#fuzz/random.js";

export const EQUAL = "equal";
/** llc refused the function, so it does not count. */
export const NOT_TAKEN = "llc refuses it";
export const UNEXPLAINED = "unexplained";

function throughLlc(recipe, mir, target) {
  const usual = ["-mtriple=amdgcn-amd-amdhsa", `-mcpu=${target}`, `-run-pass=${recipe.llcPasses}`];
  const flags = recipe.llcFlags?.(mir) ?? usual;
  const { status, stdout, error } = spawnSync("llc-22", [...flags, "-x", "mir", "-o", "-"], { input: mir });
  if (error) throw error;
  return status === 0 ? stdout.toString() : undefined;
}

export async function trial(recipe, seed) {
  const target = recipe.targets[seed % recipe.targets.length];
  const mir = recipe.write(new Random(seed), target);
  const llvm = throughLlc(recipe, mir, target);
  if (llvm === undefined) return { seed, target, mir, kind: NOT_TAKEN };
  try {
    const { output: ours } = await runPasses(recipe.passes, mir, { name: `${seed}.mir`, target, format: "mir" });
    const outcome = { seed, target, mir, llvm, ours };
    if (recipe.outline(ours).join("\n") === recipe.outline(llvm).join("\n")) return { ...outcome, kind: EQUAL };
    const verdicts = await Promise.all(recipe.kinds.map(({ explains }) => explains(outcome)));
    const known = recipe.kinds.find((_, index) => verdicts[index]);
    return { ...outcome, kind: known?.name ?? UNEXPLAINED, fault: await recipe.fault?.(outcome) };
  } catch (error) {
    return { seed, target, mir, llvm, kind: UNEXPLAINED, fault: error.message };
  }
}

export const isSurprise = ({ kind, fault }) => kind === UNEXPLAINED || fault !== undefined;

/** The outcomes of consecutive seeds, and the share of llc's functions in which ours is equal. */
export async function trials(recipe, firstSeed, count) {
  const outcomes = [];
  for (let seed = firstSeed; seed < firstSeed + count; seed++) outcomes.push(await trial(recipe, seed));
  const taken = outcomes.filter(({ kind }) => kind !== NOT_TAKEN);
  return { outcomes, equalShare: taken.filter(({ kind }) => kind === EQUAL).length / taken.length };
}
