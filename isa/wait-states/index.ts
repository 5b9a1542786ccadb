// The hazards that the hardware does not interlock. `table.ts` lists them, and `automaton.ts` finds them.

export { HazardAutomaton, Prepared } from "./automaton.js";
export { type HazardContext, mayLoadParameters, type Xnack, xnackOf } from "./context.js";
export { type Hazard, summarize } from "./hazard.js";
export { HAZARD_KINDS } from "./kinds.js";
export { isMisaligned } from "./rows/replay.js";
export { HazardState, STATE_AFTER_UNKNOWN_CODE, STATE_AT_CALL, STATE_AT_LAUNCH } from "./state.js";
