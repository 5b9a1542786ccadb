import type { Region } from "../../../memory/address-space.js";
import type { Code, Local } from "../../../wasm/code.js";
import type { ModuleBuilder } from "../../../wasm/module.js";
import type { LastingMachine } from "../../machine.js";
import type { Callbacks } from "../callbacks.js";

/** What an access asks JavaScript to do for a region, about once in each launch. The region goes by its high word. */
export class RegionServices {
  private readonly open: number;
  private readonly save: number;

  constructor(
    machine: LastingMachine,
    private readonly callbacks: Callbacks,
  ) {
    const { regions, undo } = machine.memory;
    const regionAt = (highWord: number): Region => regions.near(0, highWord) as Region;
    this.open = callbacks.add((highWord, isLoad) => machine.standIns.words?.open(regionAt(highWord), isLoad !== 0));
    this.save = callbacks.add((highWord, offset, bytes) => undo.beforeWrite(regionAt(highWord), offset, bytes));
  }

  emitOpen(code: Code, module: ModuleBuilder, highWord: Local, isLoad: boolean): void {
    const pushAll = [() => code.i32(this.open), () => code.get(highWord), () => code.i32(Number(isLoad))];
    this.callbacks.emitCall(code, module, ...pushAll);
  }

  emitSave(code: Code, module: ModuleBuilder, highWord: Local, offset: Local, bytes: number): void {
    const pushAll = [
      () => code.i32(this.save),
      () => code.get(highWord),
      () => code.get(offset),
      () => code.i32(bytes),
    ];
    this.callbacks.emitCall(code, module, ...pushAll);
  }
}
