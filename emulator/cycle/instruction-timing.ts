import type { Instruction } from "../../isa/instruction.js";
import { registerUse, type UsedRange, type WaveMode } from "../../isa/register-use.js";
import { type Traits, traitsOf } from "../../isa/wait-states/traits.js";
import {
  type Closure,
  closuresOf,
  type DelayHint,
  delayHintOf,
  gatesOfAluWait,
  historyOf,
  issueGates,
  type Operands,
  sourceGates,
} from "./gates.js";
import type { Parameters } from "./parameters.js";
import { Pipe } from "./pipes.js";

/** What the clock needs to know of an instruction. It depends on no value, so traces can be replayed without running. */
export interface InstructionTiming {
  readonly pipe: Pipe;
  /** How long it holds its wave. */
  readonly issueCycles: number;
  /** How long it holds the SIMD's port. */
  readonly portCycles: number;
  /** How long it holds the vector ALU, and how long the transcendental pipe or matrix core beside it. */
  readonly aluCycles: number;
  readonly sideCycles: number;
  /** What `s_nop` and `s_sleep` add. */
  readonly pause: number;
  /** These are explained in `gates.ts`. */
  readonly gates: Uint16Array;
  readonly sourceGates: Uint16Array;
  readonly closures: readonly Closure[];
  readonly history: number;
  readonly hint: DelayHint | undefined;
}

type Execution = Pick<InstructionTiming & Operands, "pipe" | "portCycles" | "aluCycles" | "sideCycles" | "latency">;

const BRANCH = /^s_(c?branch|setpc|swappc|call)/;
/** The sequencer consumes these without an issue slot. */
const FREE = /^s_(delay_alu|wait_alu|waitcnt_depctr|barrier_wait)$/;
const WIDE_SHIFT = /^v_(lshl|lshr|ashr)(rev)?_[bi]64/;
const MULTIPLICATION = /^v_(mul_(lo|hi)_[iu]32$|mad_(co_)?[iu]64_)/;
const WMMA_SHAPE = /_16x16x(\d+)_(iu4|iu8|fp8|bf8)?/;
const WMMA_DEPTH = 16;
const MFMA_PASS_CYCLES = 4;
const SLEEP_MASK = 0x7f;

const PIPE_OF_UNIT = { smem: Pipe.scalarMemory, vmem: Pipe.vectorMemory, lds: Pipe.lds, other: Pipe.lds } as const;

function slotsOf({ instruction: { mnemonic } }: Traits, parameters: Parameters): number {
  if (mnemonic.includes("_f64")) return parameters.doubleRate;
  if (MULTIPLICATION.test(mnemonic)) return parameters.multiplyRate;
  return WIDE_SHIFT.test(mnemonic) ? parameters.wideRate : 1;
}

function wmmaCycles({ mnemonic }: Instruction, parameters: Parameters): number {
  const [, depth = WMMA_DEPTH, narrow] = WMMA_SHAPE.exec(mnemonic) ?? [];
  const dense = narrow ? parameters.wmmaByteCycles / (narrow === "iu4" ? 2 : 1) : parameters.wmmaCycles;
  const sparsity = mnemonic.startsWith("v_swmma") ? 2 : 1;
  return Math.ceil((dense * Number(depth)) / WMMA_DEPTH / sparsity);
}

