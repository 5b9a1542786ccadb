import { issuedOperation } from "./in-flight.js";
import { issuedOn, RING_LENGTH } from "./layout.js";
import type { Wave } from "./wave.js";

/**
 * One execution of an instruction: the last that a wave made of it up to `step`, which counts the wave's instructions
 * from 0. Translated code counts those late, so a run is exact only in the interpreter, and no finding depends on one.
 */
export interface Run {
  readonly wave: Wave;
  readonly address: number;
  readonly step: number;
  /** So many later executions up to `step` are not meant. */
  readonly skips?: number;
}

/** A wave counts an instruction, and moves on from it, before its branch, call or barrier takes effect. */
export const presentStep = (wave: Wave, address: number): number =>
  wave.pc === address ? wave.instructions : wave.instructions - 1;

/** Of the instruction that the wave is in the middle of. */
export const presentRun = (wave: Wave, address: number): Run => ({ wave, address, step: presentStep(wave, address) });

export const latestRun = (wave: Wave, address: number): Run => ({ wave, address, step: wave.instructions - 1 });

/** Of an operation in flight. In a loop, some of the `younger` ones on its track may be of the same instruction. */
export function pendingRun(wave: Wave, address: number, track: number | undefined, younger: number): Run {
  if (track === undefined) return latestRun(wave, address);
  const length = Math.min(younger, wave.scalar(issuedOn(track)), RING_LENGTH);
  const since = Array.from({ length }, (_, age) => issuedOperation(wave, track, age));
  return { ...latestRun(wave, address), skips: since.filter((other) => other.address === address).length };
}

/** Of the call that entered the wave's present function. */
export function callingRun(wave: Wave): Run {
  const { address, step } = wave.calls[wave.calls.length - 1];
  return { wave, address, step };
}
