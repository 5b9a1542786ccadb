import type { Flag } from "../../isa/lit/flags.js";
import type { RegisterRange } from "../../isa/registers.js";
import type { IrModule } from "../llvm-ir/module.js";
import type { MachineFunction } from "./module.js";

// What a module keeps of its input besides the instructions, so that it can be written back.

export interface MirSource {
  readonly kind: "mir";
  /** The lines of the LLVM IR, with their indentation. */
  readonly irLines: readonly string[];
  readonly ir: IrModule;
  readonly triple: string;
  /** Those of `-mattr`, which the IR does not record. */
  readonly features?: readonly string[];
  /** What the file's RUN line gives llc. */
  readonly flags?: readonly Flag[];
}

export interface AssemblySource {
  readonly kind: "assembly";
  /** The statements after the last function. */
  readonly trailer: readonly string[];
}

/** What LLVM's `machineFunctionInfo` says. */
export interface MirFunctionInfo {
  /** The function's YAML document without its body. */
  readonly document: Readonly<Record<string, unknown>>;
  /** What the file said, so that whatever no pass changed is written back as it was. */
  readonly asRead?: Pick<MachineFunction, "blocks" | "frame">;
  /** Where each input arrives, by LLVM's names, such as "kernargSegmentPtr". */
  readonly inputs: Readonly<Record<string, RegisterRange | undefined>>;
  /** The SGPRs through which buffer instructions reach scratch. */
  readonly scratchDescriptor?: RegisterRange;
  /** VGPRs whose inactive lanes the function changes. */
  readonly wholeWaveRegisters: readonly RegisterRange[];
  /** Those of them that hold callee-saved SGPRs in their lanes. */
  readonly laneRegisters: readonly RegisterRange[];
  /** Registers that LLVM set aside: to hold EXEC, to copy between AGPRs, and for long branches. */
  readonly execCopy?: RegisterRange;
  readonly agprCopy?: RegisterRange;
  readonly longBranchRegisters?: RegisterRange;
  /** The registers in which `spill-to-agpr` keeps spills. */
  readonly standIns?: readonly RegisterRange[];
  /** The passes that the file's RUN line has llc run, start at or stop after. */
  readonly llcPasses?: readonly string[];
  /** The flags that the RUN line for the target gives llc. */
  readonly llcFlags?: readonly Flag[];
  /** How many registers the arguments take. */
  readonly argumentSgprs: number;
  readonly argumentVgprs: number;
  readonly preloadedArgumentSgprs: number;
  readonly hasInitWholeWave: boolean;
  /** Whether LLVM's memory legalizer has yet to run on it. */
  readonly isBeforeLegalizer: boolean;
  /** Such as "ieee" and "fp32-input-denormals". A missing one is on. */
  readonly mode: Readonly<Record<string, boolean | undefined>>;
}
