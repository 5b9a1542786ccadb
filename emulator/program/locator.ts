import type { InstructionSet } from "../../isa/encoding/instruction-set.js";
import { type Location, UNKNOWN_FUNCTION } from "../../isa/finding.js";
import type { Instruction } from "../../isa/instruction.js";
import type { WaveSize } from "../../isa/targets.js";
import type { RunnableCode } from "../machine.js";

/** Says what is at an address of the loaded code object. */
export class Locator {
  constructor(
    private readonly code: RunnableCode,
    private readonly instructionSet: InstructionSet,
    /** The image in the heap, where relocations have been applied. */
    private readonly image: Uint8Array,
    private readonly waveSize: WaveSize,
  ) {}

  instructionAt(address: number): Instruction | undefined {
    return this.instructionSet.decodeToRun(this.image, address, this.waveSize);
  }

  opcodeAt(address: number): string | undefined {
    return this.instructionSet.opcodeAt(this.image, address);
  }

  textAt(address: number): string {
    const instruction = this.instructionAt(address);
    if (instruction) return this.instructionSet.print(instruction);
    const digits = [...this.image.subarray(address, address + 4)].map((byte) => byte.toString(16).padStart(2, "0"));
    return `.long 0x${digits.reverse().join("")}`;
  }

  functionAt(address: number): string {
    return this.code.functionAt(address)?.name ?? UNKNOWN_FUNCTION;
  }

  locate(address: number): Location {
    const [{ file, line, column } = {}, ...inlinedAt] = this.code.sourceAt(address);
    const place = {
      function: this.functionAt(address),
      address,
      instruction: this.textAt(address),
      file,
      line,
      column,
    };
    return inlinedAt.length > 0 ? { ...place, inlinedAt } : place;
  }

  /** The start of an error message. */
  describe(address: number): string {
    const [source] = this.code.sourceAt(address);
    const file = source?.file && source.line ? `${source.file}:${source.line}` : this.code.name;
    return `${file}: in ${this.functionAt(address)} at 0x${address.toString(16)}`;
  }
}
