import type { Pass } from "./ir/pass.js";

/** Every pass by name, in the order in which a compiler runs them. Each is loaded when it is asked for. */
export const PASSES: ReadonlyMap<string, () => Promise<Pass>> = new Map<string, () => Promise<Pass>>([]);
