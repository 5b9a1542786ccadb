import type { CodeObject, Kernel, KernelArgument } from "../isa/code-object/types.js";
import { kernelsNamed } from "../isa/containers/kernel-match.js";
import { selectCodeObjects } from "../isa/containers/select.js";
import { isSupported } from "../isa/containers/target-match.js";
import { badInput } from "../isa/errors.js";
import type { WaveSize } from "../isa/targets.js";
import { callableFunctions } from "./entry.js";
import { explicitArguments } from "./launch/arguments.js";
import type { Program } from "./program.js";

export interface KernelInfo {
  readonly name: string;
  readonly plainName: string;
  /** Set for a PAL shader. */
  readonly stage?: string;
  readonly waveSize: WaveSize;
  /** The explicit arguments. Absent if there is no metadata. */
  readonly args?: readonly KernelArgument[];
  readonly vgprs: number;
  readonly agprs?: number;
  readonly sgprs?: number;
  readonly ldsBytes: number;
  /** For each lane. */
  readonly scratchBytes: number;
  readonly usesDynamicStack: boolean;
  readonly maxGroupSize?: number;
  readonly requiredGroupSize?: readonly number[];
}

export interface CodeObjectInfo {
  readonly name: string;
  readonly target: string;
  /** If false, the lists are empty. */
  readonly supported: boolean;
  readonly kernels: readonly KernelInfo[];
  /** The callable functions. */
  readonly functions: readonly string[];
  readonly globals: readonly { readonly name: string; readonly size: number }[];
}

function kernelInfo(kernel: Kernel): KernelInfo {
  const { name, plainName, shader, waveSize, descriptor, metadata } = kernel;
  return {
    name,
    plainName,
    stage: shader?.stage,
    waveSize,
    args: explicitArguments(kernel),
    vgprs: metadata?.vgprCount ?? descriptor.vgprs,
    agprs: metadata?.agprCount,
    sgprs: metadata?.sgprCount ?? descriptor.sgprs,
    ldsBytes: descriptor.ldsBytes,
    scratchBytes: descriptor.scratchBytes,
    usesDynamicStack: descriptor.usesDynamicStack,
    maxGroupSize: metadata?.maxGroupSize,
    requiredGroupSize: metadata?.requiredGroupSize,
  };
}

function codeObjectInfo(code: CodeObject, kernel?: string): CodeObjectInfo {
  const variables = code.symbols.filter(({ kind, name }) => kind === "object" && !name.endsWith(".kd"));
  return {
    name: code.name,
    target: code.targetId,
    supported: true,
    kernels: (kernel === undefined ? code.kernels : kernelsNamed(code.kernels, kernel)).map(kernelInfo),
    functions: callableFunctions(code).map(({ name }) => name),
    globals: variables.map(({ name, size }) => ({ name, size })),
  };
}

/** What a program holds, for every target unless it was loaded for one. `kernel` keeps only kernels of that name. */
export function describe(program: Program, kernel?: string): CodeObjectInfo[] {
  const { objects, name, options } = program;
  const infos = (options.target ? selectCodeObjects(objects, name, options.target) : objects).map((object) =>
    isSupported(object.targetId)
      ? codeObjectInfo(program.open(object), kernel)
      : { name: object.name, target: object.targetId, supported: false, kernels: [], functions: [], globals: [] },
  );
  if (kernel === undefined) return infos;
  const holders = infos.filter(({ kernels }) => kernels.length > 0);
  if (holders.length === 0) throw badInput(`${name} has no kernel named ${kernel}`);
  return holders;
}
