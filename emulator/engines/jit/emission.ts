import type { Site } from "../../code/site.js";
import type { WaveCode } from "../../state/wave-code.js";
import type { ModuleBuilder } from "../../wasm/module.js";
import type { LastingMachine } from "../machine.js";
import type { Fuser } from "./fuser.js";
import type { LateCalls } from "./late-calls.js";
import type { AccessFunctions } from "./memory/access-functions.js";
import type { Tables } from "./tables.js";

/** The function that a trace is being translated into. */
export interface TraceContext {
  readonly machine: LastingMachine;
  readonly code: WaveCode;
  readonly module: ModuleBuilder;
  readonly tables: Tables;
  readonly late: LateCalls;
}

/** What the stages that translate one trace share. */
export interface Emission extends TraceContext {
  readonly fuser: Fuser;
  readonly functions: AccessFunctions;
  /** The sites of the trace from the present one on. */
  sitesAhead(): readonly Site[];
  /** Emits the exit that hands the present instruction to the interpreter if a condition holds. */
  handOverIf(pushCondition: () => void): void;
  /** The same for the instructions from a position in the trace on, when none of them has had an effect. */
  stopBefore(position: number, pushCondition: () => void): void;
}
