// A stand-in from the encoding of a sibling opcode, or from that of another family.

import { WavesanError } from "../../isa/errors.js";
import type { Instruction } from "../../isa/instruction.js";
import { FAMILIES } from "../../isa/targets/table.js";
import { targetNamed } from "../../isa/targets.js";
import type { MirInstruction, MirOperand } from "../ir/mir.js";
import { orFailure } from "../located.js";
import type { MirBuilder } from "../mir/builder.js";
import { withWholeTuples } from "../mir/decoded-registers.js";
import type { MirOpcode } from "../mir/opcode-table.js";
import { explicitOperands, immediate } from "../mir/operands.js";
import { Toolkit } from "../toolkit.js";
import { withSecondResult, withSubstitutes } from "./registers.js";

/** Opcodes that differ in nothing that a pass asks about, and take the same operands. */
const SIBLINGS: readonly (readonly [RegExp, string])[] = [
  [/^DS_\w+$/, "$&_gfx9"],
  [/^(DS_\w+)_gfx9$/, "$1"],
  [/_ADDR64/, "_BOTHEN"],
  [/_(VBUFFER|agpr|gfx80|pad_s_nop)(?=_|$)/, ""],
  [/^(T?BUFFER_\w+)_(OFFSET|OFFEN|IDXEN|BOTHEN)/, "$1_VBUFFER_$2"],
  [/^(V_\w+)_(e32|dpp)$/, "$1_fake16_$2"],
];

/** No family encodes these, so there is no need to ask them. */
const NEVER_ENCODED = /^(SI_|ADJCALLSTACK|(WWM_)?COPY$|ATOMIC_FENCE|ENTER_|EXIT_)|_PSEUDO$|_term$|_INDIRECT_REG_/;

function rowOf(mir: MirInstruction, builder: MirBuilder): MirOpcode | undefined {
  const names = [mir.opcode, ...SIBLINGS.map(([pattern, sibling]) => mir.opcode.replace(pattern, sibling))];
  return names.map((opcode) => builder.opcodeOf({ ...mir, opcode })).find(Boolean);
}

/** The target's own toolkit, then those of the nearest families, until every opcode has a row. */
export async function toolkitsFor(instructions: readonly MirInstruction[], own: Toolkit): Promise<Toolkit[]> {
  const place = FAMILIES.indexOf(own.target.family);
  const distance = (family: (typeof FAMILIES)[number]): number => Math.abs(FAMILIES.indexOf(family) - place);
  const toolkits = [own];
  let missing = instructions.filter(({ opcode }) => !NEVER_ENCODED.test(opcode));
  for (const family of FAMILIES.toSorted((a, b) => distance(a) - distance(b))) {
    const builder = toolkits[toolkits.length - 1].builder(64);
    missing = missing.filter((mir) => !rowOf(mir, builder));
    if (missing.length === 0) break;
    toolkits.push(await Toolkit.load(targetNamed(family)));
  }
  return toolkits;
}

const cleared = (operand: MirOperand): MirOperand => (operand.kind === "immediate" ? immediate(0) : operand);

/** The operands as they are, then with each number cleared in turn, since a mode may have a value that no encoding has. */
function attemptsWith(operands: readonly MirOperand[]): (readonly MirOperand[])[] {
  return [operands, ...operands.map((operand, index) => operands.with(index, cleared(operand))), operands.map(cleared)];
}

export function borrowedFor(mir: MirInstruction, builders: readonly MirBuilder[]): Instruction | undefined {
  for (const builder of builders) {
    const row = rowOf(mir, builder);
    if (!row) continue;
    const { operands, restore } = withSubstitutes(explicitOperands(mir), row, builder.target);
    for (const attempt of attemptsWith(operands)) {
      const real = orFailure(() => builder.decode(row, attempt));
      if (!(real instanceof WavesanError)) return withSecondResult(withWholeTuples(restore(real), mir), mir);
    }
  }
  return undefined;
}
