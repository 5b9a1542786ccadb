import type { Machine } from "../machine.js";
import { Field } from "../state/layout.js";
import { type Callable, ModuleBuilder } from "../wasm/module.js";
import { I32, Type } from "../wasm/opcodes.js";
import { TRACE_SIGNATURE } from "./translate.js";
import { WAVE, WaveCode } from "./wave-code.js";
import { DISPATCH_ENTRIES, JitArea } from "./work-area.js";

const ENTRY_BYTES = 4;
const NO_TRACE = -1;

/** Goes from trace to trace inside WebAssembly, until the wave's fuel is spent, a trace stops, or no trace follows. */
export class Dispatcher {
  /** Takes a wave's address, and returns what the last trace did. */
  readonly run: Callable;
  private readonly functions = new WebAssembly.Table({ element: "anyfunc", initial: DISPATCH_ENTRIES });
  private readonly entries: number;

  constructor(private readonly machine: Machine) {
    this.entries = machine.workArea + JitArea.dispatchTable;
    machine.heap.fill(this.entries, DISPATCH_ENTRIES * ENTRY_BYTES, NO_TRACE);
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
        code.get(WAVE).get(index).callIndirect(module.typeIndex(TRACE_SIGNATURE)).tee(stop).brIf(leave);
        code.scalar(Field.fuel).i32(0).op(I32.gtS).brIf(again);
      }),
    );
    return module.build(code.get(stop), "dispatcher");
  }
}

const indexOf = (address: number): number => (address >>> 2) & (DISPATCH_ENTRIES - 1);
