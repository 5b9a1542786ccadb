import { badInput } from "../../../isa/errors.js";
import type { Wave } from "../../state/wave.js";
import { type Printout, streamOf } from "../printout.js";
import { SLOT_BYTES, SlotArguments } from "./arguments.js";
import { formatted } from "./format.js";

/** The first slot of each payload describes its part, and holds the message's number. */
const Part = { begins: 1, ends: 2, slotsShift: 5, numberOffset: 1, numberBytes: 6 } as const;

/** printf by hostcall. One call is a message, which comes in several parts. */
export class Messages {
  private readonly open = new Map<number, Buffer[]>();
  private begun = 0;
  private readonly complaints = new WeakMap<Wave, string>();

  constructor(private readonly printout: Printout) {}

  /** The first line of the wave's latest message, if that went to standard error. */
  complaintOf(wave: Wave): string | undefined {
    return this.complaints.get(wave);
  }

  /** Leaves the answer in the payload's first slot: the descriptor for the next part, or what printf returns. */
  takePart(wave: Wave, payload: Buffer): void {
    const [flags] = payload;
    if (flags & Part.begins) {
      this.open.set(++this.begun, []);
      payload.writeUIntLE(this.begun, Part.numberOffset, Part.numberBytes);
      payload[0] &= ~Part.begins;
      this.complaints.delete(wave);
    }
    const number = payload.readUIntLE(Part.numberOffset, Part.numberBytes);
    const parts = this.open.get(number);
    if (!parts) throw badInput("its hostcall goes on with a printf that has not begun");
    parts.push(Buffer.from(payload.subarray(SLOT_BYTES, SLOT_BYTES * (1 + (flags >> Part.slotsShift)))));
    if (!(flags & Part.ends)) return;
    this.open.delete(number);
    payload.writeBigUInt64LE(BigInt(this.print(wave, Buffer.concat(parts))));
  }

  /** A message is a slot that picks the stream, the format, and its arguments. */
  private print(wave: Wave, message: Buffer): number {
    const args = new SlotArguments(message.subarray(SLOT_BYTES));
    const text = formatted(args.text() ?? "", args);
    const stream = streamOf(message[0]);
    this.printout.add(stream, text);
    if (stream === "stderr" && !this.complaints.has(wave))
      this.complaints.set(wave, Buffer.from(text.split("\n", 1)[0], "latin1").toString());
    return text.length;
  }
}
