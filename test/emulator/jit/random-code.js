// Random instructions with random modifiers, on a few registers so that they depend on each other.
import { loadInstructionSet } from "#isa/encoding/index.js";
import { SGPR_COUNT } from "#isa/registers.js";
import { lower } from "#isa/semantics/lower.js";
import { targetNamed } from "#isa/targets.js";
import { DEFAULT_MODE } from "../../support/execute.js";

export const FIRST_SGPR = 16;
export const FIRST_VGPR = 4;
export const POOL = 12;

/** Zeros, ones, infinities, NaNs, denormals and the limits of each type. */
export const EDGE_VALUES = [
  0, 1, 2, 31, 32, 33, 63, 0xff, 0x7fff, 0x8000, 0xffff, 0x7fffffff, 0x80000000, 0xffffffff, 0x007fffff, 0x00800000,
  0x3f000000, 0x3f800000, 0xbfc00000, 0x4b000001, 0x4f000000, 0x7f7fffff, 0x7f800000, 0xff800000, 0x7fc00001,
  0xffa00000, 0x3c003c00, 0x7c00fc00, 0x7e010001, 0x3ff00000, 0x7ff00000, 0xfff80001, 0x00100000,
];

const ALU_FORMATS = new Set(["sop1", "sop2", "sopc", "sopk", "vop1", "vop2", "vopc", "vop3", "vop3p", "vopd"]);
/** These index registers or change modes, which would take later instructions out of the pool. */
const LEAVES_POOL = /movrel|gpr_idx|setreg|setvskip/;

/** Moves registers into the pool. Multiples of four keep tuples aligned, and the banks of a dual instruction apart. */
function inPool(instruction, pick) {
  const moved = (operand) => {
    const isPlain =
      operand.kind === "vector" ? operand.register < 256 : operand.kind === "scalar" && operand.register < SGPR_COUNT;
    if (!isPlain) return operand;
    return {
      ...operand,
      register: (operand.kind === "vector" ? FIRST_VGPR : FIRST_SGPR) + 4 * pick(2) + (operand.register % 4),
    };
  };
  const operands = Object.fromEntries(
    Object.entries(instruction.operands).map(([role, operand]) => [role, moved(operand)]),
  );
  return { ...instruction, operands, second: instruction.second && inPool(instruction.second, pick) };
}

/** Gives a function that makes an instruction's bytes, from a function that picks a number below its argument. */
export async function instructionMaker(targetName, waveSize) {
  const target = targetNamed(targetName);
  const set = await loadInstructionSet(target);
  const samples = set
    .opcodes(waveSize)
    .flatMap((opcode) => opcode.samples)
    .filter(({ format }) => ALU_FORMATS.has(format));
  const context = { target, waveSize, address: 0, loadAddress: 0, assume: (_, mask) => DEFAULT_MODE & mask };

  function attempt(pick) {
    const bytes = new Uint8Array(16);
    const sample = samples[pick(samples.length)];
    bytes.set(set.encode(sample));
    for (let flips = pick(8); flips > 0; flips--) bytes[pick(sample.size)] ^= 1 << pick(8);
    const decoded = set.decode(bytes, 0, waveSize);
    if (!decoded || !ALU_FORMATS.has(decoded.format) || LEAVES_POOL.test(decoded.mnemonic)) return undefined;
    try {
      const encoded = set.encode(inPool(decoded, pick));
      const instruction = set.decode(encoded, 0, waveSize);
      const { control, matrix, accesses } = lower(instruction, context);
      return control || matrix || accesses ? undefined : { bytes: encoded, text: set.print(instruction) };
    } catch {
      // Flipped bits often give something that has no meaning.
      return undefined;
    }
  }

  return (pick) => {
    for (;;) {
      const made = attempt(pick);
      if (made) return made;
    }
  };
}