function vectorExecution(traits: Traits, { target, waveSize }: WaveMode, parameters: Parameters): Execution {
  const slot = parameters.issueCycles * (waveSize > target.defaultWaveSize ? 2 : 1);
  const latencyAfter = (cycles: number): number => Math.max(parameters.aluLatency + cycles - slot, cycles);
  if (traits.matrix) {
    const sideCycles = traits.matrix.passes * MFMA_PASS_CYCLES;
    return { pipe: Pipe.matrix, portCycles: slot, aluCycles: slot, sideCycles, latency: sideCycles };
  }
  if (traits.is.wmma) {
    const aluCycles = wmmaCycles(traits.instruction, parameters);
    return { pipe: Pipe.matrix, portCycles: slot, aluCycles, sideCycles: 0, latency: latencyAfter(aluCycles) };
  }
  const cycles = slot * slotsOf(traits, parameters);
  if (!traits.is.transcendental) {
    return { pipe: Pipe.vector, portCycles: cycles, aluCycles: cycles, sideCycles: 0, latency: latencyAfter(cycles) };
  }
  // A transcendental with a scalar result computes one value.
  const sideCycles = traits.vectorWrites.length > 0 ? Math.max(cycles, slot * parameters.transcendentalRate) : slot;
  const aluCycles = parameters.transcendentalPipe ? cycles : sideCycles;
  const latency = Math.max(parameters.transcendentalLatency, sideCycles);
  return { pipe: Pipe.transcendental, portCycles: aluCycles, aluCycles, sideCycles, latency };
}

function otherExecution({ unit, instruction }: Traits, { issueCycles }: Parameters): Execution {
  let pipe: Pipe = instruction.format === "sopp" || instruction.mnemonic.startsWith("s_wait") ? Pipe.none : Pipe.scalar;
  if (BRANCH.test(instruction.mnemonic)) pipe = Pipe.branch;
  if (unit !== "salu" && unit !== "valu") pipe = PIPE_OF_UNIT[unit];
  return { pipe, portCycles: pipe === Pipe.none ? 0 : issueCycles, aluCycles: 0, sideCycles: 0, latency: 0 };
}

/** The guides say that a wave wakes at some time in its last unit, so this takes the middle. */
const sleepOf = (units: number, { sleepCycles }: Parameters): number =>
  Math.ceil(Math.max(units - 0.5, 0) * sleepCycles);

function distinctRegisters(ranges: readonly UsedRange[]): number[] {
  const registers = new Set<number>();
  for (const { register, count } of ranges) for (let index = 0; index < count; index++) registers.add(register + index);
  return [...registers];
}

export function timingOf(instruction: Instruction, mode: WaveMode, parameters: Parameters): InstructionTiming {
  const use = registerUse(instruction, mode);
  const traits = traitsOf(instruction, mode, use);
  const { mnemonic, modifiers } = instruction;
  const immediate = modifiers.simm16 ?? 0;
  const execution =
    traits.unit === "valu" ? vectorExecution(traits, mode, parameters) : otherExecution(traits, parameters);
  const scalarReads = execution.pipe === Pipe.branch ? use.reads : traits.scalarReads;
  const sleep = mnemonic === "s_sleep" ? sleepOf(immediate & SLEEP_MASK, parameters) : 0;
  const operands: Operands = {
    pipe: execution.pipe,
    latency: execution.latency,
    vectorReads: distinctRegisters(traits.vectorReads),
    vectorWrites: distinctRegisters(traits.vectorWrites),
    scalars: distinctRegisters([...scalarReads, ...traits.scalarWrites]),
    scalarWrites: distinctRegisters(traits.scalarWrites),
  };
  const isFree = FREE.test(mnemonic);
  const ownGates = isFree ? [] : issueGates(operands, parameters);
  return {
    pipe: execution.pipe,
    issueCycles: isFree ? 0 : parameters.issueCycles,
    portCycles: execution.portCycles,
    aluCycles: execution.aluCycles,
    sideCycles: execution.sideCycles,
    pause: sleep + (traits.waitStates - 1) * parameters.issueCycles,
    gates: new Uint16Array(traits.is.waitsForAlu ? gatesOfAluWait(immediate) : ownGates),
    sourceGates: new Uint16Array(sourceGates(operands)),
    closures: closuresOf(operands, parameters),
    history: historyOf(operands),
    hint: mnemonic === "s_delay_alu" ? delayHintOf(immediate) : undefined,
  };
}
