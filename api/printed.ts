import type { Printed, StreamName } from "../emulator/services/printout.js";

/** A stretch of what a kernel has printed, read as UTF-8. */
export interface PrintedText {
  readonly stream: StreamName;
  readonly text: string;
}

/** Absent if nothing was printed. */
export function printedTextOf(printed: readonly Printed[] = []): PrintedText[] | undefined {
  if (printed.length === 0) return undefined;
  return printed.map(({ stream, bytes }) => ({ stream, text: new TextDecoder().decode(bytes) }));
}
