import type { Kernel } from "../../isa/code-object/types.js";
import { badInput } from "../../isa/errors.js";
import { flagValue, switchValue } from "../../isa/lit/flags.js";
import type { RegisterRange } from "../../isa/registers.js";
import type { Target, WaveSize } from "../../isa/targets.js";
import type { MachineInstruction } from "./instruction.js";
import type { AssemblySource, MirFunctionInfo, MirSource } from "./source.js";

// The machine IR: plain data that is never changed in place. A pass returns a new module, made with `edit.ts`.

export interface LiveIn extends RegisterRange {
  /** As MIR spells it. Liveness ignores it, which only makes more of the register live. */
  readonly laneMask?: string;
}

export interface Block {
  /** Unique in its function. */
  readonly label: string;
  /** A call does not end a block. MIR can end one with a conditional branch and then an unconditional one. */
  readonly instructions: readonly MachineInstruction[];
  /** Indices into the function's blocks. */
  readonly successors: readonly number[];
  /** As MIR declares them; empty for other input. */
  readonly liveIns: readonly LiveIn[];
  /** The lines that open it in the input: labels in assembly; the name and `successors:` in MIR. */
  readonly heading?: readonly string[];
}

export interface FrameObject {
  /** Negative for the objects that the caller places: `%fixed-stack.N` is `-1 - N`. */
  readonly id: number;
  readonly name?: string;
  readonly kind: "default" | "spill-slot" | "variable-sized";
  /** In bytes for each lane, as are all sizes and offsets of a frame. */
  readonly size: number;
  readonly alignment: number;
  readonly offset: number;
  /** Its place in the block of locals, if LLVM has already laid that out. */
  readonly localOffset?: number;
  /** The slot of SGPRs that were spilled to the lanes of a VGPR. It takes no memory. */
  readonly isInLanes?: boolean;
  /** The callee-saved register that it holds. */
  readonly saves?: RegisterRange;
}

export interface Frame {
  readonly objects: readonly FrameObject[];
  /** Whether objects have their offsets and the prologue is written. Always true unless the input is MIR. */
  readonly isLowered: boolean;
  readonly size: number;
  readonly maxAlignment: number;
  readonly hasCalls: boolean;
  readonly hasStackMap: boolean;
  readonly hasPatchPoint: boolean;
  readonly isAddressTaken: boolean;
}

/** What a function needs together with all that it calls. */
export interface Resources {
  readonly vgprs: number;
  readonly agprs: number;
  /** Without VCC and the other special registers. */
  readonly sgprs: number;
  readonly scratchBytes: number;
  readonly usesVcc: boolean;
  readonly usesFlatScratch: boolean;
  readonly hasDynamicStack: boolean;
}

/** A kernel or shader starts a wave. A chain function is jumped to and never returns. */
export type FunctionKind = "kernel" | "shader" | "chain" | "callable";

export interface MachineFunction {
  readonly name: string;
  readonly kind: FunctionKind;
  /** LLVM's calling convention, such as "amdgpu_gfx" or "ccc". Only MIR says. */
  readonly convention?: string;
  readonly waveSize: WaveSize;
  readonly isLocal: boolean;
  /** LLVM's function attributes. One with no value, such as "optnone", maps to "". */
  readonly attributes: Readonly<Record<string, string | undefined>>;
  /** In layout order; the first is the entry. */
  readonly blocks: readonly Block[];
  readonly frame: Frame;
  /** The LDS that an entry point declares. */
  readonly ldsBytes: number;
  /** The size of a block of VGPRs, if the function allocates them as it runs. */
  readonly dynamicVgprBlock?: number;
  /** The descriptor and metadata that the input declares, if it is assembly or a code object. */
  readonly kernel?: Kernel;
  /** Set by `count-resources`. */
  readonly resources?: Resources;
  readonly mir?: MirFunctionInfo;
  /** In assembly, the statements between the function before it and its own first block. */
  readonly preamble?: readonly string[];
}

export interface MachineModule {
  /** What messages call the input. */
  readonly name: string;
  readonly target: Target;
  /** The target with its features, as in "gfx90a:xnack-". */
  readonly targetId: string;
  readonly abi: "hsa" | "pal" | "none";
  readonly functions: readonly MachineFunction[];
  /** Absent for a code object, which cannot be written back. */
  readonly source?: MirSource | AssemblySource;
}

export const isEntryPoint = ({ kind }: MachineFunction): boolean => kind === "kernel" || kind === "shader";

/** The value that the RUN line of a MIR file gives a flag of llc's. */
export const llcFlag = ({ source }: MachineModule, name: string): string | undefined =>
  source?.kind === "mir" ? flagValue(source.flags ?? [], name) : undefined;

export function llcNumber(module: MachineModule, name: string): number | undefined {
  const value = llcFlag(module, name);
  if (value === undefined) return undefined;
  if (!/^\d{1,4}$/.test(value)) throw badInput(`${module.name}: -${name} takes a number below 10000, not "${value}"`);
  return Number(value);
}

export const llcSwitch = ({ source }: MachineModule, name: string): boolean | undefined =>
  source?.kind === "mir" ? switchValue(source.flags ?? [], name) : undefined;

export const isOptimized = (fn: MachineFunction, module: MachineModule): boolean =>
  fn.attributes.optnone === undefined && llcFlag(module, "O") !== "0";

export const instructionsOf = ({ blocks }: MachineFunction): MachineInstruction[] =>
  blocks.flatMap((block) => block.instructions);

export const makesCalls = (fn: MachineFunction): boolean =>
  fn.frame.hasCalls || fn.blocks.some((block) => block.instructions.some(({ flow }) => flow?.kind === "call"));

export type CountedFunction = MachineFunction & { readonly resources: Resources };

export const isCounted = (fn: MachineFunction): fn is CountedFunction => fn.resources !== undefined;
