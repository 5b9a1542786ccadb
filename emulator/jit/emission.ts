import type { Machine } from "../machine.js";
import type { ModuleBuilder } from "../wasm/module.js";
import type { WaveCode } from "../wasm/wave-code.js";
import type { Fuser } from "./fuser.js";
import type { AccessFunctions } from "./memory/access-functions.js";
import type { TableSpace } from "./table-space.js";

/** What the stages that translate one trace share. */
export interface Emission {
  readonly machine: Machine;
  readonly code: WaveCode;
  readonly module: ModuleBuilder;
  readonly fuser: Fuser;
  readonly functions: AccessFunctions;
  readonly tables: TableSpace;
  /** Emits the exit that hands the present instruction to the interpreter if a condition holds. */
  handOverIf(pushCondition: () => void): void;
  /** The same for the instructions from a position in the trace on, when none of them has had an effect. */
  stopBefore(position: number, pushCondition: () => void): void;
}
