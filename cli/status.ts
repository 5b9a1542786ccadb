import type { FailureKind } from "../isa/errors.js";

export const EXIT_CLEAN = 0;
export const EXIT_FINDING = 1;
export const EXIT_OF_FAILURE: Readonly<Record<FailureKind, number>> = { input: 2, unsupported: 3, limit: 4 };
/** A bug in wavesan. This is EX_SOFTWARE of sysexits.h. */
export const EXIT_INTERNAL = 70;
/** What a shell reports after SIGINT. */
export const EXIT_INTERRUPTED = 130;
