import { EXEC } from "../../isa/registers.js";
import { readsOf, type Use, useOfWrite } from "../../isa/semantics/footprint.js";
import type { Write } from "../../isa/semantics/operation.js";
import type { WaveSize } from "../../isa/targets.js";
import type { MarkList } from "../state/mark-list.js";
import type { LaneLoop } from "./lane-loop.js";

export interface Footprint {
  readonly reads: readonly Use[];
  readonly written: readonly Use[];
  /**
   * The registers whose unset bits can reach a result: the reads, EXEC, and any destination that may keep a part of its
   * old value. While none of them has an unset bit, the results are simply defined.
   */
  readonly unsetSources: readonly Use[];
}

/** The interpreter's quick test of the sources, and the marks that it clears if they are all defined. */
export interface Marks {
  readonly sources: MarkList;
  readonly results: MarkList;
}

/** Writes that take effect together, with what engines need to know about them. */
export class Computation {
  /** The sources that the interpreter has found unset. Translated code follows their bits, and guards the others. */
  readonly seenUnset: Use[] = [];
  /** The interpreter's code for it, without and with shadows. */
  plainLoop: LaneLoop | undefined;
  shadowedLoop: LaneLoop | undefined;
  marks: Marks | undefined;
  /** A run with no checks seldom needs it. */
  private known: Footprint | undefined;

  constructor(
    readonly writes: readonly Write[],
    private readonly waveSize: WaveSize,
  ) {}

  get footprint(): Footprint {
    this.known ??= footprintOf(this.writes, this.waveSize);
    return this.known;
  }
}

function footprintOf(writes: readonly Write[], waveSize: WaveSize): Footprint {
  const reads = readsOf(writes, waveSize);
  const written = writes.map(useOfWrite);
  const unsetSources = reads.slice();
  let obeysExec = false;
  for (let index = 0; index < writes.length; index++) {
    const write = writes[index];
    if (mayKeepOldBits(write, written[index])) unsetSources.push(written[index]);
    obeysExec ||= write.kind !== "scalar" && !write.ignoresExec;
  }
  if (obeysExec) unsetSources.push(EXEC_USE);
  return { reads, written, unsetSources };
}

const EXEC_USE: Use = { file: "scalar", register: EXEC, bits: -1, lanes: "any", isLaneMask: true };

function mayKeepOldBits(write: Write, use: Use): boolean {
  if (write.kind === "mask") return false;
  return use.bits !== -1 || (write.when !== undefined && typeof use.lanes !== "number");
}
