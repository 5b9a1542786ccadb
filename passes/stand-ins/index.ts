// MIR that is written back keeps its pseudos, and may hold instructions that the target cannot encode. While a pass
// runs, each of them has a stand-in as its `real`: one instruction that reads, writes and counts as it does.

import type { Instruction } from "../../isa/instruction.js";
import { takesNoRoom } from "../expand/index.js";
import { expansionOf } from "../expand/pseudos.js";
import { mapFunctions, rewriteInstructions } from "../ir/edit.js";
import { isReal, type MachineInstruction } from "../ir/instruction.js";
import type { MirInstruction } from "../ir/mir.js";
import { instructionsOf, type MachineFunction, type MachineModule } from "../ir/module.js";
import { atInstruction, orFailure } from "../located.js";
import type { MirBuilder } from "../mir/builder.js";
import { withWholeTuples } from "../mir/decoded-registers.js";
import { implicitRegistersOf } from "../mir/implicit.js";
import type { Toolkit } from "../toolkit.js";
import { borrowedFor, toolkitsFor } from "./borrowed.js";
import { sketchOf } from "./sketch.js";
import { VirtualRegisters } from "./virtual.js";

type Unencoded = MachineInstruction & { readonly mir: MirInstruction };

const needsStandIn = (instruction: MachineInstruction): instruction is Unencoded =>
  !instruction.real && instruction.mir !== undefined && !takesNoRoom(instruction.mir);

/** Of the instructions that a pseudo stands for, the one that does its work. */
function coreOfExpansion(mir: MirInstruction, fn: MachineFunction, builder: MirBuilder): Instruction | undefined {
  const expansion = orFailure(() => expansionOf(mir.opcode)?.(mir, builder, fn));
  if (!Array.isArray(expansion)) return undefined;
  const members = expansion.filter(isReal).map(({ real }) => real);
  const core = members.findLast(({ format }) => format.startsWith("vop")) ?? members.at(-1);
  return core && members.length > 1 ? withWholeTuples(core, mir) : core;
}

function standInFor(
  mir: MirInstruction,
  fn: MachineFunction,
  builders: readonly MirBuilder[],
): Partial<MachineInstruction> {
  const [builder] = builders;
  const borrowed = borrowedFor(mir, builders);
  const real = borrowed ?? coreOfExpansion(mir, fn, builder) ?? sketchOf(mir, builders);
  return { real, implicit: implicitRegistersOf(mir, real, builder) };
}

function functionWithStandIns(fn: MachineFunction, toolkits: readonly Toolkit[]): MachineFunction {
  if (!instructionsOf(fn).some(needsStandIn)) return fn;
  const builders = toolkits.map((toolkit) => toolkit.builder(fn.waveSize));
  const virtuals = new VirtualRegisters(fn);
  return rewriteInstructions(fn, (instruction) => {
    if (!needsStandIn(instruction)) return undefined;
    const standIn = atInstruction(instruction, () => standInFor(virtuals.replacedIn(instruction.mir), fn, builders));
    return [{ ...instruction, ...standIn, isStandIn: true }];
  });
}

export async function withStandIns(module: MachineModule, toolkit: Toolkit): Promise<MachineModule> {
  const unencoded = module.functions.flatMap(instructionsOf).filter(needsStandIn);
  const toolkits = await toolkitsFor(
    unencoded.map(({ mir }) => mir),
    toolkit,
  );
  return mapFunctions(module, (fn) => functionWithStandIns(fn, toolkits));
}

export function withoutStandIns(module: MachineModule, toolkit: Toolkit): MachineModule {
  return mapFunctions(module, (fn) => {
    const builder = toolkit.builder(fn.waveSize);
    return rewriteInstructions(fn, (each) =>
      each.isStandIn && each.mir ? [builder.fromMir(each.mir, each)] : undefined,
    );
  });
}
