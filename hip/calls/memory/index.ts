import type { Definitions } from "../define.js";
import { ALLOCATIONS } from "./allocations.js";
import { COPIES } from "./copies.js";
import { SETS } from "./sets.js";

export const MEMORY_CALLS: Definitions = { ...ALLOCATIONS, ...COPIES, ...SETS };
