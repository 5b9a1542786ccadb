// What a file and its source say of how each function is called.

import { MetadataMap } from "../../../isa/code-object/metadata.js";
import type { CallingConvention, CodeObject, CodeSymbol, Declaration, Kernel } from "../../../isa/code-object/types.js";
import { returningConventions } from "../../../isa/rules/conventions.js";
import type { FunctionKind } from "../../ir/module.js";

export interface Claim {
  /** Those that it may follow, before its instructions are looked at. */
  readonly conventions: readonly CallingConvention[];
  readonly declaration?: Declaration;
}

const ENTRY_ALIGNMENT = 256;

export const KIND_OF_CONVENTION: Readonly<Record<CallingConvention, FunctionKind>> = {
  kernel: "kernel",
  shader: "shader",
  c: "callable",
  amdgpu_gfx: "callable",
  chain: "chain",
  "preserving-chain": "chain",
};

/** PAL's metadata lists the graphics and chain functions. */
function shaderFunctionsOf({ metadata, name }: CodeObject): Set<string> {
  const pipelines = new MetadataMap(metadata ?? {}, name).maps("amdpal.pipelines");
  return new Set(pipelines.flatMap((pipeline) => pipeline.map(".shader_functions").keys()));
}

export function claimsIn(code: CodeObject): (symbol: CodeSymbol, kernel: Kernel | undefined) => Claim {
  const shaderFunctions = shaderFunctionsOf(code);
  return ({ name, address, declaration }, kernel) => {
    if (declaration) return { conventions: [declaration.convention], declaration };
    if (kernel) return { conventions: [kernel.shader ? "shader" : "kernel"] };
    if (shaderFunctions.has(name)) return { conventions: ["amdgpu_gfx", "chain"] };
    const conventions = [...returningConventions(code.abi)];
    if (code.abi !== "hsa") conventions.push("chain");
    if (!code.isCompiled || address % ENTRY_ALIGNMENT === 0) conventions.push("shader");
    return { conventions };
  };
}
