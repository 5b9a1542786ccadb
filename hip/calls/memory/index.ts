import type { Definitions } from "../define.js";
import { ADVICE } from "./advice.js";
import { ALLOCATIONS } from "./allocations.js";
import { COPIES } from "./copies.js";
import { PITCHED_COPIES } from "./pitched-copies.js";
import { POINTERS } from "./pointers.js";
import { POOLS } from "./pools.js";
import { SETS } from "./sets.js";
import { SYMBOLS } from "./symbols.js";

export const MEMORY_CALLS: Definitions = {
  ...ADVICE,
  ...ALLOCATIONS,
  ...COPIES,
  ...PITCHED_COPIES,
  ...POINTERS,
  ...POOLS,
  ...SETS,
  ...SYMBOLS,
};
