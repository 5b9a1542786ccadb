import type { WavesanError } from "../../isa/errors.js";
import type { Instruction } from "../../isa/instruction.js";
import type { RegisterRange } from "../../isa/registers.js";
import type { MirInstruction } from "./mir.js";

/** How control leaves an instruction. `callee` is absent where the target is only known at run time. */
export type Flow =
  /** `target` is a block's label. The `s_setpc_b64` of a long branch is one too. */
  | { readonly kind: "branch"; readonly target: string; readonly isConditional: boolean }
  | { readonly kind: "call"; readonly callee?: string }
  | { readonly kind: "tail-call"; readonly callee?: string }
  | { readonly kind: "return" }
  /** The wave ends. */
  | { readonly kind: "end" };

/** A tail call counts too. */
export const isCall = (flow: Flow | undefined): flow is Extract<Flow, { kind: "call" | "tail-call" }> =>
  flow?.kind === "call" || flow?.kind === "tail-call";

export type AddressSpace = "flat" | "global" | "gds" | "lds" | "constant" | "scratch" | "buffer";

/** What the compiler knew of an access. Only MIR has these. */
export interface MemoryOperand {
  readonly loads: boolean;
  readonly stores: boolean;
  readonly addressSpace: AddressSpace;
  readonly isVolatile: boolean;
  readonly isInvariant: boolean;
  /** The atomic ordering, such as "acquire". */
  readonly ordering?: string;
  /** The IR value that holds its address, such as "%ir.p". */
  readonly pointer?: string;
  /** The id of the frame object that is accessed. */
  readonly frameObject?: number;
  /** As MIR spells it, with its parentheses. */
  readonly text: string;
}

/**
 * A register that MIR names beside the encoded operands: EXEC, a call's arguments, the result of an `IMPLICIT_DEF`, or
 * a tuple of which the encoding names only a part.
 */
export interface ImplicitRegister extends RegisterRange {
  readonly isWritten: boolean;
  /** The value does not matter. */
  readonly isUndefined: boolean;
}

/** A literal that the linker fills in. */
export interface SymbolReference {
  readonly name: string;
  /** As in assembly: "rel32@lo", "gotpcrel32@hi", "abs32@lo". */
  readonly relocation: string;
  /** From the symbol. It leaves out the distance to `s_getpc_b64`, which changes as passes insert code. */
  readonly offset: number;
}

export interface MachineInstruction {
  /**
   * What the hardware executes, whether it came from assembly, MIR or a code object. Absent for what takes no room
   * (`IMPLICIT_DEF`, `KILL`, `BUNDLE`, `S_WAITCNT_lds_direct`, a directive), and for a pseudo that is not yet expanded.
   * Branch offsets and symbols read as placeholders; see `flow` and `symbol`.
   */
  readonly real?: Instruction;
  /** `real` only tells a pass how a pseudo or an instruction with no encoding behaves. It cannot be printed or encoded. */
  readonly isStandIn?: boolean;
  /** Why its operands, or its inline assembly, have no encoding. That matters only if the output is code. */
  readonly unencodable?: WavesanError;
  /** Its line of assembly, unless it came from MIR or a code object. */
  readonly text?: string;
  readonly mir?: MirInstruction;
  readonly flow?: Flow;
  readonly symbol?: SymbolReference;
  /** Empty unless it came from MIR; `isa/register-use.ts` knows what the hardware itself reads and writes. */
  readonly implicit: readonly ImplicitRegister[];
  readonly memory: readonly MemoryOperand[];
  /** `S_WAIT*_soft`: a wait that may be weakened or dropped if what it waits for is not pending. */
  readonly isSoftWait?: boolean;
  /** It is part of the `INLINEASM` that follows it, which stands for it when MIR is written. */
  readonly isInlineAssembly?: boolean;
  /** Where it was read. Both are absent if a pass made it. */
  readonly file?: string;
  readonly line?: number;
  /** Its address in the input, if that was assembly or a code object. */
  readonly address?: number;
  /** From a code object: a small number that equal encodings share, to look things up by. A changed copy may keep it. */
  readonly encoding?: number;
}

export type RealInstruction = MachineInstruction & { readonly real: Instruction };

export const isReal = (instruction: MachineInstruction): instruction is RealInstruction =>
  instruction.real !== undefined;

/** Whether control can reach the instruction after this one. */
export function fallsThrough({ flow }: MachineInstruction): boolean {
  return flow === undefined || flow.kind === "call" || (flow.kind === "branch" && flow.isConditional);
}

/** Whether control goes back to the caller, or to a function that will. */
export const leavesFunction = ({ flow }: MachineInstruction): boolean =>
  flow?.kind === "return" || flow?.kind === "tail-call";

/** A call or a tail call whose target is not known. */
export const jumpsThroughPointer = ({ flow }: MachineInstruction): boolean => isCall(flow) && flow.callee === undefined;
