/** Why work stopped: bad input or usage, something that wavesan does not implement, or a stated limit. */
export type FailureKind = "input" | "unsupported" | "limit";

/** An expected failure. Its message names the file, the place and the cause, and is shown without a stack trace. */
export class WavesanError extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
  ) {
    super(message);
    this.name = "WavesanError";
  }
}

/** The input is whole, but holds no code for the target or kernel that was asked for, or no device code at all. */
export class NoSuchCode extends WavesanError {
  constructor(message: string) {
    super("input", message);
  }
}

/** A wave has executed a trap, which ends its launch. */
export class Trapped extends WavesanError {
  constructor(message: string) {
    super("input", message);
  }
}

/** A wave has gone where there is no code to run. Wrong arguments can do that to correct code. */
export class Derailed extends WavesanError {
  constructor(message: string) {
    super("input", message);
  }
}

export const badInput = (message: string): WavesanError => new WavesanError("input", message);
export const unsupported = (message: string): WavesanError => new WavesanError("unsupported", message);
export const limitReached = (message: string): WavesanError => new WavesanError("limit", message);
