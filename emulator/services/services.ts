import type { RawMetadata } from "../../isa/code-object/types.js";
import type { Region } from "../memory/address-space.js";
import type { Wave } from "../state/wave.js";
import { Hostcalls } from "./hostcalls.js";
import { formatTableOf } from "./printf/format-table.js";
import { PrintfBuffer } from "./printf-buffer.js";
import { Printout } from "./printout.js";
import type { Service } from "./service.js";

const HOSTCALL_BUFFER = "hidden_hostcall_buffer";
const PRINTF_BUFFER = "hidden_printf_buffer";

/** Takes the `.value_kind` of a hidden argument. */
export const isServed = (kind: string): boolean => kind === HOSTCALL_BUFFER || kind === PRINTF_BUFFER;

/** What the runtime does for the waves of one attempt. Only the main thread has it, so the order of output is that of one thread. */
export class Services {
  readonly printout = new Printout();
  private hostcalls: Hostcalls | undefined;
  private printfBuffer: PrintfBuffer | undefined;

  constructor(private readonly metadata: RawMetadata | undefined) {}

  /** The region has the name of its hidden argument. */
  of({ name, address }: Region): Service {
    if (name === HOSTCALL_BUFFER) {
      this.hostcalls ??= new Hostcalls(address, this.printout);
      return this.hostcalls;
    }
    this.printfBuffer ??= new PrintfBuffer();
    return this.printfBuffer;
  }

  /** The text of the assertion that the wave has just failed, if any. */
  complaintOf(wave: Wave): string | undefined {
    return this.hostcalls?.complaintOf(wave);
  }

  /** Once no wave runs any more. */
  printBuffered(): void {
    this.printfBuffer?.printTo(this.printout, formatTableOf(this.metadata));
  }
}
