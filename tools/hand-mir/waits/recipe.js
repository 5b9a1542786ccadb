import { fault } from "./fault.js";
import { writeFunction } from "./function.js";
import { kindsFor } from "./kinds.js";
import { outline } from "./outline.js";

/** LLVM's one pass does the work of two of ours, so both recipes run both. `style` is that of `writeFunction`. */
export function recipeFor(targets, style) {
  const comparison = {
    passes: ["insert-waits", "release-vgprs"],
    llcPasses: "si-insert-waitcnts",
    targets,
    write: (random, target) => writeFunction(random, target, style),
    outline,
  };
  return { ...comparison, kinds: kindsFor(comparison), fault };
}
