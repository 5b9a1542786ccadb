// What instructions ask of the pipes, and the most that the pipes can give.

import type { Instruction } from "../../../isa/instruction.js";
import { type Arithmetic, arithmeticOf } from "../../../isa/semantics/traits/arithmetic.js";
import { ARITHMETIC_AT_PEAK } from "../../../isa/semantics/traits/peaks.js";
import type { Site } from "../../code/site.js";
import type { Demand } from "../../profile/ledger.js";
import type { PipeName } from "../../profile/profile.js";
import type { Machine } from "../machine.js";
import { type InstructionTiming, timingOf } from "./instruction-timing.js";
import type { Parameters } from "./parameters.js";
import { Pipe } from "./pipes.js";

const PIPE_NAMES: Readonly<Partial<Record<Pipe, PipeName>>> = {
  [Pipe.matrix]: "matrix",
  [Pipe.vector]: "vector",
  [Pipe.transcendental]: "transcendental",
  [Pipe.lds]: "lds",
  [Pipe.vectorMemory]: "memory",
};

const ownCyclesOf = ({ sideCycles, aluCycles }: InstructionTiming): number => sideCycles || aluCycles;

export function demandOf({ events }: Site, timing: InstructionTiming): Demand {
  // Exports and parameter loads issue through the port of LDS.
  const isExport = timing.pipe === Pipe.lds && events.every(({ memory }) => memory === "none");
  const pipe = isExport ? undefined : PIPE_NAMES[timing.pipe];
  return { pipe, aluCycles: timing.aluCycles, ownCycles: ownCyclesOf(timing) };
}

/** The most operations of a kind in a cycle of one SIMD, by the fastest instruction of the target or of those that ran. */
export function peakOf(
  kind: Arithmetic["kind"],
  ran: readonly Instruction[],
  machine: Machine,
  parameters: Parameters,
): number {
  const { instructionSet } = machine.locator;
  const native = { target: machine.target, waveSize: machine.target.defaultWaveSize };
  const rateOf = (instruction: Instruction, mode: typeof native): number => {
    const parts = arithmeticOf(instruction, mode.waveSize).filter((part) => part.kind === kind);
    const operations = parts.reduce((total, { ofWave, ofLane }) => total + ofWave + ofLane * mode.waveSize, 0);
    return operations && operations / ownCyclesOf(timingOf(instruction, mode, parameters));
  };
  const offered = (ARITHMETIC_AT_PEAK[kind] ?? []).filter((text) => instructionSet.hasMnemonic(text.split(" ")[0]));
  const rates = [
    ...offered.map((text) => rateOf(instructionSet.parseText(text, native.waveSize), native)),
    ...ran.map((instruction) => rateOf(instruction, machine)),
  ];
  return rates.reduce((most, rate) => Math.max(most, rate), 0);
}
