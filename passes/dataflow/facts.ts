import { type CounterEvent, eventsOf, releasesVgprs, type Wait, waitOf } from "../../isa/counters/index.js";
import type { Instruction } from "../../isa/instruction.js";
import { registerUse, type UsedRange, type WaveMode } from "../../isa/register-use.js";
import type { RegisterFile, RegisterRange } from "../../isa/registers.js";
import { countsOf, type RegisterCounts } from "../../isa/rules/register-budget.js";
import { type Traits, traitsOf } from "../../isa/semantics/traits/index.js";
import { Prepared } from "../../isa/wait-states/index.js";

/** What the analyses need to know of an instruction, wherever it stands. */
export interface Facts {
  readonly instruction: Instruction;
  readonly mode: WaveMode;
  readonly traits: Traits;
  readonly reads: readonly UsedRange[];
  readonly writes: readonly UsedRange[];
  /** The `signatureOf` all that it reads and writes. */
  readonly vectorSignature: number;
  readonly scalarSignature: number;
  readonly counts: RegisterCounts;
  readonly events: readonly CounterEvent[];
  readonly wait: Wait | undefined;
  readonly hazards: Prepared;
  readonly releasesVgprs: boolean;
}

const SIGNATURE_BITS = 32;

/** Registers folded into one word. Ranges whose signatures share no bit share no register. */
export function signatureOf(ranges: readonly RegisterRange[], file: RegisterFile): number {
  let signature = 0;
  for (const range of ranges) {
    if (range.file !== file) continue;
    if (range.count >= SIGNATURE_BITS) return -1;
    const bits = (1 << range.count) - 1;
    signature |= (bits << range.register) | (bits >>> -range.register);
  }
  return signature;
}

interface Mode extends WaveMode {
  readonly isTgSplit: boolean;
}

function factsOf(instruction: Instruction, mode: Mode): Facts {
  const use = registerUse(instruction, mode);
  const { reads, writes } = use;
  const used = reads.concat(writes);
  const traits = traitsOf(instruction);
  return {
    instruction,
    mode,
    traits,
    reads,
    writes,
    vectorSignature: signatureOf(used, "vector"),
    scalarSignature: signatureOf(used, "scalar"),
    counts: countsOf(used),
    events: eventsOf(instruction, mode.target, mode.isTgSplit),
    wait: waitOf(instruction, mode.target),
    hazards: new Prepared(instruction, mode, use),
    releasesVgprs: releasesVgprs(instruction, mode.target),
  };
}

/** Works facts out once for each instruction object; equal encodings in a module share one object. */
export class FactTable {
  readonly #byMode = {
    32: new Map<Instruction, Facts>(),
    64: new Map<Instruction, Facts>(),
    tgSplit: new Map<Instruction, Facts>(),
  };

  of(instruction: Instruction, mode: Mode): Facts {
    const known = this.#byMode[mode.isTgSplit ? "tgSplit" : mode.waveSize];
    let facts = known.get(instruction);
    if (!facts) {
      facts = factsOf(instruction, mode);
      known.set(instruction, facts);
    }
    return facts;
  }
}

/** Whether an instruction does nothing but wait on counters. */
export const isPlainWait = ({ wait, traits }: Facts): boolean => wait !== undefined && traits.waits;

export const isBarrier = ({ traits }: Facts): boolean => traits.signalsBarrier;

/** Whether it reads or writes LDS itself, which the instructions that only move data between lanes do not. */
export const accessesLds = ({ instruction, traits }: Facts): boolean =>
  instruction.format === "ds" && !traits.bypassesLds;

const CLAUSE_LENGTH_FIELD = 0x3f;

/** How many instructions follow an `s_clause` in its clause. */
export const clauseLengthOf = ({ modifiers }: Instruction): number =>
  ((modifiers.simm16 ?? 0) & CLAUSE_LENGTH_FIELD) + 1;
