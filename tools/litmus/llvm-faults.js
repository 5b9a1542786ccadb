// LLVM 22's two known faults, recognised in the text and mended there.
import { instructionsOf } from "./instructions.js";
import { outcomesFrom } from "./paths.js";
import { HAND_OFF } from "./roles.js";

function isUnawaited(writeBack, instructions) {
  const outcomes = outcomesFrom(writeBack, {}, instructions, (state, { counts, role }) => {
    if (counts.vmcnt === 0) return "awaited";
    return role ? "unawaited" : state;
  });
  return outcomes.includes("unawaited");
}

/** `mend` gives the lines that replace a faulty one. */
const FAULTS = [
  {
    name: "no wait after buffer_wbl2",
    isAt: (instruction, all) => instruction.mnemonic === "buffer_wbl2" && isUnawaited(instruction, all),
    mend: (line) => [line, "\ts_waitcnt vmcnt(0)"],
  },
  {
    name: "s_load after an acquire",
    isAt: ({ isScalarLoad, role }) => isScalarLoad && role === HAND_OFF.read,
    mend: (line, { scalarWait }) => ["\ts_dcache_inv", `\t${scalarWait}`, line],
  },
];

export const LLVM_FAULTS = FAULTS.map(({ name }) => name);

/** Gives the names of the `faults` in llc's output, and the `mended` lines. */
export function mendLlvmFaults(lines, family) {
  const instructions = instructionsOf(lines);
  const found = instructions.map((instruction) => FAULTS.find(({ isAt }) => isAt(instruction, instructions)));
  return {
    faults: [...new Set(found.filter(Boolean).map(({ name }) => name))],
    mended: lines.flatMap((line, index) => found[index]?.mend(line, family) ?? line),
  };
}
