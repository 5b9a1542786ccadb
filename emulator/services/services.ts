import type { Kernel, RawMetadata } from "../../isa/code-object/types.js";
import type { Region } from "../memory/address-space.js";
import type { Wave } from "../state/wave.js";
import type { DeviceHeap } from "./device-heap.js";
import { Hostcalls } from "./hostcalls.js";
import { formatTableOf } from "./printf/format-table.js";
import { Messages } from "./printf/messages.js";
import { PrintfBuffer } from "./printf-buffer.js";
import { Printout } from "./printout.js";
import type { Service } from "./service.js";

const HOSTCALL_BUFFER = "hidden_hostcall_buffer";
const PRINTF_BUFFER = "hidden_printf_buffer";
export const HEAP = "hidden_heap_v1";

/** Takes the `.value_kind` of a hidden argument. */
export const isServed = (kind: string): boolean => [HOSTCALL_BUFFER, PRINTF_BUFFER, HEAP].includes(kind);

export const mayPrint = ({ metadata }: Kernel): boolean =>
  metadata?.args?.some(({ kind }) => kind === HOSTCALL_BUFFER || kind === PRINTF_BUFFER) ?? false;

/** What the runtime does for the waves of one attempt. Only the main thread has it, so the order of output is that of one thread. */
export class Services {
  readonly printout = new Printout();
  private messages: Messages | undefined;
  private hostcalls: Hostcalls | undefined;
  private printfBuffer: PrintfBuffer | undefined;

  /** There is a heap if any region of a service is. */
  constructor(
    private readonly metadata: RawMetadata | undefined,
    private readonly heap: DeviceHeap | undefined,
  ) {}

  /** The region has the name of its hidden argument. */
  of({ name, address }: Region): Service {
    const heap = this.heap as DeviceHeap;
    if (name === HEAP) return heap;
    if (name === HOSTCALL_BUFFER) {
      this.messages ??= new Messages(this.printout);
      this.hostcalls ??= new Hostcalls(address, this.messages, heap);
      return this.hostcalls;
    }
    this.printfBuffer ??= new PrintfBuffer();
    return this.printfBuffer;
  }

  /** The text of the assertion that the wave has just failed, if any. */
  complaintOf(wave: Wave): string | undefined {
    return this.messages?.complaintOf(wave);
  }

  /** Once no wave runs any more. */
  printBuffered(): void {
    this.printfBuffer?.printTo(this.printout, formatTableOf(this.metadata));
  }
}
