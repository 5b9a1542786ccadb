import { loadInstructionSet } from "../isa/encoding/index.js";
import type { InstructionSet } from "../isa/encoding/instruction-set.js";
import type { Target, WaveSize } from "../isa/targets.js";
import { MirBuilder } from "./mir/builder.js";
import { OpcodeTable } from "./mir/opcode-table.js";

/** A target's tables. They stay outside the IR, which is frozen. */
export class Toolkit {
  private static readonly loaded = new Map<Target, Promise<Toolkit>>();
  readonly target: Target;

  private constructor(
    readonly isa: InstructionSet,
    private readonly opcodes: OpcodeTable,
  ) {
    this.target = isa.target;
  }

  static load(target: Target): Promise<Toolkit> {
    const toolkit =
      Toolkit.loaded.get(target) ??
      Promise.all([loadInstructionSet(target), OpcodeTable.load(target)]).then((tables) => new Toolkit(...tables));
    Toolkit.loaded.set(target, toolkit);
    return toolkit;
  }

  builder(waveSize: WaveSize): MirBuilder {
    return new MirBuilder(this.isa, this.opcodes, waveSize);
  }
}
