import { loadInstructionSet } from "#isa/encoding/index.js";
import { TARGETS } from "#isa/targets.js";

const FAMILY_TARGETS = TARGETS.filter(({ name, family }) => name === family);
const isVectorAlu = ({ mnemonic }) => mnemonic.startsWith("v_") && !/mfma|wmma/.test(mnemonic);

const SETS = await Promise.all(FAMILY_TARGETS.map(loadInstructionSet));

/** The vector ALU opcodes of one target of each family, each with that target's instruction set. */
export const VECTOR_OPCODES = SETS.flatMap((set) =>
  set
    .opcodes()
    .filter(isVectorAlu)
    .map((opcode) => ({ ...opcode, set })),
);
