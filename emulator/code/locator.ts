import type { CodeObject, CodeSymbol } from "../../isa/code-object/types.js";
import { undefinedSymbolAt } from "../../isa/code-object/unresolved.js";
import { endOfProgram } from "../../isa/code-object/untyped-functions.js";
import type { InstructionSet } from "../../isa/encoding/instruction-set.js";
import { badInput, WavesanError } from "../../isa/errors.js";
import { type Location, UNKNOWN_FUNCTION } from "../../isa/finding.js";
import type { Instruction } from "../../isa/instruction.js";
import type { WaveSize } from "../../isa/targets.js";
import { hasMsbs } from "../../isa/vgpr-msbs.js";
import { withMsbsInCode } from "../../isa/vgpr-msbs-in-code.js";
import { joinWords } from "../memory/address-space.js";
import { JUMP_TARGET } from "../state/layout.js";
import type { Wave } from "../state/wave.js";
import { isEndMark } from "./function-ends.js";

/** What running needs of a code object once it is in the heap. */
export type RunnableCode = Pick<
  CodeObject,
  | "name"
  | "target"
  | "targetId"
  | "abi"
  | "isCompiled"
  | "segments"
  | "functions"
  | "undefinedSymbols"
  | "functionAt"
  | "sourceAt"
>;

/** Says what is at an address of a loaded code object. */
export class Locator {
  /** By the address of their function. */
  private readonly withRealVgprs = new Map<number, ReadonlyMap<number, Instruction>>();

  constructor(
    private readonly code: RunnableCode,
    readonly instructionSet: InstructionSet,
    /** The image in the heap, where relocations have been applied. */
    private readonly image: Uint8Array,
    /** The guest address of the image. */
    readonly loadAddress: number,
    private readonly waveSize: WaveSize,
  ) {}

  isCode(address: number): boolean {
    for (const segment of this.code.segments)
      if (segment.executable && address >= segment.address && address < segment.address + segment.bytes.length)
        return true;
    return false;
  }

  /** The address in the code object that a call or a jump has staged. */
  jumpTargetOf(wave: Wave): number {
    const target = joinWords(wave.scalar(JUMP_TARGET), wave.scalar(JUMP_TARGET + 1)) - this.loadAddress;
    // V8 would keep the difference of two doubles as a double, and allocate it wherever it is stored.
    return (target | 0) === target ? target | 0 : target;
  }

  /** Ends the run if the instruction at `address` has reached for a `target` that stands in for an undefined symbol. */
  refuseUndefined(address: number, target: number): void {
    const symbol = undefinedSymbolAt(this.code.undefinedSymbols, target);
    if (symbol === undefined) return;
    throw badInput(`${this.describe(address)}: it reaches ${symbol}, which is not defined; link with a definition`);
  }

  /** The same error, with the place and the text of the instruction that caused it. */
  errorAt(address: number, { kind, message }: WavesanError): WavesanError {
    return new WavesanError(kind, `${this.describe(address)}: ${this.textAt(address)}: ${message}`);
  }

  instructionAt(address: number): Instruction | undefined {
    if (isEndMark(address)) return this.instructionSet.decodeToRun(endOfProgram(this.code.target), 0, this.waveSize);
    return this.instructionSet.decodeToRun(this.image, address, this.waveSize);
  }

  opcodeAt(address: number): string | undefined {
    return this.instructionSet.opcodeAt(this.image, address);
  }

  private withRealVgprsAt(address: number): Instruction | undefined {
    const symbol = hasMsbs(this.code.target) ? this.code.functionAt(address) : undefined;
    if (!symbol) return undefined;
    const known =
      this.withRealVgprs.get(symbol.address) ?? withMsbsInCode(this.instructionsOf(symbol), this.code.target);
    this.withRealVgprs.set(symbol.address, known);
    return known.get(address);
  }

  /** Those of a function, by address. */
  instructionsOf({ address: start, size }: Pick<CodeSymbol, "address" | "size">): Map<number, Instruction> {
    const instructions = new Map<number, Instruction>();
    for (let address = start; address < start + size; ) {
      const instruction = this.instructionAt(address);
      if (instruction) instructions.set(address, instruction);
      address += instruction?.size ?? 4;
    }
    return instructions;
  }

  textAt(address: number): string {
    const instruction = this.withRealVgprsAt(address) ?? this.instructionAt(address);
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
