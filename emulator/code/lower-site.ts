import type { Instruction } from "../../isa/instruction.js";
import type { LoweringContext, Operation } from "../../isa/semantics/operation.js";
import { isSkipped, skippedForm } from "../../isa/semantics/vector-skip.js";
import type { KernelCode } from "./kernel-code.js";
import { type Assumption, Site } from "./site.js";

/** An instruction on its way to becoming a site, for one state of the scalar registers. */
export interface Lowering {
  /** As it runs, which `s_setvskip` changes. */
  readonly instruction: Instruction;
  readonly context: LoweringContext;
  /** The site keeps what the context has been asked to assume. */
  siteOf(id: number, operation: Operation): Site;
}

export function startLowering(
  { target, waveSize, locator, kernel }: KernelCode,
  address: number,
  decoded: Instruction,
  scalarOf: (register: number) => number,
): Lowering {
  const assumptions: Assumption[] = [];
  const assume = (register: number, mask: number): number => {
    const value = scalarOf(register) & mask;
    assumptions.push({ register, mask: mask | 0, value });
    return value;
  };
  const context = { target, waveSize, address, loadAddress: locator.loadAddress, assume };
  const instruction = isSkipped(decoded, context) ? skippedForm(decoded) : decoded;
  const siteOf = (id: number, operation: Operation): Site =>
    new Site(id, address, instruction, operation, assumptions, target, waveSize, kernel.descriptor.tgSplit);
  return { instruction, context, siteOf };
}
