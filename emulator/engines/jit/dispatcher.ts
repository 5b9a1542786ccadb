import { Field } from "../../state/layout.js";
import { WAVE, WaveCode } from "../../state/wave-code.js";
import { type Callable, ModuleBuilder } from "../../wasm/module.js";
import { I32, Type } from "../../wasm/opcodes.js";
import type { LastingMachine } from "../machine.js";
import { QUIET_SIGNATURE } from "./quiet-call-code.js";
import { Stop, TRACE_SIGNATURE } from "./translate.js";

/** An entry holds the PC of a trace, and is picked by its low bits. */
const DISPATCH_ENTRIES = 1 << 10;
const ENTRY_BYTES = 4;
const NO_TRACE = -1;
/** The function after the traces. Its entry is 0 once it is there. */
const QUIET_CALL = DISPATCH_ENTRIES;

/** Goes from trace to trace inside WebAssembly, until the wave's fuel is spent, a trace stops, or no trace follows. */
export class Dispatcher {
  /** Takes a wave's address, and returns what the last trace did. */
  readonly run: Callable;
  private readonly functions = new WebAssembly.Table({ element: "anyfunc", initial: DISPATCH_ENTRIES + 1 });
  private readonly entries: number;

  constructor(private readonly machine: LastingMachine) {
    this.entries = machine.memory.allocator.allocate((QUIET_CALL + 1) * ENTRY_BYTES, "translated code");
    machine.heap.fill(this.entries, (QUIET_CALL + 1) * ENTRY_BYTES, NO_TRACE);
    this.run = this.build();
  }

  /** Addresses share entries, so another trace may have displaced this one. */
  holds(address: number): boolean {
    return this.machine.heap.words[this.wordOf(address)] === address;
  }

  install(address: number, trace: Callable | undefined): void {
    this.machine.heap.words[this.wordOf(address)] = trace ? address : NO_TRACE;
    if (trace) this.functions.set(indexOf(address), trace);
  }

  installQuietCall(quietCall: Callable): void {
    this.functions.set(QUIET_CALL, quietCall);
    this.machine.heap.words[(this.entries + QUIET_CALL * ENTRY_BYTES) >>> 2] = 0;
  }

  private wordOf(address: number): number {
    return (this.entries + indexOf(address) * ENTRY_BYTES) >>> 2;
  }

  private build(): Callable {
    const { heap, waveSize } = this.machine;
    const module = new ModuleBuilder(heap.memory, this.functions);
    const code = new WaveCode(TRACE_SIGNATURE, waveSize);
    const [index, stop] = [code.local(Type.i32), code.local(Type.i32)];
    code.block((leave) =>
      code.loop((again) => {
        code
          .scalar(Field.pc)
          .i32(2)
          .op(I32.shrU)
          .i32(DISPATCH_ENTRIES - 1)
          .op(I32.and)
          .tee(index);
        code.i32(ENTRY_BYTES).op(I32.mul).memory(I32.load, this.entries).scalar(Field.pc).op(I32.ne).brIf(leave);
        code.get(WAVE).get(index).callIndirect(module.typeIndex(TRACE_SIGNATURE)).tee(stop);
        code.if(() => {
          code
            .get(stop)
            .i32(Stop.jump)
            .op(I32.sub)
            .i32(Stop.call - Stop.jump)
            .op(I32.gtU)
            .brIf(leave);
          code
            .i32(QUIET_CALL * ENTRY_BYTES)
            .memory(I32.load, this.entries)
            .brIf(leave);
          code
            .get(WAVE)
            .get(stop)
            .i32(QUIET_CALL)
            .callIndirect(module.typeIndex(QUIET_SIGNATURE))
            .tee(stop)
            .brIf(leave);
        });
        code.scalar(Field.fuel).i32(0).op(I32.gtS).brIf(again);
      }),
    );
    return module.build(code.get(stop), "dispatcher");
  }
}

const indexOf = (address: number): number => (address >>> 2) & (DISPATCH_ENTRIES - 1);
