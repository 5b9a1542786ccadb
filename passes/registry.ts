// A pass is a pure function from `MachineModule` to `MachineModule`, with a line here. `ir/` has the immutable IR and
// its edits. `mir/`, `llvm-ir/` and `assembly/` read and write it, and a new pseudo is a row in `expand/pseudos.ts`.
import type { Pass } from "./ir/pass.js";

/** Every pass by name, in the order in which a compiler runs them. Each is loaded when it is asked for. */
export const PASSES: ReadonlyMap<string, () => Promise<Pass>> = new Map<string, () => Promise<Pass>>([
  ["spill-to-agpr", async () => (await import("./spill-to-agpr.js")).pass],
  ["lower-frame", async () => (await import("./lower-frame/index.js")).pass],
  ["insert-waits", async () => (await import("./insert-waits.js")).pass],
  ["release-vgprs", async () => (await import("./release-vgprs.js")).pass],
  ["insert-wait-states", async () => (await import("./insert-wait-states.js")).pass],
  ["count-resources", async () => (await import("./count-resources/index.js")).pass],
]);
