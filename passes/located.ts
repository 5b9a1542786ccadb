import { WavesanError } from "../isa/errors.js";
import type { MachineInstruction } from "./ir/instruction.js";

/** Runs `work`, and puts `place` before the message of any expected failure. */
export function located<T>(place: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof WavesanError && !(error instanceof LocatedError) ? new LocatedError(place, error) : error;
  }
}

/** The result of `work`, or the expected failure that ended it. */
export function orFailure<T>(work: () => T): T | WavesanError {
  try {
    return work();
  } catch (error) {
    if (error instanceof WavesanError) return error;
    throw error;
  }
}

export function atInstruction<T>({ file, line }: MachineInstruction, work: () => T): T {
  return file === undefined ? work() : located(`${file}:${line}`, work);
}

/** The innermost place is the most exact, so an error is given only one. */
class LocatedError extends WavesanError {
  constructor(place: string, { kind, message }: WavesanError) {
    super(kind, `${place}: ${message}`);
  }
}
