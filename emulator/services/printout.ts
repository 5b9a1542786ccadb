import { limitReached } from "../../isa/errors.js";

export type StreamName = "stdout" | "stderr";

/** A stretch of what a kernel has printed. */
export interface Printed {
  readonly stream: StreamName;
  readonly bytes: Uint8Array;
}

export const MOST_PRINTED_BYTES = 1 << 27;
export const printLimitReached = (): Error =>
  limitReached(`a launch may print at most ${MOST_PRINTED_BYTES >> 20} MiB`);

/** Both ways to print choose the stream by the lowest bit of a word. */
export const streamOf = (control: number): StreamName => (control & 1 ? "stderr" : "stdout");

/** What one attempt prints. It is held back, since the attempt may not be the last. */
export class Printout {
  private readonly stretches: { stream: StreamName; text: string }[] = [];
  private size = 0;

  get printed(): Printed[] {
    return this.stretches.map(({ stream, text }) => ({ stream, bytes: Buffer.from(text, "latin1") }));
  }

  /** `text` has one character for each byte. */
  add(stream: StreamName, text: string): void {
    if (text === "") return;
    this.size += text.length;
    if (this.size > MOST_PRINTED_BYTES) throw printLimitReached();
    const last = this.stretches.at(-1);
    if (last?.stream === stream) last.text += text;
    else this.stretches.push({ stream, text });
  }
}
