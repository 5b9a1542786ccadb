import type { CodeSymbol, Kernel } from "../../isa/code-object/types.js";
import type { FailureKind } from "../../isa/errors.js";
import type { Rule } from "../../isa/finding.js";
import type { LoggedFinding } from "../finding-log.js";
import type { ContestedBlocks, Hints } from "../hints.js";
import type { Dispatch, RunOptions } from "../job.js";
import type { MemoryPlan } from "../launch/memory-plan.js";
import type { Machine, RunnableCode } from "../machine.js";
import type { Runner } from "../scheduler.js";

/** What a worker is given. The code itself is in the heap, and source lines stay with the main thread. */
export interface Assignment {
  readonly thread: number;
  readonly memory: WebAssembly.Memory;
  readonly board: Int32Array;
  readonly plan: MemoryPlan;
  readonly code: Omit<RunnableCode, "functionAt" | "sourceAt">;
  readonly functions: readonly CodeSymbol[];
  readonly dispatch: Omit<Dispatch, "argumentBytes" | "shader"> & { readonly kernel: Kernel };
  readonly dispatchIndex: number;
  readonly isLastDispatch: boolean;
  readonly rules: ReadonlySet<Rule>;
  readonly strict: boolean;
  readonly hints: Hints;
  readonly options: Omit<RunOptions, "signal" | "onProgress">;
}

/** What one thread did in one dispatch. */
export interface Share {
  readonly findings: readonly LoggedFinding[];
  readonly executed: readonly number[];
  readonly newlyContested: ContestedBlocks;
  readonly instructions: number;
  readonly waves: number;
}

export interface WorkerReport extends Share {
  readonly restart?: Partial<Hints>;
  readonly error?: { readonly kind: FailureKind; readonly message: string };
}

export function shareOf({ findings, program, newlyContested }: Machine, { instructions, waves }: Runner): Share {
  return { findings: findings.logged, executed: program.addresses, newlyContested, instructions, waves };
}
