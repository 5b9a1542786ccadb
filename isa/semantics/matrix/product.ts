import type { RegisterRange } from "../../registers.js";

/** D = A × B + C, over matrices that are spread across the lanes of a wave. */
export interface MatrixProduct {
  readonly reads: readonly RegisterRange[];
  readonly result: RegisterRange;
}
