import { EXEC } from "../../isa/registers.js";
import type { Write } from "../../isa/semantics/operation.js";
import type { WaveSize } from "../../isa/targets.js";
import type { LaneLoop } from "../interpreter/lane-loop.js";
import { readsOf, type Use, useOfWrite } from "./footprint.js";

/** Writes that take effect together, with what engines need to know about them. */
export class Computation {
  readonly reads: readonly Use[];
  readonly written: readonly Use[];
  /**
   * The registers whose unset bits can reach a result: the reads, EXEC, and any destination that may keep a part of its
   * old value. While none of them has an unset bit, the results are simply defined.
   */
  readonly unsetSources: readonly Use[];
  /** The sources that the interpreter has found unset. Translated code follows their bits, and guards the others. */
  readonly seenUnset: Use[] = [];
  /** The interpreter's code for it, without and with shadows. */
  plainLoop: LaneLoop | undefined;
  shadowedLoop: LaneLoop | undefined;

  constructor(
    readonly writes: readonly Write[],
    waveSize: WaveSize,
  ) {
    this.reads = readsOf(writes, waveSize);
    this.written = writes.map(useOfWrite);
    const sources = this.reads.slice();
    let obeysExec = false;
    for (let index = 0; index < writes.length; index++) {
      const write = writes[index];
      if (mayKeepOldBits(write, this.written[index])) sources.push(this.written[index]);
      obeysExec ||= write.kind !== "scalar" && !write.ignoresExec;
    }
    if (obeysExec) sources.push(EXEC_USE);
    this.unsetSources = sources;
  }
}

const EXEC_USE: Use = { file: "scalar", register: EXEC, bits: -1, lanes: "any", isLaneMask: true };

function mayKeepOldBits(write: Write, use: Use): boolean {
  if (write.kind === "mask") return false;
  return use.bits !== -1 || (write.when !== undefined && typeof use.lanes !== "number");
}
