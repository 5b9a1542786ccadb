import { type Expr, OPS } from "../../isa/semantics/expr.js";
import type { MaskWrite } from "../../isa/semantics/operation.js";
import type { Lanes } from "../state/lanes.js";
import { SUSPECT_LANES } from "../state/layout.js";
import type { Wave } from "../state/wave.js";
import { LaneLoop } from "./lane-loop.js";

/**
 * A check's test of the registers before an instruction. Translated code has it inline, and leaves the instruction to
 * the interpreter where it holds.
 */
export class QuickTest {
  private loop: LaneLoop | undefined;

  constructor(
    /** Not zero where something may be wrong. If it differs between lanes, only the active ones count. */
    readonly when: Expr,
    /** Hears where it holds. A test that only makes sure that another event of its check arrives needs none. */
    readonly onSuspect?: (wave: Wave, lanes: Lanes) => void,
  ) {}

  /** Stages the lanes in which it holds. A uniform test holds whatever EXEC is. */
  get write(): MaskWrite {
    const value = OPS.xor(OPS.eq(this.when, 0), -1);
    return { kind: "mask", register: SUSPECT_LANES, value, ignoresExec: this.when.uniform };
  }

  lanesIn(wave: Wave): Lanes {
    this.loop ??= new LaneLoop([this.write], wave.size);
    this.loop.run(wave);
    return wave.mask(SUSPECT_LANES);
  }
}
