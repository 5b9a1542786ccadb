// Gives assembly what MIR has and assembly lacks: numbered blocks, opcodes, and a signature for each function.

import { DESCRIPTOR_FIELDS } from "../../isa/code-object/descriptor-fields.js";
import type { Kernel, KernelArgument } from "../../isa/code-object/types.js";
import { unsupported } from "../../isa/errors.js";
import { USER_SGPRS } from "../emit/descriptor.js";
import { isReal, type MachineInstruction, type RealInstruction } from "../ir/instruction.js";
import type { MirInstruction, MirOperand } from "../ir/mir.js";
import { instructionsOf, isEntryPoint, type MachineFunction, type MachineModule } from "../ir/module.js";
import type { MirSource } from "../ir/source.js";
import { readIrModule } from "../llvm-ir/module.js";
import { quoteName } from "../llvm-ir/text.js";
import { atInstruction } from "../located.js";
import type { Toolkit } from "../toolkit.js";
import type { MirBuilder } from "./builder.js";
import { checkHeader, functionInfoOf } from "./header.js";
import { liftToMir } from "./lift.js";
import { immediate } from "./operands.js";
import { mirName, sgpr } from "./registers.js";

const EMITS_BYTES = /^\.(\d?byte|short|hword|word|long|int|quad|fill|zero|space|skip|ascii|asciz|incbin)\b/i;
const POINTER_TYPES: Readonly<Record<string, string | undefined>> = {
  global_buffer: "ptr addrspace(1)",
  dynamic_shared_pointer: "ptr addrspace(3)",
};
const AXES = ["X", "Y", "Z"];

/** MIR tells calls and returns from other jumps by their opcodes. */
function withCallOpcode(mir: MirInstruction, { flow }: MachineInstruction): MirInstruction {
  if (flow?.kind === "return") return { ...mir, opcode: "S_SETPC_B64_return" };
  if (flow?.kind !== "call" && flow?.kind !== "tail-call") return mir;
  const callee: MirOperand = flow.callee ? { kind: "symbol", name: flow.callee, offset: 0 } : immediate(0);
  const rest = flow.kind === "call" ? [callee] : [callee, immediate(0)];
  return { ...mir, opcode: flow.kind === "call" ? "SI_CALL" : "SI_TCRETURN", operands: [...mir.operands, ...rest] };
}

function lift(
  instruction: RealInstruction,
  labels: ReadonlyMap<string, string>,
  builder: MirBuilder,
): MachineInstruction {
  const { flow, real, text } = instruction;
  const isBranch = flow?.kind === "branch";
  if (flow && flow.kind !== "end" && real.format !== (isBranch ? "sopp" : "sop1")) {
    throw unsupported(`MIR has no form for the jump "${text}"`);
  }
  const renamed = isBranch ? { ...instruction, flow: { ...flow, target: labels.get(flow.target) ?? "" } } : instruction;
  return builder.fromMir(withCallOpcode(liftToMir(renamed, builder), instruction), instruction);
}

function inputsOf({ descriptor }: Kernel, { target }: MachineModule): Record<string, { reg: string }> {
  const inputs: Record<string, { reg: string }> = {};
  let next = 0;
  const add = (name: string, count = 1): void => {
    inputs[name] = { reg: mirName(sgpr(next, count)) };
    next += count;
  };
  for (const [name, field] of Object.entries(USER_SGPRS)) {
    if (descriptor.userSgprs.includes(field)) add(name, DESCRIPTOR_FIELDS[field].userSgprs);
  }
  next = descriptor.userSgprCount;
  for (const [index, axis] of AXES.entries()) {
    if (descriptor.groupIds[index] && !target.architectedSgprs) add(`workGroupID${axis}`);
    if (index < descriptor.workItemIds)
      inputs[`workItemID${axis}`] = { reg: `$vgpr${target.packedWorkItemIds ? 0 : index}` };
  }
  if (descriptor.groupInfo) add("workGroupInfo");
  if (descriptor.enablesScratch && target.scratch === "buffer") add("privateSegmentWaveByteOffset");
  return inputs;
}

function convert(fn: MachineFunction, module: MachineModule, builder: MirBuilder): MachineFunction {
  const labels = new Map(fn.blocks.map(({ label }, index) => [label, `bb.${index}`]));
  const blocks = fn.blocks.map((block, index) => ({
    ...block,
    label: `bb.${index}`,
    heading: [`bb.${index}:`],
    instructions: block.instructions.flatMap((instruction) =>
      atInstruction(instruction, () => {
        if (isReal(instruction)) return [lift(instruction, labels, builder)];
        if (EMITS_BYTES.test(instruction.text ?? "")) throw unsupported("MIR has no form for data among instructions");
        return [];
      }),
    ),
  }));
  const machineFunctionInfo = {
    isEntryFunction: isEntryPoint(fn),
    ldsSize: fn.ldsBytes,
    argumentInfo: fn.kernel && inputsOf(fn.kernel, module),
  };
  const mir = functionInfoOf(checkHeader({ name: fn.name, machineFunctionInfo }), false);
  return { ...fn, blocks, mir, frame: { ...fn.frame, size: fn.kernel?.descriptor.scratchBytes ?? 0 } };
}

function parameterOf({ kind, size, offset }: KernelArgument): string {
  const alignment = Math.min(offset & -offset || size, 2 ** Math.ceil(Math.log2(size)), 128);
  return POINTER_TYPES[kind] ?? `ptr addrspace(4) byref([${size} x i8]) align ${2 ** Math.floor(Math.log2(alignment))}`;
}

function definitionOf({ name, kind, kernel, isLocal, waveSize }: MachineFunction, { target }: MachineModule): string {
  const convention = { kernel: "amdgpu_kernel ", shader: `amdgpu_${kernel?.shader?.stage} `, chain: "", callable: "" }[
    kind
  ];
  const size = kernel?.descriptor.kernargBytes ?? 0;
  // With no list of arguments, the whole segment is one.
  const args = kernel?.metadata?.args ?? (size > 0 ? [{ kind: "by_value", offset: 0, size }] : []);
  const explicit = args.filter((arg) => !arg.kind.startsWith("hidden_"));
  const attributes = [
    `"target-cpu"="${target.name}" "target-features"="+wavefrontsize${waveSize}"`,
    ...(kind === "kernel" && explicit.length === args.length ? ['"amdgpu-no-implicitarg-ptr"'] : []),
  ];
  const signature = `${convention}void @${quoteName(name)}(${explicit.map(parameterOf).join(", ")})`;
  return `  define ${isLocal && kind === "callable" ? "internal " : ""}${signature} ${attributes.join(" ")} { ret void }`;
}

/** Data is left behind, so the symbols that the code names and does not define become external. */
export function asMir(module: MachineModule, toolkit: Toolkit): MachineModule & { source: MirSource } {
  const functions = module.functions.map((fn) => convert(fn, module, toolkit.builder(fn.waveSize)));
  const external = new Set(functions.flatMap(instructionsOf).flatMap(({ symbol }) => symbol?.name ?? []));
  for (const { name } of functions) external.delete(name);
  const irLines = [
    ...[...external].map((name) => `  @${quoteName(name)} = external addrspace(1) global i8`),
    ...functions.map((fn) => definitionOf(fn, module)),
  ];
  const triple = module.abi === "pal" ? "amdgcn-unknown-amdpal" : "amdgcn-amd-amdhsa";
  return { ...module, functions, source: { kind: "mir", irLines, ir: readIrModule(irLines, 1), triple } };
}
