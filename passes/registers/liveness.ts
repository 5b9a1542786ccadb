import { castDraft, produce } from "immer";
import { registerUse, type WaveMode } from "../../isa/register-use.js";
import { SCC, VCC } from "../../isa/registers.js";
import { predecessorsOf } from "../ir/cfg.js";
import type { MachineInstruction } from "../ir/instruction.js";
import type { MachineFunction } from "../ir/module.js";
import { registerOperands } from "../mir/operands.js";
import { sgpr } from "../mir/registers.js";
import { ALLOCATABLE } from "./conventions.js";
import { membersOf, type RegisterSet, setOf } from "./set.js";

export interface Effects {
  readonly reads: RegisterSet;
  readonly writes: RegisterSet;
  /** The writes that leave nothing of the old value. */
  readonly replaces: RegisterSet;
  /** Also those that it only names, as undefined inputs. */
  readonly names: RegisterSet;
}

const NO_EFFECTS: Effects = { reads: 0n, writes: 0n, replaces: 0n, names: 0n };
const known = new WeakMap<MachineInstruction, Effects>();

function findEffects({ mir, real }: MachineInstruction, mode: WaveMode): Effects {
  if (mir?.opcode.startsWith("DBG_")) return NO_EFFECTS;
  const operands = mir && registerOperands(mir);
  const use = operands
    ? {
        reads: operands.filter(({ isDefinition, flags }) => !isDefinition && !flags.includes("undef")),
        writes: operands.filter(({ isDefinition }) => isDefinition),
      }
    : real && registerUse(real, mode);
  if (!use) return NO_EFFECTS;
  const reads = setOf(...use.reads);
  const writes = setOf(...use.writes);
  const replaces = setOf(...use.writes.filter(({ half }) => !half));
  return { reads, writes, replaces, names: reads | writes | setOf(...(operands ?? [])) };
}

export function effectsOf(instruction: MachineInstruction, mode: WaveMode): Effects {
  const effects = known.get(instruction) ?? findEffects(instruction, mode);
  known.set(instruction, effects);
  return effects;
}

export function unionOver(
  instructions: readonly MachineInstruction[],
  registersOf: (instruction: MachineInstruction) => RegisterSet,
): RegisterSet {
  return instructions.reduce((set, instruction) => set | registersOf(instruction), 0n);
}

function liveBefore(instruction: MachineInstruction, after: RegisterSet, mode: WaveMode): RegisterSet {
  const { reads, replaces } = effectsOf(instruction, mode);
  return (after & ~replaces) | reads;
}

/** For each block, what is live before each of its instructions, and last what is live at its end. */
export function livenessOf({ blocks }: MachineFunction, mode: WaveMode): RegisterSet[][] {
  const live = blocks.map(({ instructions }) => new Array<RegisterSet>(instructions.length + 1).fill(0n));
  const predecessors = predecessorsOf(blocks);
  const pending = new Set([...blocks.keys()].reverse());
  for (const index of pending) {
    pending.delete(index);
    const { instructions, successors } = blocks[index];
    const sets = live[index];
    const [before] = sets;
    sets[instructions.length] = successors.reduce((set, successor) => set | live[successor][0], 0n);
    for (let at = instructions.length - 1; at >= 0; at--) sets[at] = liveBefore(instructions[at], sets[at + 1], mode);
    if (sets[0] !== before) for (const predecessor of predecessors[index]) pending.add(predecessor);
  }
  return live;
}

const TRACKED = ALLOCATABLE | setOf(sgpr(VCC, 2), sgpr(SCC));

/** Adds what has become live to each block's `liveins`, which LLVM checks as it reads MIR. */
export function withLiveIns(fn: MachineFunction, mode: WaveMode): MachineFunction {
  const live = livenessOf(fn, mode);
  return produce(fn, (draft) => {
    for (const [index, { liveIns }] of fn.blocks.entries()) {
      const missing = membersOf(live[index][0] & TRACKED & ~setOf(...liveIns));
      if (missing.length > 0) draft.blocks[index].liveIns = castDraft([...liveIns, ...missing]);
    }
  });
}
